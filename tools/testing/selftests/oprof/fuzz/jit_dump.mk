# SPDX-License-Identifier: GPL-2.0
jit_dump-sources := $(addprefix tools/oprof/symbols/,jit.c jit_code.c keep_dump.c language.c table.c) \
	tools/oprof/util/*.c
jit_dump-flags := -I$(root)/tools/oprof
