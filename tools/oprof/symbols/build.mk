# SPDX-License-Identifier: GPL-2.0
keep-srcs := $(addprefix symbols/,cache.c keep.c keep_dump.c keep_find.c keep_jit.c keep_lines.c vdso.c)
record-srcs += $(keep-srcs)
report-srcs += $(filter-out $(keep-srcs),$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/symbols/*.c)))
report-libs += -ldw -lelf -liberty -lz -lzstd
