# SPDX-License-Identifier: GPL-2.0
operf-srcs := legacy/launcher.c legacy/operf.c
record-srcs += $(operf-srcs)
record-links += operf
report-srcs += $(filter-out $(operf-srcs),$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/legacy/*.c)))
report-links += opreport opgprof ocount oparchive
