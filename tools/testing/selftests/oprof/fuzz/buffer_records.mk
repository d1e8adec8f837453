# SPDX-License-Identifier: GPL-2.0
buffer_records-sources := tools/oprof/recording/*.c tools/oprof/util/*.c
