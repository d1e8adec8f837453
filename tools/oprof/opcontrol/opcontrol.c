// SPDX-License-Identifier: GPL-2.0
/* OProfile's opcontrol: its command line. As there, every mistake exits with 1. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/oprof.h>

#include "commands.h"
#include "events/check.h"
#include "opcontrol/actions.h"
#include "record/daemon.h"
#include "util/alloc.h"
#include "util/error.h"

static const char help[] =
	"Usage: opcontrol [SETTING]... [ACTION]\n"
	"\n"
	"Actions:\n"
	"  --init, --deinit      load the driver; end the daemon and unload it\n"
	"  --setup               only store the settings\n"
	"  --start-daemon        start the daemon, but do not sample yet\n"
	"  -s, --start           start sampling, and add to the current samples\n"
	"  -d, --dump            write out the samples so far\n"
	"  -t, --stop            stop sampling\n"
	"  -h, --shutdown        stop sampling and end the daemon\n"
	"  --reset               delete the current samples\n"
	"  --save=NAME           move the current samples to session NAME\n"
	"  --status, -l, --list-events, -v, --version, -?, --help\n"
	"\n"
	"Settings, which are remembered:\n"
	"  -e, --event=NAME:COUNT[:MASK[:KERNEL[:USER]]], or default; may be repeated\n"
	"  -p, --separate=LIST   of none, lib, kernel, thread, cpu and all\n"
	"  -c, --callgraph=DEPTH frames to take, by frame pointer; 0 for none\n"
	"  -i, --image=LIST      record only these binaries, or all\n"
	"  --vmlinux=FILE, --no-vmlinux, --session-dir=DIR\n"
	"  --buffer-size=N, --buffer-watershed=N, --cpu-buffer-size=N\n"
	"\n"
	"Example:\n"
	"  opcontrol --reset; opcontrol --start; make; opcontrol --shutdown; opreport -l\n";

enum {
	OPT_INIT = 256, OPT_DEINIT, OPT_START_DAEMON, OPT_RESET, OPT_SAVE, OPT_STATUS,
	OPT_SETUP, OPT_HELP, OPT_VMLINUX, OPT_NO_VMLINUX, OPT_SESSION_DIR,
	OPT_BUFFER_SIZE, OPT_BUFFER_WATERSHED, OPT_CPU_BUFFER_SIZE,
	OPT_KERNEL_RANGE, OPT_XEN, OPT_OTHER_BUFFER,
};

#define SHORT_OPTIONS ":sdthlvV::e:p:c:i:"

static const struct option options[] = {
	{ "init",		no_argument,		NULL, OPT_INIT },
	{ "deinit",		no_argument,		NULL, OPT_DEINIT },
	{ "start",		no_argument,		NULL, 's' },
	{ "start-daemon",	no_argument,		NULL, OPT_START_DAEMON },
	{ "dump",		no_argument,		NULL, 'd' },
	{ "stop",		no_argument,		NULL, 't' },
	{ "shutdown",		no_argument,		NULL, 'h' },
	{ "reset",		no_argument,		NULL, OPT_RESET },
	{ "save",		required_argument,	NULL, OPT_SAVE },
	{ "status",		no_argument,		NULL, OPT_STATUS },
	{ "list-events",	no_argument,		NULL, 'l' },
	{ "version",		no_argument,		NULL, 'v' },
	{ "help",		no_argument,		NULL, OPT_HELP },
	{ "setup",		no_argument,		NULL, OPT_SETUP },
	{ "event",		required_argument,	NULL, 'e' },
	{ "separate",		required_argument,	NULL, 'p' },
	{ "callgraph",		required_argument,	NULL, 'c' },
	{ "image",		required_argument,	NULL, 'i' },
	{ "vmlinux",		required_argument,	NULL, OPT_VMLINUX },
	{ "no-vmlinux",		no_argument,		NULL, OPT_NO_VMLINUX },
	{ "session-dir",	required_argument,	NULL, OPT_SESSION_DIR },
	{ "buffer-size",	required_argument,	NULL, OPT_BUFFER_SIZE },
	{ "buffer-watershed",	required_argument,	NULL, OPT_BUFFER_WATERSHED },
	{ "cpu-buffer-size",	required_argument,	NULL, OPT_CPU_BUFFER_SIZE },
	{ "verbose",		optional_argument,	NULL, 'V' },
	{ "kernel-range",	optional_argument,	NULL, OPT_KERNEL_RANGE },
	{ "xen",		optional_argument,	NULL, OPT_XEN },
	{ "active-domains",	optional_argument,	NULL, OPT_XEN },
	{ "note-table-size",	optional_argument,	NULL, OPT_OTHER_BUFFER },
	{ "s390hwsampbufsize",	optional_argument,	NULL, OPT_OTHER_BUFFER },
	{}
};

static int list_events(struct opcontrol *opcontrol)
{
	optind = 0;
	if (!OPROF_REPORT)
		return cmd_list(1, (char *[]){ "list", NULL }) ? -1 : 0;
	return cmd_ophelp(1, (char *[]){ "ophelp", NULL }) ? -1 : 0;
}

static const struct action {
	int option;
	bool takes_settings;
	int (*run)(struct opcontrol *opcontrol);
} actions[] = {
	{ OPT_INIT,		false,	opcontrol_init },
	{ OPT_DEINIT,		false,	opcontrol_deinit },
	{ 's',			true,	opcontrol_start },
	{ OPT_START_DAEMON,	true,	opcontrol_start_daemon },
	{ 'd',			false,	opcontrol_dump },
	{ 't',			false,	opcontrol_stop },
	{ 'h',			false,	opcontrol_shutdown },
	{ OPT_RESET,		false,	opcontrol_reset },
	{ OPT_SAVE,		false,	opcontrol_save },
	{ OPT_STATUS,		false,	opcontrol_status },
	{ 'l',			false,	list_events },
};

struct setting {
	int option;
	char *value;
};

/* The settings are applied later, to those that are loaded from the file. */
struct request {
	const struct action *action;
	struct setting *settings;
	u32 nr_settings;
	bool is_setup;
};

