# SPDX-License-Identifier: GPL-2.0
unwind_test-sources := tools/oprof/unwind/unwind.c tools/oprof/util/alloc.c \
	tools/oprof/util/error.c tools/oprof/util/escape.c \
	drivers/oprof/sample/unwind/frameless.c drivers/oprof/sample/unwind/machine.c
unwind_test-flags := -I$(root)/tools/oprof -iquote $(root)/drivers/oprof -fomit-frame-pointer
