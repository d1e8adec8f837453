# SPDX-License-Identifier: GPL-2.0
unitdir ?= $(prefix)/lib/systemd/system
sysusersdir ?= $(prefix)/lib/sysusers.d
units := oprof.service dev-oprofile.mount

install: install-units
uninstall: uninstall-units

install-units:
	$(Q)install -D -m 644 $(srcdir)/systemd/sysusers.conf $(DESTDIR)$(sysusersdir)/oprof.conf
	$(Q)install -D -m 644 -t $(DESTDIR)$(unitdir) $(addprefix $(srcdir)/systemd/,$(units))
	$(Q)sed -i 's|@bindir@|$(bindir)|' $(DESTDIR)$(unitdir)/oprof.service

uninstall-units:
	$(Q)rm -f $(addprefix $(DESTDIR)$(unitdir)/,$(units)) $(DESTDIR)$(sysusersdir)/oprof.conf

.PHONY: install-units uninstall-units
