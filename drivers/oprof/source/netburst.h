/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Living with Linux's Pentium 4 driver. From 6.1 on, whenever it loads a counter, it
 * leaves in it the value that it loaded the time before, which after boot is 0.
 * So a counter has to be started twice, its period may change only slowly, and perf's
 * count can seem to go back.
 */
#ifndef _OPROF_SOURCE_NETBURST_H
#define _OPROF_SOURCE_NETBURST_H

#include <linux/bitops.h>
#include <linux/perf_event.h>

#define NETBURST_COUNTER_BITS	40
#define NETBURST_CCCR_COMPARE	BIT_ULL(18)
/* GLOBAL_POWER_EVENTS, with the mask RUNNING. */
#define NETBURST_CYCLES		0x3000020000000000ULL

static inline bool oprof_is_netburst(void)
{
#ifdef CONFIG_X86
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL && boot_cpu_data.x86 == 0xf;
#else
	return false;
#endif
}

/*
 * The NMI watchdog takes the one ESCR that has cycles. Linux knows a second way to
 * count them, but tries it only for its own name of the event.
 */
static inline void oprof_netburst_allow_alias(struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_RAW && attr->config == NETBURST_CYCLES) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_CPU_CYCLES;
	}
}

/* That way compares with a threshold that always holds, and so counts in every mode. */
static inline bool oprof_netburst_is_alias(const struct perf_event *counter)
{
	return counter->attr.type == PERF_TYPE_HARDWARE &&
	       counter->hw.config & NETBURST_CCCR_COMPARE;
}

/* Start and stop a new counter, so that the value before is its own. */
static inline void oprof_netburst_prime(struct perf_event *counter)
{
	perf_event_enable(counter);
	perf_event_disable(counter);
	local64_set(&counter->hw.period_left, counter->hw.sample_period);
}

/* perf takes each step back for a whole turn of the counter. Take those out of @events. */
static inline s64 oprof_netburst_unwrap(u64 events)
{
	return sign_extend64(events, NETBURST_COUNTER_BITS - 1);
}

/*
 * perf would reload the counter at each tick to keep a frequency. Instead, move the
 * period by a small step at each overflow.
 * Context: NMI.
 */
static inline void oprof_netburst_steer(struct hw_perf_event *hw, bool early)
{
	if (!early)
		hw->sample_period -= hw->sample_period / 16;
	else if (hw->sample_period < U32_MAX)
		hw->sample_period += hw->sample_period / 16 + 1;
}

#endif /* _OPROF_SOURCE_NETBURST_H */
