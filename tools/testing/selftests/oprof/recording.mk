# SPDX-License-Identifier: GPL-2.0
show_recording-sources := tools/oprof/recording/*.c tools/oprof/util/*.c
show_recording-flags := -I$(root)/tools/oprof

recording_test-sources := $(show_recording-sources)
recording_test-flags := $(show_recording-flags)
