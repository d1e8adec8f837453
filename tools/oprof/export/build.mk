# SPDX-License-Identifier: GPL-2.0
report-srcs += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/export/*.c))
report-libs += -lz

$(objdir)/export/flamegraph.o: $(srcdir)/export/flamegraph.html
