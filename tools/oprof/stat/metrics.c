// SPDX-License-Identifier: GPL-2.0
/* The ratios that a set of counts allows. */
#include <strings.h>

#include "stat/results.h"

static const struct metric cpus = { "cpus", " CPUs", 1 };
static const struct metric clock_rate = { "ghz", " GHz", 1 };
static const struct metric ipc = { "ipc", " instructions per cycle", 1 };
static const struct metric branch_misses = { "miss_percent", "% of branches", 100 };
static const struct metric cache_misses = { "miss_percent", "% of accesses", 100 };

/* Each list is the names of one thing, on the CPUs that have tables, in any letter case. */
#define CYCLES		"cycles CPU_CLK_UNHALTED cpu_clk_unhalted.thread cpu_clk_unhalted.thread_p " \
			"cpu_clk_unhalted.core cpu_clk_unhalted.core_p ls_not_halted_cyc "	\
			"CPU_CYCLES GLOBAL_POWER_EVENTS"
#define INSTRUCTIONS	"instructions INST_RETIRED inst_retired.any inst_retired.any_p "	\
			"ex_ret_instr INSTR_RETIRED"
#define BRANCHES	"branches BR_INST_RETIRED br_inst_retired.all_branches ex_ret_brn BR_RETIRED"
#define BRANCH_MISSES	"branch-misses BR_MISS_PRED_RETIRED BR_MISP_RETIRED "			\
			"br_misp_retired.all_branches ex_ret_brn_misp BR_MIS_PRED_RETIRED"

static const struct ratio {
	const char *above, *below;
	const struct metric *metric;
} ratios[] = {
	{ CYCLES,			"TIMER",			&clock_rate },
	{ INSTRUCTIONS,			CYCLES,				&ipc },
	{ BRANCH_MISSES,		BRANCHES,			&branch_misses },
	{ "cache-misses",		"cache-references",		&cache_misses },
	{ "LLC_MISSES",			"LLC_REFS",			&cache_misses },
	{ "longest_lat_cache.miss",	"longest_lat_cache.reference",	&cache_misses },
	{ "l2_rqsts.miss",		"l2_rqsts.references",		&cache_misses },
	{ "L1I_CACHE_REFILL",		"L1I_CACHE",			&cache_misses },
	{ "L1D_CACHE_REFILL",		"L1D_CACHE",			&cache_misses },
	{ "L2D_CACHE_REFILL",		"L2D_CACHE",			&cache_misses },
	{ "L3D_CACHE_REFILL",		"L3D_CACHE",			&cache_misses },
	{ "L1D_TLB_REFILL",		"L1D_TLB",			&cache_misses },
	{ "ICACHE_MISSES",		"ICACHE_ACCESSES",		&cache_misses },
	{ "DCACHE_MISSES",		"DCACHE_ACCESSES",		&cache_misses },
};

static bool is_among(const struct result *row, const char *names)
{
	size_t length = strlen(row->event->name);

	for (; *names; names += strcspn(names, " "), names += !!*names)
		if (strcspn(names, " ") == length && !strncasecmp(names, row->event->name, length))
			return !row->count.problem;
	return false;
}

static void set_metric(struct result *row, const struct metric *metric, u64 divisor)
{
	if (row->metric || !divisor)
		return;
	row->metric = metric;
	row->metric_value = metric->factor * (double)row->count.value / (double)divisor;
}

static void apply_ratio(const struct results *results, struct result *row, const struct ratio *ratio)
{
	for (u32 i = 0; i < results->nr_rows; i++) {
		const struct result *other = &results->rows[i];

		if (is_among(other, ratio->below) && other->event->kernel == row->event->kernel &&
		    other->event->user == row->event->user)
			set_metric(row, ratio->metric, other->count.value);
	}
}

void results_derive_metrics(struct results *results)
{
	for (u32 i = 0; i < results->nr_rows; i++) {
		struct result *row = &results->rows[i];

		if (is_among(row, "TIMER"))
			set_metric(row, &cpus, results->end - results->start);
		for (size_t j = 0; j < ARRAY_SIZE(ratios); j++)
			if (is_among(row, ratios[j].above))
				apply_ratio(results, row, &ratios[j]);
	}
}
