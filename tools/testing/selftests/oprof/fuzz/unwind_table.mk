# SPDX-License-Identifier: GPL-2.0
unwind_table-sources := tools/oprof/unwind/unwind.c tools/oprof/util/alloc.c \
	tools/oprof/util/error.c tools/oprof/util/escape.c drivers/oprof/catalog/why.c \
	$(addprefix drivers/oprof/sample/unwind/,check.c frameless.c machine.c)
