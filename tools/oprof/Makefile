# SPDX-License-Identifier: GPL-2.0
#
#   O=DIR            build in DIR
#   REPORT=0         only what records, which needs nothing but libc
#   JDK=DIR          the JDK whose headers the JVM's agent is built with; empty for
#                    no agent, which is the default with REPORT=0
#   PUSH=0           without "oprof push", as when libcurl is missing
#   STATIC=1         link statically
#   CROSS_COMPILE=   the toolchain's prefix; or set CC
#   DESTDIR, prefix  for "install" and "uninstall"
#   V=1              show the commands
#
# Each folder's build.mk adds to these, and may have rules of its own:
#
#   record-srcs      sources of every build, relative to this folder
#   report-srcs      sources that REPORT=0 leaves out
#   report-libs      the libraries that those need
#   record-links, report-links   other names of the program
#   generated        headers to make before anything is compiled
#   built            other files for "clean" to remove

srcdir := $(patsubst %/,%,$(dir $(abspath $(lastword $(MAKEFILE_LIST)))))
srctree := $(abspath $(srcdir)/../..)
# As elsewhere under tools/, a relative O= starts where make was typed.
objdir := $(if $(O),$(abspath $(if $(filter /%,$(O)),,$(PWD)/)$(O)),$(srcdir))

VERSION := 1.0
REPORT ?= 1
prefix ?= /usr/local
bindir ?= $(prefix)/bin
mandir ?= $(prefix)/share/man

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
HOSTCC ?= gcc
RST2MAN ?= rst2man
CFLAGS ?= -O2 -g
Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-7s %s\n' $(1) $(2)))

oprof-cppflags := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 \
	-DOPROF_VERSION=\"$(VERSION)\" -DOPROF_REPORT=$(REPORT) \
	-I$(srcdir) -I$(objdir) -I$(objdir)/.include
oprof-cflags := -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes \
	-Wstrict-prototypes -ffunction-sections -fdata-sections
oprof-ldflags := -Wl,--gc-sections $(if $(filter 1,$(STATIC)),-static)

all: $(objdir)/oprof

record-srcs := main.c
generated := $(objdir)/.include/linux/oprof.h
include $(sort $(wildcard $(srcdir)/*/build.mk))

if-report = $(if $(filter 0,$(REPORT)),,$(1))
srcs := $(record-srcs) $(call if-report,$(report-srcs))
libs := $(call if-report,$(report-libs))
links := $(record-links) $(call if-report,$(report-links))
objs := $(srcs:%.c=$(objdir)/%.o)
page-parts := $(wildcard $(srcdir)/Documentation/common-*.rst)
pages := $(patsubst $(srcdir)/%.rst,$(objdir)/%.1, \
	$(filter-out $(page-parts),$(wildcard $(srcdir)/Documentation/*.rst)))

compile = $(CC) $(oprof-cppflags) $(CPPFLAGS) $(oprof-cflags) $(CFLAGS) $(EXTRA_CFLAGS)
link = $(CC) $(CFLAGS) $(EXTRA_CFLAGS) $(oprof-ldflags) $(LDFLAGS)

$(objdir)/oprof: $(objs)
	$(call say,LINK,oprof)
	$(Q)$(link) -o $@ $(objs) $(libs) $(LDLIBS)

$(objdir)/%.o: $(srcdir)/%.c $(objdir)/.flags | $(generated)
	$(call say,CC,$*.o)
	@mkdir -p $(@D)
	$(Q)$(compile) -MMD -MP -c -o $@ $<

# Everything is rebuilt when the compiler or its flags change.
$(objdir)/.flags: export flags := $(compile) $(link)
$(objdir)/.flags: FORCE
	@mkdir -p $(@D)
	@echo "$$flags" | cmp -s - $@ || echo "$$flags" >$@

# A kernel tree's include/uapi is not fit for user space, so take this header alone.
$(objdir)/.include/linux/oprof.h: $(srctree)/include/uapi/linux/oprof.h
	@mkdir -p $(@D)
	$(Q)cp $< $@

$(objdir)/Documentation/%.1: $(srcdir)/Documentation/%.rst $(page-parts)
	$(call say,MAN,$*.1)
	@mkdir -p $(@D)
	$(Q)$(RST2MAN) --strict $< $@

man: $(pages)

install: install-bin install-links $(call if-report,install-man)

install-bin: $(objdir)/oprof
	$(Q)install -D -m 755 $< $(DESTDIR)$(bindir)/oprof

install-links:
	$(Q)install -d $(DESTDIR)$(bindir)
	$(Q)for name in $(links); do ln -sf oprof $(DESTDIR)$(bindir)/$$name || exit; done

install-man: $(pages)
	$(Q)install -D -m 644 -t $(DESTDIR)$(mandir)/man1 $^

uninstall:
	$(Q)rm -f $(addprefix $(DESTDIR)$(bindir)/,oprof $(links)) \
		$(addprefix $(DESTDIR)$(mandir)/man1/,$(notdir $(pages)))

clean:
	$(Q)rm -f $(objdir)/oprof $(objdir)/.flags $(objs) $(objs:.o=.d) $(pages) $(generated) \
		$(built)

# For linters and fuzzers: "make -s print-srcs", "make -s print-oprof-cppflags".
print-%: $(generated)
	@echo '$($*)'

-include $(objs:.o=.d)

.PHONY: all man install install-bin install-links install-man uninstall clean FORCE
.DELETE_ON_ERROR:
