// SPDX-License-Identifier: GPL-2.0
#include "catalog.h"

const struct oprof_generic oprof_generics[] = {
	{ "TIMER", "Time, from a timer that needs no PMU; the count is in nanoseconds",
	  OPROF_SOURCE_TIMER, 0 },
	{ "cycles", "CPU cycles",
	  OPROF_SOURCE_GENERIC, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", "Instructions completed",
	  OPROF_SOURCE_GENERIC, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", "Cache accesses, at the level that Linux picks for this CPU",
	  OPROF_SOURCE_GENERIC, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", "Cache misses, at the level that Linux picks for this CPU",
	  OPROF_SOURCE_GENERIC, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", "Branch instructions",
	  OPROF_SOURCE_GENERIC, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", "Mispredicted branches",
	  OPROF_SOURCE_GENERIC, PERF_COUNT_HW_BRANCH_MISSES },
	{ "page-faults", "Page faults, counted by the kernel",
	  OPROF_SOURCE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches", "Task switches, counted by the kernel",
	  OPROF_SOURCE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "off-cpu", "Nanoseconds that tasks are blocked, or wait for a CPU; every wait counts",
	  OPROF_SOURCE_SCHEDULER, 0 },
	{}
};
