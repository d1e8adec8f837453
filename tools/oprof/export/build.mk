# SPDX-License-Identifier: GPL-2.0
report-srcs += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/export/*.c))
report-libs += -lz

$(objdir)/export/page.o: $(wildcard $(srcdir)/export/page/*)
