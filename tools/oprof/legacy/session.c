// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "legacy/names.h"
#include "legacy/session.h"
#include "legacy/spec.h"
#include "model/select.h"
#include "recording/chunk.h"
#include "util/alloc.h"
#include "util/error.h"

#define OPTIONS_MAX 64

enum { OPT_SESSION_DIR = 0x7000, OPT_HELP };

static const struct option common_options[] = {
	{ "session-dir",	required_argument,	NULL, OPT_SESSION_DIR },
	{ "image-path",		required_argument,	NULL, 'p' },
	{ "root",		required_argument,	NULL, 'R' },
	{ "threshold",		required_argument,	NULL, 't' },
	{ "include-symbols",	required_argument,	NULL, 'i' },
	{ "exclude-symbols",	required_argument,	NULL, 'e' },
	{ "help",		no_argument,		NULL, OPT_HELP },
	{ "usage",		no_argument,		NULL, OPT_HELP },
	{ "version",		no_argument,		NULL, 'v' },
	{ "verbose",		optional_argument,	NULL, 'V' },
};

static int next_option(int argc, char **argv, const struct option *own)
{
	char letters[3 * OPTIONS_MAX + 2] = ":", *end = letters + 1;
	struct option all[OPTIONS_MAX + 1] = {};
	size_t count = ARRAY_SIZE(common_options);

	memcpy(all, common_options, sizeof(common_options));
	while (own->name && count < OPTIONS_MAX)
		all[count++] = *own++;
	for (size_t i = 0; i < count; i++) {
		if (all[i].val > 'z')
			continue;
		*end++ = (char)all[i].val;
		end = mempcpy(end, "::", all[i].has_arg);
	}
	opterr = 0;
	return getopt_long(argc, argv, letters, all, NULL);
}

static double parse_threshold(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(value >= 0 && value <= 100))
		die("--threshold takes a percentage from 0 to 100, not '%s'", text);
	return value;
}

/* Giving a list twice lengthens it. */
static const char *extend_list(const char *list, const char *more)
{
	return list ? xasprintf("%s,%s", list, more) : more;
}

int legacy_option_next(int argc, char **argv, const struct option *own, const char *help,
		       struct legacy_options *common)
{
	for (;;) {
		int option = next_option(argc, argv, own);

		switch (option) {
		case OPT_SESSION_DIR:
			common->session_dir = optarg;
			break;
		case 'p':
			common->paths.image_path = extend_list(common->paths.image_path, optarg);
			break;
		case 'R':
			common->paths.sysroot = optarg;
			break;
		case 't':
			common->threshold = parse_threshold(optarg);
			break;
		case 'i':
			common->include_symbols = extend_list(common->include_symbols, optarg);
			break;
		case 'e':
			common->exclude_symbols = extend_list(common->exclude_symbols, optarg);
			break;
		case 'v':
			printf("%s: oprof " OPROF_VERSION "\n", program_invocation_short_name);
			exit(0);
		case 'V':
			die("--verbose is not supported: 'oprof report' says where names come from");
		case ':':
			die("%s needs a value", argv[optind - 1]);
		case '?':
			if (optopt != '?')
				die("there is no option %s; try --help", argv[optind - 1]);
			__attribute__((__fallthrough__));
		case OPT_HELP:
			fputs(help, stdout);
			exit(0);
		default:
			return option;
		}
	}
}

static bool function_in_list(const char *pattern, const void *function)
{
	return function_matches(pattern, function);
}

bool legacy_symbol_wanted(const struct legacy_options *options, const struct function *function)
{
	if (options->include_symbols &&
	    !list_any(options->include_symbols, function_in_list, function))
		return false;
	return !list_any(options->exclude_symbols, function_in_list, function);
}

static bool is_recording(const char *directory)
{
	char *file = xasprintf("%s/" RECORDING_FILE, directory);
	struct stat status;
	bool found = !stat(file, &status) && S_ISREG(status.st_mode);

	free(file);
	return found;
}

