# SPDX-License-Identifier: GPL-2.0
jit_map-sources := $(addprefix tools/oprof/symbols/,jit.c jit_code.c table.c) tools/oprof/util/*.c
jit_map-flags := -I$(root)/tools/oprof