static const char *long_name(int option)
{
	const struct option *entry = options;

	while (entry[1].name && entry->val != option)
		entry++;
	return entry->name;
}

static u64 number_of(const struct setting *setting)
{
	u64 value;

	if (!parse_c_number(setting->value, &value))
		die("--%s takes a number, not '%s'", long_name(setting->option), setting->value);
	return value;
}

static char *absolute_path(const char *path, bool must_exist)
{
	char *resolved = realpath(path, NULL), *here;

	if (resolved)
		return resolved;
	if (must_exist || !*path)
		die("cannot use '%s': %m", path);
	if (*path == '/')
		return xstrdup(path);
	here = getcwd(NULL, 0);
	if (!here)
		die("cannot use '%s': %m", path);
	resolved = xasprintf("%s/%s", here, path);
	free(here);
	return resolved;
}

static void set_separation(struct daemonrc *settings, char *list)
{
	enum { LIB = 1, KERNEL = 2, THREAD = 4, CPU = 8 };
	static const struct {
		const char *name;
		unsigned int bits;
	} words[] = {
		{ "none", 0 }, { "lib", LIB }, { "library", LIB }, { "kernel", LIB | KERNEL },
		{ "thread", THREAD }, { "cpu", CPU }, { "all", LIB | KERNEL | THREAD | CPU },
	};
	unsigned int bits = 0;
	char *word;

	while ((word = strsep(&list, ","))) {
		size_t i = 0;

		while (strcmp(word, words[i].name) != 0)
			if (++i == ARRAY_SIZE(words))
				die("--separate takes none, lib, kernel, thread, cpu or all, not '%s'",
				    word);
		bits |= words[i].bits;
	}
	settings->separate_lib = !!(bits & LIB);
	settings->separate_kernel = !!(bits & KERNEL);
	settings->separate_thread = !!(bits & THREAD);
	settings->separate_cpu = !!(bits & CPU);
}

/* The driver knows files by their real paths. */
static char *resolve_images(char *list)
{
	char *resolved = xstrdup(""), *name;

	if (!strcmp(list, "all"))
		return resolved;
	while ((name = strsep(&list, ","))) {
		char *path = absolute_path(name, true), *earlier = resolved;

		resolved = xasprintf("%s%s%s", earlier, *earlier ? "," : "", path);
		free(earlier);
		free(path);
	}
	return resolved;
}

static void add_event(struct daemonrc *settings, char *spec)
{
	if (settings->nr_events == DAEMONRC_EVENTS_MAX)
		die("there are too many events");
	if (settings->nr_events &&
	    (!strcmp(spec, "default") || !strcmp(settings->events[0], "default")))
		die("--event=default cannot go with other events: name it, as in cycles:100000");
	settings->events[settings->nr_events++] = spec;
}

static void apply_setting(struct daemonrc *settings, const struct setting *setting)
{
	switch (setting->option) {
	case 'e':
		add_event(settings, setting->value);
		break;
	case 'p':
		set_separation(settings, setting->value);
		break;
	case 'c':
		settings->callgraph = number_of(setting);
		if (settings->callgraph > OPROF_DEPTH_MAX)
			pr_warn("stacks will be cut at %d frames", OPROF_DEPTH_MAX);
		break;
	case 'i':
		settings->image_filter = resolve_images(setting->value);
		break;
	case OPT_VMLINUX:
		settings->vmlinux = absolute_path(setting->value, true);
		break;
	case OPT_NO_VMLINUX:
		settings->vmlinux = "none";
		break;
	case OPT_SESSION_DIR:
		settings->session_dir = absolute_path(setting->value, false);
		break;
	case OPT_BUFFER_SIZE:
		settings->buffer_size = number_of(setting);
		break;
	case OPT_BUFFER_WATERSHED:
		settings->buffer_watershed = number_of(setting);
		break;
	default:
		settings->cpu_buffer_size = number_of(setting);
	}
}

static bool sets(const struct request *request, int option)
{
	for (u32 i = 0; i < request->nr_settings; i++)
		if (request->settings[i].option == option)
			return true;
	return false;
}

