// SPDX-License-Identifier: GPL-2.0
/*
 * The benchmark's floor: from load to unload, take samples as the driver does
 * and only count them.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <linux/version.h>

static unsigned int period = 100000;
module_param(period, uint, 0444);
MODULE_PARM_DESC(period, "Cycles between samples, or nanoseconds for the timer");

static bool use_timer;
module_param_named(timer, use_timer, bool, 0444);
MODULE_PARM_DESC(timer, "Use a timer instead of the cycle counter");

static DEFINE_PER_CPU(unsigned long, samples);
static DEFINE_PER_CPU(struct perf_event *, counter);
static DEFINE_PER_CPU(struct hrtimer, timer);

static int get_samples(char *text, const struct kernel_param *param)
{
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += per_cpu(samples, cpu);
	return sysfs_emit(text, "%lu\n", sum);
}

static const struct kernel_param_ops samples_ops = { .get = get_samples };
module_param_cb(samples, &samples_ops, NULL, 0444);

static void overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	raw_cpu_inc(samples);
}

static enum hrtimer_restart expire(struct hrtimer *expired)
{
	raw_cpu_inc(samples);
	hrtimer_forward_now(expired, period);
	return HRTIMER_RESTART;
}

static void start_timer(void *unused)
{
	struct hrtimer *own = this_cpu_ptr(&timer);

#if LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL >= 613
	hrtimer_setup(own, expire, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(own, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	own->function = expire;
#endif
	hrtimer_start(own, period, HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop_all(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(timer, cpu).base)
			hrtimer_cancel(per_cpu_ptr(&timer, cpu));
		if (per_cpu(counter, cpu))
			perf_event_release_kernel(per_cpu(counter, cpu));
	}
}

static int __init start_all(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = period,
		.pinned = 1,
	};
	struct perf_event *event;
	int cpu;

	if (use_timer) {
		on_each_cpu(start_timer, NULL, true);
		return 0;
	}
	for_each_online_cpu(cpu) {
		event = perf_event_create_kernel_counter(&attr, cpu, NULL, overflow, NULL);
		if (IS_ERR(event)) {
			stop_all();
			return PTR_ERR(event);
		}
		per_cpu(counter, cpu) = event;
	}
	return 0;
}

module_init(start_all);
module_exit(stop_all);
MODULE_DESCRIPTION("An empty sample handler");
MODULE_LICENSE("GPL");
