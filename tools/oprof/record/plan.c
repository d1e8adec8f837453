// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "record/plan.h"
#include "recording/profile.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "util/process.h"

#define INTERVAL_DEFAULT_MS	100
#define INTERVAL_MIN_MS		10
#define INTERVAL_MAX_MS		3600000
#define BUDGET_MIN		0x1p20
#define BUDGET_MAX		0x1p50
#define COMMAND_TEXT_MAX	4096
#define FIRST_PID_NAMESPACE	0xeffffffc	/* its inode number */

enum {
	OPT_CALL_GRAPH = 256,
	OPT_DEPTH,
	OPT_STACK_SIZE,
	OPT_UNWIND_TABLES,
	OPT_CGROUP,
	OPT_SEPARATE,
	OPT_ROTATE,
	OPT_KEEP,
	OPT_BUDGET,
	OPT_BUFFER_SIZE,
	OPT_CPU_BUFFER_SIZE,
	OPT_INSTANCE,
	OPT_INTERVAL,
	OPT_RUNTIME_SETUP,
	OPT_ATTACH,
	OPT_NO_PYTHON,
	OPT_WALL,
};

static const struct option options[] = {
	{ "event",		required_argument,	NULL, 'e' },
	{ "frequency",		required_argument,	NULL, 'F' },
	{ "count",		required_argument,	NULL, 'c' },
	{ "wall",		no_argument,		NULL, OPT_WALL },
	{ "stacks",		no_argument,		NULL, 'g' },
	{ "call-graph",		required_argument,	NULL, OPT_CALL_GRAPH },
	{ "depth",		required_argument,	NULL, OPT_DEPTH },
	{ "stack-size",		required_argument,	NULL, OPT_STACK_SIZE },
	{ "unwind-tables",	required_argument,	NULL, OPT_UNWIND_TABLES },
	{ "all",		no_argument,		NULL, 'a' },
	{ "pid",		required_argument,	NULL, 'p' },
	{ "tid",		required_argument,	NULL, 't' },
	{ "uid",		required_argument,	NULL, 'u' },
	{ "cgroup",		required_argument,	NULL, OPT_CGROUP },
	{ "cpus",		required_argument,	NULL, 'C' },
	{ "separate",		required_argument,	NULL, OPT_SEPARATE },
	{ "output",		required_argument,	NULL, 'o' },
	{ "duration",		required_argument,	NULL, 'd' },
	{ "interval",		required_argument,	NULL, OPT_INTERVAL },
	{ "rotate",		required_argument,	NULL, OPT_ROTATE },
	{ "keep",		required_argument,	NULL, OPT_KEEP },
	{ "budget",		required_argument,	NULL, OPT_BUDGET },
	{ "buffer-size",	required_argument,	NULL, OPT_BUFFER_SIZE },
	{ "cpu-buffer-size",	required_argument,	NULL, OPT_CPU_BUFFER_SIZE },
	{ "instance",		required_argument,	NULL, OPT_INSTANCE },
	{ "runtime-setup",	required_argument,	NULL, OPT_RUNTIME_SETUP },
	{ "attach",		no_argument,		NULL, OPT_ATTACH },
	{ "no-python",		no_argument,		NULL, OPT_NO_PYTHON },
	{ "quiet",		no_argument,		NULL, 'q' },
	{}
};

static void add_events(struct sampling *sampling, char *list)
{
	char *spec;

	while ((spec = strsep(&list, ","))) {
		spec += strspn(spec, " \t");
		if (!*spec || !strcmp(spec, "none"))
			usage_error("-e needs the name of an event; 'oprof list' shows them");
		*array_push(sampling->events, sampling->nr_events) = spec;
	}
}

/* perf's "dwarf,BYTES" and "fp,FRAMES" are taken too. */
static void parse_call_graph(struct sampling *sampling, char *text)
{
	static const char *const choices[] = { "fp", "dwarf", NULL };
	const char *how = strsep(&text, ",");

	if (!strcmp(how, "lbr"))
		usage_error("--call-graph takes fp or dwarf: -g gives whole stacks without branch records");
	sampling->call_graph = option_choice("--call-graph", how, choices) ? CALL_GRAPH_DWARF :
									     CALL_GRAPH_FP;
	if (text && sampling->call_graph == CALL_GRAPH_DWARF)
		sampling->stack_size = option_number("--call-graph dwarf", text, 1,
						     OPROF_USER_STACK_MAX);
	else if (text)
		sampling->depth = option_number("--call-graph fp", text, 1, OPROF_DEPTH_MAX);
}

