// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "record/plan.h"
#include "recording/profile.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "util/process.h"

#define CGROUP_MOUNT		"/sys/fs/cgroup"
#define INTERVAL_DEFAULT_MS	100
#define INTERVAL_MIN_MS		10
#define INTERVAL_MAX_MS		3600000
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
	{ "cgroup",		required_argument,	NULL, OPT_CGROUP },
	{ "cpus",		required_argument,	NULL, 'C' },
	{ "separate",		required_argument,	NULL, OPT_SEPARATE },
	{ "output",		required_argument,	NULL, 'o' },
	{ "duration",		required_argument,	NULL, 'd' },
	{ "interval",		required_argument,	NULL, OPT_INTERVAL },
	{ "rotate",		required_argument,	NULL, OPT_ROTATE },
	{ "keep",		required_argument,	NULL, OPT_KEEP },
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

static enum call_graph parse_call_graph(const char *text)
{
	static const char *const choices[] = { "fp", "dwarf", NULL };

	return option_choice("--call-graph", text, choices) ? CALL_GRAPH_DWARF : CALL_GRAPH_FP;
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
		sampling->call_graph = parse_call_graph(optarg);
		break;
	case OPT_DEPTH:
		sampling->depth = option_number("--depth", optarg, 1, OPROF_DEPTH_MAX);
		break;
	case OPT_STACK_SIZE:
		sampling->stack_size = option_number("--stack-size", optarg, 1, OPROF_USER_STACK_MAX);
		break;
	case 'p':
		if (sampling->pid)
			usage_error("-p takes one process; for several, use their parent or --cgroup");
		sampling->pid = option_number("-p", optarg, 1, INT32_MAX);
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

	if (all && (sampling->pid || sampling->cgroup))
		usage_error("-a samples everything, so it cannot go with -p or --cgroup");
	if (sampling->tid && (all || sampling->pid))
		usage_error("-t samples one thread, so it cannot go with -a or -p");
	if (sampling->attaches && !sampling->pid)
		usage_error("--attach needs -p, with the pid of a JVM");
	if (sampling->frequency && sampling->count)
		usage_error("-F and -c both set the rate: give one of them");
	if (sampling->depth && sampling->call_graph == CALL_GRAPH_NONE)
		usage_error("--depth needs -g or --call-graph");
	if (sampling->stack_size && sampling->call_graph != CALL_GRAPH_DWARF)
		usage_error("--stack-size needs --call-graph dwarf");
	if (plan->keep && !plan->rotate)
		usage_error("--keep needs --rotate");
	if (plan->rotate && plan->rotate < 100 * NSEC_PER_MSEC)
		usage_error("--rotate takes at least 100ms");
}

static void find_process(struct sampling *sampling)
{
	u64 process = process_status(sampling->tid ?: sampling->pid, "Tgid", 10);
	struct stat namespace;

	if (sampling->tid && !process)
		die("there is no thread %llu; /proc/PID/task lists a process's", sampling->tid);
	/* Samples have the numbers of the outermost one. */
	if (sampling->tid && !stat("/proc/self/ns/pid", &namespace) &&
	    namespace.st_ino != FIRST_PID_NAMESPACE)
		die("-t cannot be used inside a pid namespace: use -p %llu --separate thread", process);
	if (!sampling->tid && process && process != sampling->pid)
		pr_warn("%llu is a thread of process %llu, all of which is sampled; -t %llu samples only that thread",
			sampling->pid, process, sampling->pid);
	sampling->pid = process ?: sampling->pid;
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
	bool is_record = !strcmp(argv[0], "record");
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
	if (plan->sampling.pid || plan->sampling.tid)
		find_process(&plan->sampling);

	if (optind < argc) {
		plan->command = &argv[optind];
		plan->sampling.program = argv[optind];
		plan->follows_command = !all && !plan->sampling.pid && !plan->sampling.cgroup;
	} else if (plan->runtime_setup == SETUP_ALL) {
		usage_error("--runtime-setup needs a command to run; for a JVM that is running, see --attach");
	}
	plan->sampling.notes_threads = (is_record && (plan->follows_command || plan->sampling.pid)) ||
				       samples_waits(&plan->sampling);
}

char *plan_describe_scope(const struct plan *plan)
{
	const struct sampling *sampling = &plan->sampling;
	char whom[64] = "all processes";

	if (plan->follows_command)
		snprintf(whom, sizeof(whom), "the command and its descendants");
	else if (sampling->tid)
		snprintf(whom, sizeof(whom), "thread %llu of process %llu", sampling->tid,
			 sampling->pid);
	else if (sampling->pid)
		snprintf(whom, sizeof(whom), "process %llu and its descendants", sampling->pid);
	return xasprintf("%s%s%s%s%s", whom,
			 sampling->cgroup ? " in cgroup " : "", sampling->cgroup ?: "",
			 sampling->cpus ? " on CPUs " : "", sampling->cpus ?: "");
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
