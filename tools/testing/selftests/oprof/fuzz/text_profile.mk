# SPDX-License-Identifier: GPL-2.0
text_profile-sources := tools/oprof/recording/*.c tools/oprof/util/*.c
