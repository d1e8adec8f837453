# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_OPROF) += oprof.o

# The second is where the uapi header is when building outside a kernel tree.
ccflags-y += -I$(src) -I$(src)/../../include/uapi

# Starting and stopping
oprof-y := main.o run.o privilege.o source.o timer.o event.o
oprof-$(CONFIG_PERF_EVENTS) += pmu.o
# Taking samples
oprof-y += sample.o sampler.o filter.o mapping.o backtrace.o snapshot.o table.o
oprof-y += arch/unwind.o
# Naming and keeping them
oprof-y += worker.o store.o image.o label.o build_id.o symbol.o ring.o stats.o
# The files
oprof-y += fs.o fs_file.o fs_control.o fs_counters.o settings.o error_log.o
oprof-y += buffer.o view.o text.o summary.o sysfs.o debugfs.o

include $(dir $(lastword $(MAKEFILE_LIST)))Makefile.events
