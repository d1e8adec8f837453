# SPDX-License-Identifier: GPL-2.0
unwind_test-sources := tools/oprof/unwind/*.c tools/oprof/symbols/section.c \
	tools/oprof/symbols/vdso.c tools/oprof/util/alloc.c tools/oprof/util/hash.c \
	tools/oprof/util/error.c tools/oprof/util/escape.c
unwind_test-flags := -I$(root)/tools/oprof -fomit-frame-pointer
unwind_test-libs := -ldw -lelf
