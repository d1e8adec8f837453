# SPDX-License-Identifier: GPL-2.0
jit_map-sources := tools/oprof/symbols/jit.c tools/oprof/symbols/table.c tools/oprof/util/*.c
jit_map-flags := -I$(root)/tools/oprof
