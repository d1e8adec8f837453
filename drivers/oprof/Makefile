# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_OPROF) += oprof.o

# The second is where the uapi header is when building outside a kernel tree.
ccflags-y += -I$(src) -I$(src)/../../include/uapi

oprof-y := main.o
oprof-y += $(addprefix fs/, buffer.o control.o counters.o debugfs.o file.o filter.o instances.o \
			    settings.o summary.o super.o sysfs.o text.o tree.o view.o)
oprof-y += $(addprefix session/, holders.o hotplug.o privilege.o reader.o run.o session.o \
				 settings.o sources.o worker.o)
oprof-y += $(addprefix source/, cpu_events.o identify.o source.o timer.o)
oprof-$(CONFIG_PERF_EVENTS) += source/counter.o source/create.o
oprof-y += $(addprefix store/, backlog.o build_id.o epoch.o event.o feed.o held.o inspect.o \
			       label.o merge.o names.o rows.o store.o stream.o symbol.o)
oprof-y += $(addprefix sample/, filter.o image.o layout.o mapping.o program_file.o sample.o \
				sampler.o snapshot.o table.o)
oprof-y += $(addprefix sample/unwind/, backtrace.o frameless.o kernel.o machine.o)
oprof-y += $(addprefix base/, error_log.o stats.o work.o)

# Outside a kernel tree there is no Kconfig: these can be set on make's command line.
ifdef KBUILD_EXTMOD
CONFIG_OPROF_UNWIND_TABLES ?= y
ccflags-$(CONFIG_OPROF_UNWIND_TABLES) += -DCONFIG_OPROF_UNWIND_TABLES=1
ifneq ($(if $(CONFIG_CPU_BIG_ENDIAN),,$(CONFIG_X86_64)$(CONFIG_ARM64)),)
CONFIG_OPROF_PYTHON ?= $(CONFIG_OPROF_UNWIND_TABLES)
endif
ccflags-$(CONFIG_OPROF_PYTHON) += -DCONFIG_OPROF_PYTHON=1
ifeq ($(CONFIG_TRACEPOINTS)$(CONFIG_STACKTRACE),yy)
CONFIG_OPROF_OFF_CPU ?= y
endif
ccflags-$(CONFIG_OPROF_OFF_CPU) += -DCONFIG_OPROF_OFF_CPU=1
ifeq ($(CONFIG_PERF_EVENTS)$(CONFIG_MULTIUSER),yy)
CONFIG_OPROF_MEMBERS ?= y
endif
ccflags-$(CONFIG_OPROF_MEMBERS) += -DCONFIG_OPROF_MEMBERS=1
endif
oprof-$(CONFIG_OPROF_UNWIND_TABLES) += fs/unwind_tables.o store/unwind_tables.o \
				       sample/unwind/check.o
oprof-$(CONFIG_OPROF_PYTHON) += store/python.o sample/python/code.o sample/python/frames.o
oprof-$(CONFIG_OPROF_OFF_CPU) += source/scheduler.o store/sleepers.o store/stop.o \
				 sample/wait/wait.o
oprof-$(CONFIG_OPROF_MEMBERS) += fs/members.o session/confine.o session/member.o \
				 source/follower.o source/target.o

include $(dir $(lastword $(MAKEFILE_LIST)))Makefile.events
