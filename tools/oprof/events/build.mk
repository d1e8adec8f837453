# SPDX-License-Identifier: GPL-2.0
#
#   PMU_EVENTS=DIR   a kernel's tools/perf/pmu-events, for the vendors' descriptions

oprof-cppflags += -iquote $(srctree)/drivers/oprof

ifeq ($(REPORT),0)
record-srcs += events/without_tables.c
else
report-srcs += $(addprefix events/, check.c encode.c json.c list.c machine.c ophelp.c \
	ophelp_listing.c tables.c)
report-links += ophelp

driver-dir := $(srctree)/drivers/oprof
tables-dir := $(firstword $(wildcard $(driver-dir)/events) $(srctree)/events)
table-files := $(wildcard $(tables-dir)/*/*/*)
table-names := $(patsubst $(tables-dir)/%/events,%,$(sort $(filter %/events,$(table-files))))
shared-srcs := $(filter-out %/main.c,$(wildcard $(driver-dir)/catalog/*.c $(driver-dir)/catalog/tablegen/*.c)) \
	$(addprefix $(driver-dir)/sample/unwind/,check.c frameless.c machine.c)
events-out := $(objdir)/events/.built
events-objs := $(shared-srcs:$(driver-dir)/%.c=$(events-out)/%.o) $(events-out)/tables.o

# They have no source below this folder, so they are linked like a library.
report-libs := $(events-objs) $(report-libs)
$(objdir)/oprof: $(events-objs)

$(events-out)/%.o: $(driver-dir)/%.c $(objdir)/.flags
	$(call say,CC,$*.o)
	@mkdir -p $(@D)
	$(Q)$(compile) -MMD -MP -c -o $@ $<

$(events-out)/tables.o: $(events-out)/tables.c $(objdir)/.flags
	$(call say,CC,tables.o)
	$(Q)$(compile) -g0 -c -o $@ $<

$(events-out)/mktables: $(wildcard $(driver-dir)/catalog/tablegen/*.[ch] $(driver-dir)/catalog/*.h)
	$(call say,HOSTCC,mktables)
	@mkdir -p $(@D)
	$(Q)$(HOSTCC) -o $@ $(filter %.c,$^)

PYTHON3 ?= python3
PMU_EVENTS ?= $(if $(shell command -v $(PYTHON3)),$(wildcard $(srctree)/tools/perf/pmu-events))

$(events-out)/inputs: FORCE
	@mkdir -p $(@D)
	@echo $(PMU_EVENTS) $(table-names) | cmp -s - $@ || echo $(PMU_EVENTS) $(table-names) >$@

$(events-out)/tables.c: $(events-out)/mktables $(events-out)/inputs $(table-files)
	$(call say,TABLES,tables.c)
	$(Q)rm -rf $(@D)/described
	$(if $(PMU_EVENTS),$(Q)$(PYTHON3) -B $(srcdir)/events/importer/describe.py \
		$(PMU_EVENTS) $(tables-dir) $(@D)/described)
	$(Q)$< -I $(@D)/described -I $(tables-dir) $(table-names) >$@

clean: clean-events
clean-events:
	$(Q)rm -rf $(events-out)

-include $(events-objs:.o=.d)

.PHONY: clean-events
endif
