# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_OPROF) += oprof.o

# The second is where the uapi header is when building outside a kernel tree.
ccflags-y += -I$(src) -I$(src)/../../include/uapi

# Taking samples
oprof-y := timer.o sample.o mapping.o backtrace.o snapshot.o table.o arch/unwind.o
oprof-$(CONFIG_PERF_EVENTS) += pmu.o

# The rest. Strings that cannot be merged can share one relocation in a function.
oprof-y += combined.o
CFLAGS_combined.o := $(call cc-option,-fwhole-program -fno-merge-constants)

# These two rule out CC_OPTIMIZE_FOR_SIZE, as -Os breaks what ftrace assumes of a function.
ifndef CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS
ifneq ($(CONFIG_X86_32)$(CONFIG_FUNCTION_GRAPH_TRACER),yy)
CFLAGS_combined.o += -Os
endif
endif

include $(dir $(lastword $(MAKEFILE_LIST)))Makefile.events
