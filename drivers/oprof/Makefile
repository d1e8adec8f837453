# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_OPROF) += oprof.o

# The second is where the uapi header is when building outside a kernel tree.
ccflags-y += -I$(src) -I$(src)/../../include/uapi

oprof-y := timer.o sample.o mapping.o backtrace.o snapshot.o table.o arch/unwind.o
oprof-y += main.o run.o privilege.o source.o event.o sampler.o filter.o
oprof-y += worker.o store.o image.o label.o build_id.o symbol.o ring.o stats.o
oprof-y += fs.o fs_file.o fs_control.o fs_counters.o settings.o error_log.o buffer.o view.o \
	   text.o summary.o sysfs.o debugfs.o
oprof-$(CONFIG_PERF_EVENTS) += pmu.o

include $(dir $(lastword $(MAKEFILE_LIST)))Makefile.events