/* Blanks part them too, so that "$(pidof NAME)" will do. */
static void add_pids(struct sampling *sampling, char *list)
{
	const char *pid;

	if (sampling->nr_pids)
		usage_error("-p takes one process, or one list such as -p 12,34");
	while ((pid = strsep(&list, ", \t\n")))
		if (*pid)
			*array_push(sampling->pids, sampling->nr_pids) =
				option_number("-p", pid, 1, INT32_MAX);
	if (!sampling->nr_pids)
		usage_error("-p needs a pid, or several with commas between");
}

/* getpwnam() would tie the static recorder to the C library that it was built with. */
static const char *parse_user(const char *text)
{
	const struct passwd *user = NULL;
	const char *found;
	FILE *passwd;
	u64 uid;

	if (parse_u64(text, &uid))
		return xasprintf("%llu", option_number("-u", text, 0, UINT32_MAX - 1));
	passwd = fopen("/etc/passwd", "re");
	while (passwd && (user = fgetpwent(passwd)) && strcmp(user->pw_name, text) != 0)
		;
	if (!user)
		usage_error("there is no user '%s' in /etc/passwd: give the number that 'id -u' prints",
			    text);
	found = xasprintf("%u", user->pw_uid);
	fclose(passwd);
	return found;
}

/* The driver takes a path from the cgroup root, but a shell completes the mounted one. */
static const char *parse_cgroup(const char *path)
{
	size_t length = strlen(CGROUP_MOUNT);

	if (!strncmp(path, CGROUP_MOUNT, length) && (!path[length] || path[length] == '/'))
		return path[length] ? path + length : "/";
	return path;
}

static void parse_sampling_option(struct sampling *sampling, int option)
{
	switch (option) {
	case 'e':
		add_events(sampling, xstrdup(optarg));
		break;
	case 'F':
		sampling->frequency = option_number("-F", optarg, 1, 100000);
		break;
	case 'c':
		sampling->count = option_number("-c", optarg, 1, INT64_MAX);
		break;
	case OPT_UNWIND_TABLES:
		sampling->tables = optarg;
		break;
	case OPT_CALL_GRAPH:
		parse_call_graph(sampling, strdupa(optarg));
		break;
	case OPT_DEPTH:
		sampling->depth = option_number("--depth", optarg, 1, OPROF_DEPTH_MAX);
		break;
	case OPT_STACK_SIZE:
		sampling->stack_size = option_number("--stack-size", optarg, 1, OPROF_USER_STACK_MAX);
		break;
	case 'p':
		add_pids(sampling, strdupa(optarg));
		break;
	case 'u':
		sampling->uid = parse_user(optarg);
		break;
	case 't':
		if (sampling->tid)
			usage_error("-t takes one thread; for several, use -p with --separate thread");
		sampling->tid = option_number("-t", optarg, 1, INT32_MAX);
		break;
	case OPT_CGROUP:
		sampling->cgroup = parse_cgroup(optarg);
		break;
	case 'C':
		sampling->cpus = optarg;
		break;
	case OPT_SEPARATE:
		sampling->separate = optarg;
		break;
	case OPT_BUFFER_SIZE:
		sampling->buffer_size = option_number("--buffer-size", optarg, 1, UINT32_MAX);
		break;
	case OPT_CPU_BUFFER_SIZE:
		sampling->cpu_buffer_size = option_number("--cpu-buffer-size", optarg, 1, UINT32_MAX);
		break;
	case OPT_INSTANCE:
		sampling->instance = optarg;
		break;
	case OPT_ATTACH:
		sampling->attaches = true;
		break;
	case OPT_NO_PYTHON:
		sampling->omits_python = true;
		break;
	default:
		break;
	}
}

