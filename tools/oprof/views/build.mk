# SPDX-License-Identifier: GPL-2.0
report-srcs += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/views/*.c))
report-libs += -lncursesw -ltinfo -lm

# bash-completion looks for a file that is named after the command.
completion-dir = $(DESTDIR)$(prefix)/share/bash-completion/completions

install: $(if $(filter 0,$(REPORT)),,install-completion)
uninstall: uninstall-completion

install-completion:
	$(Q)install -D -m 644 $(srcdir)/completion.bash $(completion-dir)/oprof
	$(Q)for name in $(links); do ln -sf oprof $(completion-dir)/$$name || exit; done

uninstall-completion:
	$(Q)rm -f $(addprefix $(completion-dir)/,oprof $(links))

.PHONY: install-completion uninstall-completion
