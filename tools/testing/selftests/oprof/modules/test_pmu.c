// SPDX-License-Identifier: GPL-2.0
/*
 * A stand-in for the PMU that emulated x86 CPUs lack. It takes any raw or
 * hardware event, counts one event per nanosecond, and reports overflows from
 * a real NMI. debugfs test_pmu shows what is on its counters.
 *
 * Each CPU's ticker sends the NMIs of the next CPU, since an NMI to oneself
 * always lands in the ticker. A counter that has overflowed waits for its NMI,
 * so the count stays the sum of the periods however slow the host is.
 *
 * Guests: x86 x86-old x86-rt
 */
#include <linux/cpuhotplug.h>
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/seq_file.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#define COUNTERS_MAX	32
#define BUSY_TICK_NS	(NSEC_PER_MSEC / 2)
#define IDLE_TICK_NS	(5 * NSEC_PER_MSEC)

static unsigned int counters = 8;
module_param(counters, uint, 0644);
MODULE_PARM_DESC(counters, "How many events fit on each CPU");

static bool silent;
module_param(silent, bool, 0644);
MODULE_PARM_DESC(silent, "Count, but never interrupt");

struct test_cpu {
	struct perf_event *events[COUNTERS_MAX];
	/* Copies, which another CPU can read while the events come and go. */
	struct perf_event_attr attrs[COUNTERS_MAX];
	struct hrtimer ticker;
	unsigned int nr_events;
	/* While above 0, this CPU is changing its events and NMIs leave them alone. */
	unsigned int held;
	int nmi_sent;
};

static DEFINE_PER_CPU(struct test_cpu, test_cpus);
static struct dentry *debugfs_file;
static int hotplug_state;

static void hold(struct pmu *pmu)
{
	this_cpu_inc(test_cpus.held);
	barrier();
}

static void release(struct pmu *pmu)
{
	barrier();
	this_cpu_dec(test_cpus.held);
}

static void advance(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u64 now = ktime_get_mono_fast_ns();
	s64 passed = max_t(s64, now - local64_xchg(&hw->prev_count, now), 0);

	if (hw->state & PERF_HES_STOPPED)
		return;
	if (is_sampling_event(event) && !READ_ONCE(silent)) {
		passed = min_t(s64, passed, local64_read(&hw->period_left));
		local64_sub(passed, &hw->period_left);
	}
	local64_add(passed, &event->count);
}

static void reload(struct hw_perf_event *hw)
{
	hw->last_period = hw->sample_period;
	local64_set(&hw->period_left, hw->sample_period);
}

/* Context: NMI. */
static void check_overflow(struct perf_event *event, struct pt_regs *regs)
{
	struct perf_sample_data data;

	advance(event);
	if (event->hw.state & PERF_HES_STOPPED || !is_sampling_event(event) ||
	    local64_read(&event->hw.period_left) > 0)
		return;
	if (user_mode(regs) ? event->attr.exclude_user : event->attr.exclude_kernel)
		return;

	perf_sample_data_init(&data, 0, event->hw.last_period);
	reload(&event->hw);
	/* perf_event_overflow() is not exported, so nothing throttles this PMU. */
	event->overflow_handler(event, &data, regs);
}

/* Context: NMI. */
static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct test_cpu *cpu = this_cpu_ptr(&test_cpus);

	if (!xchg(&cpu->nmi_sent, 0))
		return NMI_DONE;
	for (unsigned int i = 0; i < COUNTERS_MAX && !cpu->held; i++) {
		if (cpu->events[i])
			check_overflow(cpu->events[i], regs);
	}
	return NMI_HANDLED;
}

/* Context: Hard IRQ. */
static enum hrtimer_restart tick(struct hrtimer *ticker)
{
	unsigned int next = cpumask_next(smp_processor_id(), cpu_online_mask);
	struct test_cpu *target;
	bool busy;

	if (next >= nr_cpu_ids)
		next = cpumask_first(cpu_online_mask);
	target = per_cpu_ptr(&test_cpus, next);
	busy = READ_ONCE(target->nr_events) && !READ_ONCE(silent);
	if (busy && !xchg(&target->nmi_sent, 1))
		apic->send_IPI_mask(cpumask_of(next), NMI_VECTOR);

	hrtimer_forward_now(ticker, busy ? BUSY_TICK_NS : IDLE_TICK_NS);
	return HRTIMER_RESTART;
}