static void settle_call_graph(struct sampling *sampling, bool wants_stacks)
{
	bool has_tables = OPROF_REPORT || sampling->tables;

	if (sampling->call_graph == CALL_GRAPH_NONE && (wants_stacks || sampling->tables))
		sampling->call_graph = has_tables ? CALL_GRAPH_DWARF : CALL_GRAPH_FP;
	if (sampling->call_graph == CALL_GRAPH_DWARF && !has_tables)
		usage_error("this build of oprof cannot unwind by DWARF: use --call-graph fp, or --unwind-tables");
	if (sampling->tables && !unwinds_in_kernel(sampling))
		usage_error("--unwind-tables cannot go with --call-graph fp or --stack-size, which use none");
}

static void check_combination(const struct plan *plan, bool all)
{
	const struct sampling *sampling = &plan->sampling;

	if (all && (sampling->nr_pids || sampling->cgroup || sampling->uid))
		usage_error("-a samples everything, so it cannot go with -p or --cgroup, nor with -u");
	if (sampling->tid && (all || sampling->nr_pids))
		usage_error("-t samples one thread, so it cannot go with -a or -p");
	if (sampling->attaches && !sampling->nr_pids)
		usage_error("--attach needs -p, with the pid of a JVM");
	if (sampling->frequency && sampling->count)
		usage_error("-F and -c both set the rate: give one of them");
	if (sampling->depth && sampling->call_graph == CALL_GRAPH_NONE)
		usage_error("--depth needs -g or --call-graph");
	if (sampling->stack_size && sampling->call_graph != CALL_GRAPH_DWARF)
		usage_error("--stack-size needs --call-graph dwarf");
	if (plan->keep && !plan->rotate)
		usage_error("--keep needs --rotate");
	if (plan->budget && !plan->rotate)
		usage_error("--budget needs --rotate");
	if (plan->rotate && plan->rotate < 100 * NSEC_PER_MSEC)
		usage_error("--rotate takes at least 100ms");
}

static u32 process_of_thread(u64 tid)
{
	u64 process = process_status(tid, "Tgid", 10);
	struct stat namespace;

	if (!process)
		die("there is no thread %llu; /proc/PID/task lists a process's", tid);
	/* Samples have the numbers of the outermost one. */
	if (!stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != FIRST_PID_NAMESPACE)
		die("-t cannot be used inside a pid namespace: use -p %llu --separate thread", process);
	return process;
}

static void find_processes(struct sampling *sampling)
{
	for (u32 i = 0; i < sampling->nr_pids; i++) {
		u32 given = sampling->pids[i], process = process_status(given, "Tgid", 10);

		if (process && process != given)
			pr_warn("%u is a thread of process %u, all of which is sampled; -t %u samples only that thread",
				given, process, given);
		sampling->pids[i] = process ?: given;
	}
	if (sampling->tid)
		*array_push(sampling->pids, sampling->nr_pids) = process_of_thread(sampling->tid);
}

static u64 parse_interval(const char *text)
{
	u64 ms;

	if (!strcmp(text, "0") || !strcmp(text, "none"))
		return 0;
	ms = (option_duration("--interval", text) + NSEC_PER_MSEC / 2) / NSEC_PER_MSEC;
	if (ms < INTERVAL_MIN_MS || ms > INTERVAL_MAX_MS)
		usage_error("--interval takes from 10ms to 1h, or none, not '%s'", text);
	return ms;
}

static u64 parse_budget(const char *text)
{
	static const char units[] = "KMGT";
	char *rest;
	double bytes = strtod(text, &rest);
	const char *unit = *rest ? strchr(units, toupper((u8)*rest)) : NULL;

	if (unit)
		bytes *= (double)(1ULL << 10 * (unit - units + 1));
	rest += !!unit;
	if ((*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0) ||
	    !(bytes >= BUDGET_MIN && bytes <= BUDGET_MAX))
		usage_error("--budget takes a size from 1M to 1024T, such as 500M or 1.5G, not '%s'", text);
	return (u64)bytes;
}

static void choose_wall(struct sampling *sampling)
{
	if (sampling->nr_events)
		usage_error("--wall chooses the events, so it cannot go with -e");
	add_events(sampling, xstrdup("TIMER," PROFILE_OFF_CPU));
}

