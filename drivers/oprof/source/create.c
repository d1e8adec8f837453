// SPDX-License-Identifier: GPL-2.0
#include "base/error_log.h"
#include "source/create.h"
#include "source/netburst.h"

/* Intel's errata raise the least period of some events, but to no more than this. */
#define SAFE_PERIOD		128

#define INTEL_EVENT_AND_MASK	GENMASK_ULL(15, 0)
#define INTEL_BRANCHES		0xc4
#define INTEL_SECOND_MASK	GENMASK_ULL(47, 40)

struct attempt {
	struct oprof_source *source;
	struct task_struct *task;
	perf_overflow_handler_t handler;
	const char *name;
	struct oprof_why *why;
};

struct perf_event_attr oprof_counter_attr(const struct oprof_request *request,
					  const struct oprof_encoding *encoding)
{
	return (struct perf_event_attr) {
		.type = encoding->kind == OPROF_SOURCE_SOFTWARE ? PERF_TYPE_SOFTWARE :
			encoding->kind == OPROF_SOURCE_RAW ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE,
		.size = sizeof(struct perf_event_attr),
		.config = encoding->config,
		.config1 = encoding->config1,
		/* 2 has the pc of the instruction itself, and 1 that of the next. */
		.precise_ip = encoding->precise ? 2 : 0,
		.freq = !request->count,
		.sample_period = request->count ?: request->frequency,
		.disabled = 1,
		.exclude_user = !request->user,
		.exclude_kernel = !request->kernel,
		.exclude_hv = !request->kernel,
		/* A module cannot tell a guest's samples from the host's. */
		.exclude_guest = 1,
		/* Otherwise PEBS gathers records in batches, and we get only the last. */
		.wakeup_events = 1,
	};
}

/* Create and free a counter that never runs. Return the type of its PMU, or an error. */
int oprof_counter_probe(u32 type, u64 config, unsigned int cpu, struct task_struct *task)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.disabled = 1,
		.exclude_guest = 1,
	};
	struct perf_event *counter = perf_event_create_kernel_counter(&attr, cpu, task, NULL, NULL);
	int ret;

	if (IS_ERR(counter))
		return PTR_ERR(counter);
	ret = counter->pmu->type;
	perf_event_release_kernel(counter);
	return ret;
}

static struct perf_event *create(const struct attempt *attempt, struct perf_event_attr *attr)
{
	return perf_event_create_kernel_counter(attr, attempt->source->cpu, attempt->task,
						attempt->handler, attempt->source);
}

static bool is_refusal(const struct perf_event *counter)
{
	return counter == ERR_PTR(-EINVAL) || counter == ERR_PTR(-EOPNOTSUPP);
}

/* On a hybrid chip, the raw type is the big cores' PMU alone. */
static struct perf_event *create_on_own_pmu(const struct attempt *attempt,
					    struct perf_event_attr *attr)
{
	struct perf_event *counter = create(attempt, attr);
	int type;

	if (counter != ERR_PTR(-ENOENT) || attr->type != PERF_TYPE_RAW)
		return counter;
	type = oprof_counter_probe(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
				   attempt->source->cpu, attempt->task);
	if (type < PERF_TYPE_MAX)
		return counter;
	attr->type = type;
	return create(attempt, attr);
}

/* Some PMUs count every mode or nothing. The handler then leaves out what is not wanted. */
static struct perf_event *create_for_all_modes(const struct attempt *attempt,
					       struct perf_event_attr *attr)
{
	struct perf_event_attr all = *attr;
	struct perf_event *counter;

	all.exclude_user = 0;
	all.exclude_kernel = 0;
	all.exclude_hv = 0;
	all.exclude_guest = 0;
	counter = create(attempt, &all);
	if (IS_ERR(counter))
		return NULL;
	if (!(counter->pmu->capabilities & PERF_PMU_CAP_NO_EXCLUDE)) {
		perf_event_release_kernel(counter);
		return NULL;
	}
	*attr = all;
	return counter;
}

static struct perf_event *negotiate(const struct attempt *attempt, struct perf_event_attr *attr)
{
	struct perf_event *counter = create_on_own_pmu(attempt, attr);

	if (is_refusal(counter) && attr->precise_ip > 1) {
		attr->precise_ip = 1;
		counter = create_on_own_pmu(attempt, attr);
	}
	/* A member must not learn even how much the kernel has counted. */
	if (is_refusal(counter) && !attempt->task)
		counter = create_for_all_modes(attempt, attr) ?: counter;
	return counter;
}

