// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>

#include "stat/event.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/options.h"

/* Only the PMUs of cores have this file. */
#define CORE_PMU_CPUS	"/sys/bus/event_source/devices/*/cpus"
/* PERF_PMU_TYPE_SHIFT, which older headers lack. */
#define PMU_TYPE_SHIFT	32

struct core_pmu {
	u32 type;
	struct ids cpus;
};

struct machine {
	struct oprof_catalog catalog;
	struct core_pmu pmus[OPROF_PMUS_MAX];
	u32 nr_pmus;
};

static void add_core_pmu(struct machine *machine, const char *cpus_path)
{
	char *path = xasprintf("%.*stype", (int)(basename(cpus_path) - cpus_path), cpus_path);
	struct core_pmu *pmu = &machine->pmus[machine->nr_pmus];
	char *text = read_text_at(AT_FDCWD, path);
	u64 type;

	if (text && parse_u64(text, &type) && !ids_read_cpus(&pmu->cpus, cpus_path)) {
		pmu->type = type;
		machine->nr_pmus++;
	}
	free(text);
	free(path);
}

static int by_first_cpu(const void *left, const void *right)
{
	const struct core_pmu *a = left, *b = right;

	return (int)a->cpus.values[0] - (int)b->cpus.values[0];
}

static const struct machine *this_machine(void)
{
	static struct machine machine;
	glob_t files;

	if (machine.catalog.nr)
		return &machine;
	tables_of_machine(&machine.catalog);
	if (!glob(CORE_PMU_CPUS, 0, NULL, &files)) {
		for (size_t i = 0; i < files.gl_pathc && machine.nr_pmus < OPROF_PMUS_MAX; i++)
			add_core_pmu(&machine, files.gl_pathv[i]);
		globfree(&files);
	}
	qsort(machine.pmus, machine.nr_pmus, sizeof(*machine.pmus), by_first_cpu);
	return &machine;
}

/* @pmu is NULL where all cores are alike. */
static void add_part(struct counted_event *event, const struct oprof_encoding *encoding,
		     const struct core_pmu *pmu)
{
	struct event_part part = { PERF_TYPE_RAW, encoding->config, encoding->config1,
				   pmu ? &pmu->cpus : NULL };

	if (encoding->kind == OPROF_SOURCE_ABSENT)
		return;
	if (encoding->kind == OPROF_SOURCE_GENERIC) {
		part.type = PERF_TYPE_HARDWARE;
		part.config |= pmu ? (u64)pmu->type << PMU_TYPE_SHIFT : 0;
	} else if (pmu) {
		part.type = pmu->type;
	}
	if (encoding->precise && encoding->config1)
		event->problem = xstrdup("the CPU counts it only while it is being sampled");
	event->parts[event->nr_parts++] = part;
}

static bool all_alike(const struct oprof_encoding *encodings, u32 count)
{
	for (u32 i = 1; i < count; i++)
		if (encodings[i].kind != encodings->kind || encodings[i].config != encodings->config ||
		    encodings[i].config1 != encodings->config1)
			return false;
	return true;
}

static void add_hardware_parts(struct counted_event *event, const struct machine *machine,
			       const struct oprof_encoding *encodings)
{
	/* The first table and the first PMU are the first CPU's. Of a third, nothing is known. */
	bool paired = machine->catalog.nr == 2 && machine->nr_pmus == 2;

	if (!paired && !all_alike(encodings, machine->catalog.nr))
		event->problem = xstrdup("the kinds of core here have different codes for it");
	else if (machine->nr_pmus < 2)
		add_part(event, encodings, NULL);
	else
		for (u32 i = 0; i < machine->nr_pmus; i++)
			add_part(event, &encodings[paired ? i : 0], &machine->pmus[i]);
}

static int add_parts(struct counted_event *event, const struct machine *machine,
		     const struct oprof_encoding *encodings)
{
	switch (encodings->kind) {
	case OPROF_SOURCE_TIMER:
		event->is_time = true;
		event->parts[event->nr_parts++] =
			(struct event_part){ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK };
		if (!event->kernel || !event->user)
			event->problem = xstrdup("the clock does not tell kernel mode from user mode");
		return 0;
	case OPROF_SOURCE_SOFTWARE:
		event->is_kernel_only = encodings->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
		event->parts[event->nr_parts++] =
			(struct event_part){ .type = PERF_TYPE_SOFTWARE, .config = encodings->config };
		if (event->is_kernel_only && !event->kernel)
			event->problem = xstrdup("it happens in kernel mode alone");
		return 0;
	case OPROF_SOURCE_ABSENT:
	case OPROF_SOURCE_GENERIC:
	case OPROF_SOURCE_RAW:
		add_hardware_parts(event, machine, encodings);
		return 0;
	default:
		return pr_err("%s has no counter, and can only be sampled: use 'oprof record'",
			      event->name);
	}
}

int event_from_spec(struct counted_event *event, const char *spec)
{
	const struct machine *machine = this_machine();
	const struct oprof_catalog *catalog = &machine->catalog;
	struct oprof_encoding encodings[OPROF_PMUS_MAX] = {};
	struct oprof_request request = OPROF_REQUEST_INIT;
	struct oprof_why why;
	int err = 0;

	if (oprof_set_event(catalog, &request, spec, &why))
		return pr_err("%s", why.text);
	if (!request.event[0])
		return pr_err("'none' is not an event");
	request.count = 0;

	/* Each is encoded alone, since a set that does not fit takes turns. */
	for (u32 i = 0; !err && i < catalog->nr; i++)
		err = oprof_encode(catalog, &catalog->pmus[i], &request, 1, false, &encodings[i], &why);
	if (err && err != -EOPNOTSUPP)
		return pr_err("%s", why.text);

	*event = (struct counted_event){
		.name = xstrdup(encodings->name[0] ? encodings->name : request.event),
		.kernel = request.kernel,
		.user = request.user,
		.problem = err ? xstrdup(why.text) : NULL,
	};
	return err ? 0 : add_parts(event, machine, encodings);
}
