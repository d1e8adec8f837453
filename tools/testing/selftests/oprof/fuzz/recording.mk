# SPDX-License-Identifier: GPL-2.0
recording-sources := tools/oprof/recording/*.c tools/oprof/util/*.c
recording-flags := -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
