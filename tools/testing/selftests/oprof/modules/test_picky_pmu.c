// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU that counts nothing, and refuses or ignores what its parameters say, as real
 * ones do that no emulator has. debugfs oprof/sources shows what it was asked for.
 *
 * Guests: x86
 */
#include <linux/module.h>
#include <linux/perf_event.h>

#define SECOND_MASK	GENMASK_ULL(47, 40)

static bool no_exclude;
module_param(no_exclude, bool, 0444);
MODULE_PARM_DESC(no_exclude, "Count every mode or nothing, as a Cortex-A9 does");

static bool no_interrupt;
module_param(no_interrupt, bool, 0444);
MODULE_PARM_DESC(no_interrupt, "Have no overflow interrupt");

static bool unknown_model;
module_param(unknown_model, bool, 0444);
MODULE_PARM_DESC(unknown_model, "Drop config1 and the second mask, as on a new Intel CPU");

static unsigned int max_precise = 3;
module_param(max_precise, uint, 0444);
MODULE_PARM_DESC(max_precise, "The greatest precise_ip");

static unsigned int min_period;
module_param(min_period, uint, 0444);
MODULE_PARM_DESC(min_period, "The least fixed period, as Haswell has one");

static int picky_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type != PERF_TYPE_RAW && attr->type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	if (attr->precise_ip > max_precise)
		return -EOPNOTSUPP;
	if (is_sampling_event(event) && !attr->freq && attr->sample_period < min_period)
		return -EINVAL;

	event->hw.config = attr->config & ~(unknown_model ? SECOND_MASK : 0);
	event->hw.extra_reg.idx = attr->config1 && !unknown_model ? 0 : -1;
	return 0;
}

static int picky_add(struct perf_event *event, int flags)
{
	return 0;
}

static void picky_change(struct perf_event *event, int flags)
{
}

static void picky_read(struct perf_event *event)
{
}

static struct pmu picky_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.event_init = picky_init,
	.add = picky_add,
	.del = picky_change,
	.start = picky_change,
	.stop = picky_change,
	.read = picky_read,
};

static int __init picky_pmu_init(void)
{
	picky_pmu.capabilities = (no_exclude ? PERF_PMU_CAP_NO_EXCLUDE : 0) |
				 (no_interrupt ? PERF_PMU_CAP_NO_INTERRUPT : 0);
	return perf_pmu_register(&picky_pmu, "cpu", PERF_TYPE_RAW);
}
module_init(picky_pmu_init);

static void __exit picky_pmu_exit(void)
{
	perf_pmu_unregister(&picky_pmu);
}
module_exit(picky_pmu_exit);

MODULE_DESCRIPTION("A PMU with limits, for oprof's tests");
MODULE_LICENSE("GPL");