static int test_pmu_event_init(struct perf_event *event)
{
	if (event->attr.type != PERF_TYPE_RAW && event->attr.type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	if (event->attr.freq)
		event->hw.sample_period = div64_u64(NSEC_PER_SEC, event->attr.sample_freq);
	reload(&event->hw);
	return 0;
}

static void test_pmu_read(struct perf_event *event)
{
	hold(event->pmu);
	advance(event);
	release(event->pmu);
}

static void test_pmu_start(struct perf_event *event, int flags)
{
	hold(event->pmu);
	advance(event);
	event->hw.state = 0;
	release(event->pmu);
}

static void test_pmu_stop(struct perf_event *event, int flags)
{
	hold(event->pmu);
	advance(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	release(event->pmu);
}

static int test_pmu_add(struct perf_event *event, int flags)
{
	struct test_cpu *cpu = this_cpu_ptr(&test_cpus);
	unsigned int i = 0;

	if (cpu->nr_events >= min_t(unsigned int, READ_ONCE(counters), COUNTERS_MAX))
		return -EAGAIN;
	while (cpu->events[i])
		i++;

	hold(event->pmu);
	event->hw.idx = i;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	cpu->attrs[i] = event->attr;
	WRITE_ONCE(cpu->events[i], event);
	WRITE_ONCE(cpu->nr_events, cpu->nr_events + 1);
	if (flags & PERF_EF_START)
		test_pmu_start(event, flags);
	release(event->pmu);
	return 0;
}

static void test_pmu_del(struct perf_event *event, int flags)
{
	struct test_cpu *cpu = this_cpu_ptr(&test_cpus);

	test_pmu_stop(event, flags);
	WRITE_ONCE(cpu->events[event->hw.idx], NULL);
	WRITE_ONCE(cpu->nr_events, cpu->nr_events - 1);
}

static struct pmu test_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.event_init = test_pmu_event_init,
	.pmu_disable = hold,
	.pmu_enable = release,
	.add = test_pmu_add,
	.del = test_pmu_del,
	.start = test_pmu_start,
	.stop = test_pmu_stop,
	.read = test_pmu_read,
};

static int counters_show(struct seq_file *m, void *unused)
{
	unsigned int id;

	for_each_online_cpu(id) {
		const struct test_cpu *cpu = per_cpu_ptr(&test_cpus, id);

		for (unsigned int i = 0; i < COUNTERS_MAX; i++) {
			const struct perf_event_attr *attr = &cpu->attrs[i];

			if (!READ_ONCE(cpu->events[i]))
				continue;
			seq_printf(m, "cpu=%u type=%u config=0x%llx config1=0x%llx precise=%u", id,
				   attr->type, attr->config, attr->config1, attr->precise_ip);
			seq_printf(m, " %s=%llu kernel=%u user=%u\n",
				   attr->freq ? "frequency" : "count", attr->sample_period,
				   !attr->exclude_kernel, !attr->exclude_user);
		}
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(counters);

static int start_ticker(unsigned int id)
{
	struct hrtimer *ticker = &per_cpu(test_cpus, id).ticker;

	hrtimer_init(ticker, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	ticker->function = tick;
	hrtimer_start(ticker, IDLE_TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int stop_ticker(unsigned int id)
{
	hrtimer_cancel(&per_cpu(test_cpus, id).ticker);
	return 0;
}

static void stop_nmis(void)
{
	unsigned int id;

	cpuhp_remove_state(hotplug_state);
	for_each_online_cpu(id) {
		while (READ_ONCE(per_cpu(test_cpus, id).nmi_sent))
			fsleep(USEC_PER_MSEC);
	}
	unregister_nmi_handler(NMI_LOCAL, "test_pmu");
}

static int __init test_pmu_init(void)
{
	int err = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "test_pmu");

	if (err)
		return err;
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "test_pmu:online", start_ticker,
					  stop_ticker);
	if (hotplug_state < 0) {
		unregister_nmi_handler(NMI_LOCAL, "test_pmu");
		return hotplug_state;
	}
	err = perf_pmu_register(&test_pmu, "cpu", PERF_TYPE_RAW);
	if (err) {
		stop_nmis();
		return err;
	}
	debugfs_file = debugfs_create_file("test_pmu", 0400, NULL, NULL, &counters_fops);
	return 0;
}
module_init(test_pmu_init);

static void __exit test_pmu_exit(void)
{
	debugfs_remove(debugfs_file);
	perf_pmu_unregister(&test_pmu);
	stop_nmis();
}
module_exit(test_pmu_exit);

MODULE_DESCRIPTION("A stand-in PMU for oprof's tests");
MODULE_LICENSE("GPL");
