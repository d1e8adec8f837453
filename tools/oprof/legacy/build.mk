# SPDX-License-Identifier: GPL-2.0
report-srcs += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/legacy/*.c))
report-links += opreport opgprof
