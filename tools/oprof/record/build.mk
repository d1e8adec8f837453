# SPDX-License-Identifier: GPL-2.0
report-srcs += record/preload.c
record-srcs += $(filter-out record/preload.c,$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/record/*.c)))