static int apply_settings(struct daemonrc *settings, const struct request *request)
{
	if (sets(request, 'e'))
		settings->nr_events = 0;
	for (u32 i = 0; i < request->nr_settings; i++)
		apply_setting(settings, &request->settings[i]);

	if (!sets(request, 'e') || !strcmp(settings->events[0], "default"))
		return 0;
	return events_check((const char *const *)settings->events, settings->nr_events,
			    settings->callgraph);
}

static int store_settings(struct opcontrol *opcontrol, const struct request *request)
{
	struct daemonrc pending = opcontrol->settings;

	if (!opcontrol->daemon)
		return apply_settings(&opcontrol->settings, request) ?:
		       daemonrc_save(&opcontrol->settings, DAEMONRC);

	if ((!access(DAEMONRC_NEW, F_OK) && daemonrc_load(&pending, DAEMONRC_NEW)) ||
	    apply_settings(&pending, request) || daemonrc_save(&pending, DAEMONRC_NEW))
		return -1;
	pr_info("the daemon is running, so these settings take effect after --shutdown");
	return 0;
}

static bool take_action(struct request *request, int option)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (actions[i].option != option)
			continue;
		if (request->action && request->action != &actions[i])
			die("--%s and --%s need a call each", long_name(request->action->option),
			    long_name(option));
		request->action = &actions[i];
		return true;
	}
	return false;
}

static void take_option(struct request *request, int option, const char *word)
{
	switch (option) {
	case 'v':
		puts("opcontrol: oprof " OPROF_VERSION);
		exit(0);
	case '?':
		if (optopt != '?')
			die("there is no option %s; try --help", word);
		__attribute__((__fallthrough__));
	case OPT_HELP:
		fputs(help, stderr);
		exit(0);
	case ':':
		die("%s needs a value", word);
	case 'V':
		die("--verbose is not supported: 'oprof status' shows what the driver is doing");
	case OPT_KERNEL_RANGE:
		die("--kernel-range is not supported: leave it out, as the driver names kernel code itself");
	case OPT_XEN:
		die("%s is not supported: run 'oprof record' inside each domain", word);
	case OPT_OTHER_BUFFER:
		die("%s is not supported: the sizes are --buffer-size and --cpu-buffer-size", word);
	case OPT_SETUP:
		request->is_setup = true;
		break;
	default:
		if (optarg && strchr(optarg, '\n'))
			die("--%s cannot hold a newline", long_name(option));
		*array_push(request->settings, request->nr_settings) =
			(struct setting){ option, optarg };
	}
}

static void parse_request(struct request *request, struct opcontrol *opcontrol, int argc,
			  char **argv)
{
	int option;

	opterr = 0;
	while ((option = getopt_long(argc, argv, SHORT_OPTIONS, options, NULL)) != -1) {
		if (option == OPT_SAVE)
			opcontrol->save_name = optarg;
		/* Scripts write -e=SPEC too. */
		if (option < OPT_INIT && optarg && *optarg == '=')
			optarg++;
		if (!take_action(request, option))
			take_option(request, option, argv[optind - 1]);
	}

	if (optind < argc)
		die("there is no option %s; try --help", argv[optind]);
	if (request->is_setup && !request->nr_settings)
		die("--setup needs a setting, such as --event or --no-vmlinux");
	if (opcontrol->save_name && (!*opcontrol->save_name || strchr(opcontrol->save_name, '/')))
		die("--save takes a name without '/', not '%s'", opcontrol->save_name);

	/* Beside other actions, --session-dir says where to act, and is not remembered. */
	if (request->action && !request->action->takes_settings)
		for (u32 i = 0; i < request->nr_settings; i++)
			if (request->settings[i].option != OPT_SESSION_DIR)
				die("--%s cannot go with --%s: give settings alone, or with --start",
				    long_name(request->settings[i].option),
				    long_name(request->action->option));
}

static int carry_out(struct opcontrol *opcontrol, const struct request *request)
{
	const struct action *action = request->action;

	if (action && action->run == list_events)
		return list_events(opcontrol);
	if (geteuid())
		return pr_err("this needs root, so try sudo");

	opcontrol->daemon = daemon_find();
	if (opcontrol->daemon < 0)
		return -1;
	/* The daemon may have ended without --shutdown. */
	if (!opcontrol->daemon)
		rename(DAEMONRC_NEW, DAEMONRC);
	if (daemonrc_load(&opcontrol->settings, DAEMONRC))
		return -1;

	if (request->nr_settings && (action && !action->takes_settings ?
				     apply_settings(&opcontrol->settings, request) :
				     store_settings(opcontrol, request)))
		return -1;
	return action ? action->run(opcontrol) : 0;
}

int cmd_opcontrol(int argc, char **argv)
{
	static struct opcontrol opcontrol;
	static struct request request;

	if (argc < 2) {
		fputs(help, stderr);
		return 0;
	}
	parse_request(&request, &opcontrol, argc, argv);
	return carry_out(&opcontrol, &request) ? EXIT_FAILURE : 0;
}