static int load_session(struct profile *profile, const char *directory, const char *name)
{
	char *path = *name == '/' ? xstrdup(name) : xasprintf("%s/samples/%s", directory, name);
	int err;

	if (access(path, F_OK) && errno == ENOENT)
		err = pr_err("there are no samples in %s: try operf, 'opcontrol --dump' or --session-dir",
			     path);
	else
		err = profile_load(profile, path);
	free(path);
	return err;
}

static int load_sessions(struct profile *profile, const struct legacy_options *options,
			 const struct spec *spec)
{
	const char *directory = spec->lists[SPEC_ARCHIVE] ?: options->session_dir;
	char *names, *rest, *name;
	int err = 0;

	if (!directory)
		directory = access("oprofile_data", F_OK) ? "/var/lib/oprofile" : "oprofile_data";
	if (!spec->lists[SPEC_SESSION] && is_recording(directory))
		return profile_load(profile, directory);

	names = xstrdup(spec->lists[SPEC_SESSION] ?: "current");
	for (rest = names; !err && (name = strsep(&rest, ","));)
		if (!list_has_name(spec->lists[SPEC_SESSION_EXCLUDE], name))
			err = load_session(profile, directory, name);
	free(names);
	return err;
}

/* A context keeps its command only where that stands for an application; see names.h. */
static void charge_to_application(struct profile *profile, struct profile_stack *stack, bool merged)
{
	const struct profile_place *place = &profile->places[profile_frames(profile, stack)[0]];
	enum oprof_image_kind kind = profile->images[place->image].kind;
	struct profile_context context = profile->contexts[stack->context];
	bool in_kernel = kind == OPROF_IMAGE_KERNEL || kind == OPROF_IMAGE_MODULE;

	if (!merged && !(context.flags & OPROF_SAMPLE_IDLE) &&
	    strstr(profile->system.separation ?: "", in_kernel ? "kernel" : "library"))
		return;
	context.comm[0] = '\0';
	stack->context = profile_add_context(profile, &context);
}

static int select_stacks(struct profile *profile, const struct legacy_options *options,
			 const struct spec *spec)
{
	struct spec_cache cache;
	bool any = false;

	for (u32 i = 0; i < profile->nr_stacks; i++)
		charge_to_application(profile, &profile->stacks[i], options->merge_applications);

	spec_cache_init(&cache, spec, profile);
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		struct profile_stack *stack = &profile->stacks[i];

		if (!spec_selects(&cache, stack, options->exclude_dependent))
			stack->samples = 0;
		stack->weight = stack->samples;
		any |= !!stack->samples;
	}
	spec_cache_free(&cache);
	return any ? 0 : pr_err("no samples match%s", profile->nr_stacks ?
				" the profile specification" : ": the session is empty");
}

int legacy_load(struct model *model, const struct legacy_options *options, char **specs,
		int nr_specs)
{
	struct profile *profile = &model->profile;
	struct spec spec;
	int err;

	spec_parse(&spec, specs, nr_specs);
	model_init(model, &(struct model_options){ .paths = options->paths });
	err = load_sessions(profile, options, &spec) ?: select_stacks(profile, options, &spec);
	if (err) {
		model_free(model);
	} else {
		model->symbolizer.paths.vmlinux = spec.vmlinux ?: profile->system.vmlinux;
		model_resolve(model);
		if (profile->samples_estimated)
			pr_warn("sample counts are estimated from the weights in 'stacks'");
	}
	spec_free(&spec);
	return err;
}

u32 *legacy_events(const struct model *model, u32 *count)
{
	const struct profile *profile = &model->profile;
	u32 *events = xcalloc(profile->nr_events, sizeof(*events));

	for (u32 i = 0; i < profile->nr_stacks; i++)
		if (profile->stacks[i].samples)
			events[model_context(model, &profile->stacks[i])->event] = true;
	*count = 0;
	for (u32 i = 0; i < profile->nr_events; i++)
		if (events[i])
			events[(*count)++] = i;
	return events;
}