static bool period_is_the_cause(const struct attempt *attempt, const struct perf_event_attr *attr)
{
	struct perf_event_attr slower = *attr;
	struct perf_event *counter;

	if (attr->freq || attr->sample_period >= SAFE_PERIOD)
		return false;
	slower.sample_period = SAFE_PERIOD;
	counter = create(attempt, &slower);
	if (IS_ERR(counter))
		return false;
	perf_event_release_kernel(counter);
	return true;
}

static int explain(const struct attempt *attempt, const struct perf_event_attr *attr, int err)
{
	if (err == -ENOMEM)
		return err;
	if (err == -EACCES || err == -EPERM)
		return oprof_fail(attempt->why, -EPERM,
				  "perf does not permit counting %s: check the security policy",
				  attempt->name);
	if (err == -ESRCH)
		return oprof_fail(attempt->why, err, "the process has ended: choose another");
	if (err == -EBUSY)
		return oprof_fail(attempt->why, err,
				  "%s cannot be counted while another user has the whole PMU: stop that, or use TIMER",
				  attempt->name);
	if (err == -EINVAL && period_is_the_cause(attempt, attr))
		return oprof_fail(attempt->why, err,
				  "this CPU cannot interrupt after every %llu of %s: use a count of %d or more",
				  attr->sample_period, attempt->name, SAFE_PERIOD);
	return oprof_fail(attempt->why, -EOPNOTSUPP,
			  "%s cannot be counted on CPU %u, as %s (error %d): choose another event, or TIMER",
			  attempt->name, attempt->source->cpu,
			  err == -ENOENT ? "no PMU here has it" :
			  attr->precise_ip ? "the PMU cannot sample it precisely" :
			  attr->config1 ? "this kernel refuses its config1" :
			  "the PMU refuses it", err);
}

/* Whether the CPU has the event selects of the Pentium Pro and all that follow it. */
static bool is_intel_core(void)
{
#ifdef CONFIG_X86
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL && !oprof_is_netburst();
#else
	return false;
#endif
}

/* Linux turns that into branch tracing, which calls no handler. */
static bool asks_for_every_branch(const struct perf_event_attr *attr)
{
	if (!is_intel_core() || attr->freq || attr->sample_period != 1)
		return false;
	if (attr->type == PERF_TYPE_HARDWARE)
		return attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	return attr->type == PERF_TYPE_RAW &&
	       (attr->config & INTEL_EVENT_AND_MASK) == INTEL_BRANCHES;
}

/* On a model that it does not know, Linux drops these without a word. */
static bool counts_another_event(const struct perf_event *counter)
{
	const struct hw_perf_event *hw = &counter->hw;

	if (!is_intel_core())
		return false;
	return (counter->attr.config1 && hw->extra_reg.idx < 0) ||
	       (hw->config && counter->attr.config & INTEL_SECOND_MASK & ~hw->config);
}

static int check(const struct attempt *attempt, const struct perf_event *counter)
{
	/* The system call tests for this, but the kernel's own interface does not. */
	if (counter->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT)
		return oprof_fail(attempt->why, -EOPNOTSUPP,
				  "%s cannot be sampled, as this PMU has no interrupt: use TIMER",
				  attempt->name);
	if (counts_another_event(counter))
		return oprof_fail(attempt->why, -EOPNOTSUPP,
				  "this kernel is older than the CPU, and would count another event for %s: use a later kernel",
				  attempt->name);
	return 0;
}

/**
 * oprof_counter_create() - make a disabled counter
 * @source: gives its CPU, and is its handler's context
 * @task: whom to count for, or NULL for the whole CPU
 * @attr: what is wanted; amended to what was granted
 * @handler: for its overflows
 * @name: the event's, for @why
 * @why: for a failure
 *
 * Return: the counter, or an ERR_PTR.
 */
struct perf_event *oprof_counter_create(struct oprof_source *source, struct task_struct *task,
					struct perf_event_attr *attr,
					perf_overflow_handler_t handler, const char *name,
					struct oprof_why *why)
{
	const struct attempt attempt = { source, task, handler, name, why };
	struct perf_event *counter;
	int err;

	if (asks_for_every_branch(attr)) {
		oprof_why_set(why,
			      "Linux traces %s with a count of 1, and takes no samples: use 2 or more",
			      name);
		return ERR_PTR(-EINVAL);
	}

	counter = negotiate(&attempt, attr);
	if (IS_ERR(counter))
		return ERR_PTR(explain(&attempt, attr, PTR_ERR(counter)));
	err = check(&attempt, counter);
	if (err) {
		perf_event_release_kernel(counter);
		return ERR_PTR(err);
	}
	return counter;
}
