# SPDX-License-Identifier: GPL-2.0
report-srcs += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/stat/*.c))
