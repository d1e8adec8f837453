/* SPDX-License-Identifier: GPL-2.0 */
/* What to record and where: the command line of "oprof record" and "oprof start". */
#ifndef OPROF_RECORD_PLAN_H
#define OPROF_RECORD_PLAN_H

#include "control/settings.h"
#include "runtimes/setup.h"

struct plan {
	struct sampling sampling;
	const char *output;
	bool extend;		/* add to the recording that is there */
	u64 duration;		/* these two are nanoseconds, or 0 */
	u64 rotate;
	u64 keep;
	u64 budget;		/* bytes, or 0 */
	char **command;		/* or NULL */
	bool follows_command;	/* sample only the command's tree */
	enum runtime_setup runtime_setup;
	bool quiet;
	const char *vmlinux;	/* these two are only noted in the recording */
	const char *separation;
};

#define PLAN_HELP									\
	"What to count:\n"								\
	"  -e, --event SPEC        NAME[:COUNT[:MASK[:KERNEL[:USER]]]], from 'oprof list';\n" \
	"                          may be repeated (default: cycles, or else the timer)\n" \
	"      --wall              all of each thread's time, also off the CPU; implies -g\n" \
	"  -F, --frequency HZ      samples a second to aim for (default: 1000)\n"	\
	"  -c, --count N           take a sample every N events instead\n"		\
	"  -g, --stacks            record call stacks, as --call-graph dwarf does\n"	\
	"      --call-graph HOW    dwarf: by unwind tables, for any program; fp: by frame\n" \
	"                          pointers alone\n"						\
	"      --depth N           frames to take in the kernel, up to 127 (the default)\n" \
	"      --stack-size BYTES  for dwarf: copy this much of each stack, and unwind that\n" \
	"      --unwind-tables FILE  like -g, with tables from 'oprof unwind-table'\n"	\
	"\n"										\
	"Whom to sample:\n"								\
	"  -a, --all               the whole system (the default without a command)\n"	\
	"  -p, --pid PID,...       processes, their threads and their descendants\n"	\
	"  -t, --tid TID           one thread\n"						\
	"  -u, --uid USER          the processes of one user\n"				\
	"      --cgroup PATH       a cgroup and those below it\n"			\
	"  -C, --cpus LIST         only on these CPUs, such as 0,2-3\n"			\
	"      --separate WHAT     keep thread, and cpu or cgroup, apart\n"		\
	"\n"										\
	"Output:\n"									\
	"  -o, --output DIR        default: oprof.data; an earlier one becomes DIR.old\n" \
	"  -d, --duration TIME     stop after this long: seconds, or 500ms, 5m, 2h\n"	\
	"      --interval TIME     how finely to keep time, or none (record: 100ms)\n"	\
	"      --rotate TIME       start a new DIR.DATE-TIME this often\n"		\
	"      --keep N            with --rotate: remove all but the newest N\n"	\
	"      --budget SIZE       or all that do not fit in this much disk, such as 1G\n" \
	"      --buffer-size N     the driver's store, in words\n"			\
	"      --cpu-buffer-size N each CPU's table, in places\n"			\
	"  -q, --quiet             print only warnings and errors\n"

#define PLAN_INSTANCE_HELP								\
	"      --instance NAME     the session to use: / for the root, new for a private\n" \
	"                          one (default: the root if it is idle, or else new)\n"

#define PLAN_RUNTIME_HELP								\
	"      --attach            with -p: load the agent that names code into that JVM\n" \
	"      --no-python         with -g: leave out the frames of Python's functions\n"

/* Ends the program on a mistake, or after printing @help. */
void plan_parse(struct plan *plan, int argc, char **argv, const char *help);
/* In words, for the report's header. The caller frees both. */
char *plan_describe_scope(const struct plan *plan);
char *plan_describe_command(const struct plan *plan);

#endif
