// SPDX-License-Identifier: GPL-2.0
/* stat_formats text|csv|json: print made-up counts as "oprof stat" would. */
#include "stat/results.h"

#define EVENT(text, ...) (&(struct counted_event){ .name = (text), .user = true, __VA_ARGS__ })
#define WHOLE(value)	 { value, value, 1500000000, 1500000000, NULL }

static void print(const char *format, const struct results *results, bool is_first)
{
	if (!strcmp(format, "json"))
		results_print_json(results, stdout);
	else if (!strcmp(format, "csv"))
		results_print_csv(results, is_first, stdout);
	else
		results_print_text(results, is_first, stdout);
}

int main(int argc, char **argv)
{
	struct result rows[] = {
		{ EVENT("TIMER", .kernel = true, .is_time = true), WHOLE(1500000000), .deviation = 1.5 },
		{ EVENT("CPU_CLK_UNHALTED", .kernel = true), WHOLE(4500000000), .deviation = 0.25 },
		{ EVENT("instructions", .kernel = true), WHOLE(9000000000), .deviation = 0 },
		{ EVENT("instructions", .was_narrowed = true), WHOLE(8000000000), .deviation = 0 },
		{ EVENT("branches", .kernel = true), { 1000000, 250000, 1500000000, 375000000, NULL },
		  .deviation = 2 },
		{ EVENT("branch-misses", .kernel = true), WHOLE(12500), .deviation = 3 },
		{ EVENT("cache-references", .kernel = true), .count = { .problem = "a \"reason\", in words" } },
		{ EVENT("cache-misses", .kernel = true), WHOLE(999), .deviation = 0 },
		{ EVENT("L1D_CACHE", .kernel = true), WHOLE(400), .deviation = 0 },
		{ EVENT("L1D_CACHE_REFILL", .kernel = true), WHOLE(0), .deviation = 0 },
	};
	struct results results = {
		.subject = "sh -c \"a\tb\"",
		.rows = rows,
		.nr_rows = 1,
		.nr_runs = 1,
		.is_interval = true,
		.start = 500000000,
		.end = 2500000000,
	};

	results_derive_metrics(&results);
	print(argv[argc - 1], &results, true);

	results.nr_rows = ARRAY_SIZE(rows);
	results.nr_runs = 3;
	results.is_interval = false;
	results.start = 0;
	results.end = 2000000000;
	results.time_deviation = 0.5;
	results_derive_metrics(&results);
	print(argv[argc - 1], &results, false);
	return 0;
}
