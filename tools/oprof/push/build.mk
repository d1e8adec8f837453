# SPDX-License-Identifier: GPL-2.0
#   PUSH=0, PUSH=1   without or with oprof-push; by default, with it if libcurl links

# It is a program apart, so that no other command waits for libcurl to load.
report-srcs += push/launch.c
push-objs := $(patsubst $(srcdir)/%.c,$(objdir)/%.o,$(filter-out %/launch.c,$(wildcard $(srcdir)/push/*.c)))
built += $(objdir)/oprof-push $(push-objs) $(push-objs:.o=.d)
# launch.c looks for it here.
push-installed = $(DESTDIR)$(dir $(bindir:/=))libexec/oprof/oprof-push

ifeq ($(PUSH)$(filter 0,$(REPORT))$(filter 1,$(STATIC)),)
PUSH := $(shell $(CC) $(CPPFLAGS) $(CFLAGS) $(EXTRA_CFLAGS) $(LDFLAGS) -include curl/curlver.h \
	-shared -o /dev/null -x c /dev/null -lcurl 2>/dev/null && echo 1)
endif

ifeq ($(PUSH),1)
all: $(objdir)/oprof-push
install-bin: install-push

$(objdir)/oprof-push: $(push-objs) $(objdir)/oprof
	$(call say,LINK,oprof-push)
	$(Q)$(link) -o $@ $(push-objs) $(filter-out $(objdir)/main.o,$(objs)) $(libs) -lcurl $(LDLIBS)

install-push: $(objdir)/oprof-push
	$(Q)install -D -m 755 $< $(push-installed)

-include $(push-objs:.o=.d)
endif

uninstall: uninstall-push
uninstall-push:
	$(Q)rm -f $(push-installed)
	$(Q)rmdir $(dir $(push-installed)) 2>/dev/null || true

.PHONY: install-push uninstall-push
