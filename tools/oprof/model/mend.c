// SPDX-License-Identifier: GPL-2.0
#include "model/mend.h"

static const struct {
	const char *record, *files;
	const char *opcontrol;	/* NULL if it has the same flag */
} mends[] = {
	[MEND_NONE] = { "", "", NULL },
	[MEND_RAISE_COUNT] = { "raise -c", "raise counters/N/count", "raise the count in --event" },
	[MEND_LOWER_FREQUENCY] = { "lower -F", "lower counters/N/frequency",
				   "give --event a high count" },
	[MEND_RAISE_RATE] = { "raise -F", "raise counters/N/frequency",
			      "give --event a lower count" },
	[MEND_USE_TIMER] = { "try -e TIMER", "write TIMER to counters/N/event",
			     "name TIMER in --event" },
	[MEND_CPU_BUFFER] = { "raise --cpu-buffer-size", "raise cpu_buffer_size", NULL },
	[MEND_BUFFER] = { "raise --buffer-size", "raise buffer_size", NULL },
	[MEND_NARROW] = { "narrow the scope with -p or --cgroup",
			  "narrow the scope with filter/pid or filter/cgroup",
			  "use 'oprof record -p' or --cgroup" },
	[MEND_STACKS] = { "record with -g", "set backtrace_depth, and copy 'stacks'",
			  "record with opcontrol --callgraph=DEPTH" },
	[MEND_DEPTH] = { "raise --depth", "raise backtrace_depth", "raise --callgraph" },
	[MEND_DWARF] = { "unwind by DWARF, with -g", "load unwind_tables from 'oprof unwind-table'",
			 "only 'oprof record' can unwind by DWARF" },
	[MEND_TABLES] = { "make one with 'oprof unwind-table', for --unwind-tables",
			  "load unwind_tables from 'oprof unwind-table'", NULL },
	[MEND_THREADS] = { "record with --separate thread", "write thread to 'separate'", NULL },
	[MEND_CPUS] = { "record with --separate cpu", "write cpu to 'separate'", NULL },
	[MEND_CGROUPS] = { "record with --separate cgroup",
			   "write cgroup to 'separate', and copy 'buffer'", "use 'oprof record -a'" },
};

/* A text that names no kernel did not come from oprofilefs, but from some other program. */
static bool was_copied_from_driver(const struct profile *profile)
{
	return profile->inputs == INPUT_STREAM ||
	       (profile->inputs && !(profile->inputs & INPUT_RECORDING) && profile->system.release);
}

const char *mend_text(const struct profile *profile, enum mend mend)
{
	if (was_copied_from_driver(profile))
		return mends[mend].files;
	if (profile->system.separation && mends[mend].opcontrol)
		return mends[mend].opcontrol;
	return mends[mend].record;
}
