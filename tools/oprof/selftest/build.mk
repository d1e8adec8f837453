# SPDX-License-Identifier: GPL-2.0
record-srcs += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/selftest/*.c))