void plan_parse(struct plan *plan, int argc, char **argv, const char *help)
{
	static const char *const setups[] = { "command", "all", "none", NULL };
	bool all = false, wants_stacks = false, wall = false;
	bool is_record = !strcmp(argv[0], "record"), is_of_processes;
	int option;

	*plan = (struct plan){ .output = PROFILE_DEFAULT_PATH };
	plan->sampling.interval = is_record ? INTERVAL_DEFAULT_MS : 0;
	while ((option = option_next_ordered(argc, argv, options, help)) != -1) {
		switch (option) {
		case 'a':
			all = true;
			break;
		case 'g':
			wants_stacks = true;
			break;
		case 'o':
			plan->output = optarg;
			break;
		case 'd':
			plan->duration = option_duration("-d", optarg);
			break;
		case OPT_INTERVAL:
			if (!strcmp(argv[0], "top"))
				plan->duration = option_duration("--interval", optarg);
			else
				plan->sampling.interval = parse_interval(optarg);
			break;
		case OPT_WALL:
			wall = true;
			break;
		case OPT_ROTATE:
			plan->rotate = option_duration("--rotate", optarg);
			break;
		case OPT_KEEP:
			plan->keep = option_number("--keep", optarg, 1, UINT32_MAX);
			break;
		case OPT_BUDGET:
			plan->budget = parse_budget(optarg);
			break;
		case OPT_RUNTIME_SETUP:
			plan->runtime_setup = option_choice("--runtime-setup", optarg, setups);
			break;
		case 'q':
			plan->quiet = true;
			break;
		default:
			parse_sampling_option(&plan->sampling, option);
		}
	}
	if (wall)
		choose_wall(&plan->sampling);
	settle_call_graph(&plan->sampling, wants_stacks || wall);
	check_combination(plan, all);
	find_processes(&plan->sampling);

	if (optind < argc) {
		plan->command = &argv[optind];
		plan->sampling.program = argv[optind];
		plan->follows_command = !all && !plan->sampling.nr_pids && !plan->sampling.cgroup &&
					!plan->sampling.uid;
	} else if (plan->runtime_setup == SETUP_ALL) {
		usage_error("--runtime-setup needs a command to run; for a JVM that is running, see --attach");
	}
	is_of_processes = plan->follows_command || plan->sampling.nr_pids;
	plan->sampling.notes_threads = (is_record && is_of_processes) ||
				       samples_waits(&plan->sampling);
	plan->sampling.notes_cgroups = is_record && !is_of_processes;
}

static char *describe_processes(const struct plan *plan)
{
	const struct sampling *sampling = &plan->sampling;
	char *pids = list_pids(sampling), *text;

	if (plan->follows_command)
		text = xstrdup("the command and its descendants");
	else if (sampling->tid)
		text = xasprintf("thread %llu of process %s", sampling->tid, pids);
	else if (sampling->nr_pids > 1)
		text = xasprintf("processes %s and their descendants", pids);
	else if (sampling->nr_pids)
		text = xasprintf("process %s and its descendants", pids);
	else
		text = xstrdup("all processes");
	free(pids);
	return text;
}

char *plan_describe_scope(const struct plan *plan)
{
	const struct sampling *sampling = &plan->sampling;
	char *whom = describe_processes(plan);
	char *text = xasprintf("%s%s%s%s%s%s%s", whom,
			       sampling->uid ? " of user " : "", sampling->uid ?: "",
			       sampling->cgroup ? " in cgroup " : "", sampling->cgroup ?: "",
			       sampling->cpus ? " on CPUs " : "", sampling->cpus ?: "");

	free(whom);
	return text;
}

char *plan_describe_command(const struct plan *plan)
{
	char text[COMMAND_TEXT_MAX];
	size_t length = 0;

	if (!plan->command || !*plan->command)
		return NULL;
	for (char **word = plan->command; *word && length < sizeof(text); word++)
		length += snprintf(text + length, sizeof(text) - length, "%s%s",
				   length ? " " : "", *word);
	return xstrdup(text);
}
