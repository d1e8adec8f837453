// SPDX-License-Identifier: GPL-2.0
/* opannotate: OProfile's front end to annotated source and assembly. */
#include <fnmatch.h>
#include <string.h>

#include "annotate/disassemble.h"
#include "annotate/legacy_layout.h"
#include "commands.h"
#include "legacy/heading.h"
#include "legacy/session.h"
#include "legacy/spec.h"
#include "symbols/cache.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"

static const char help[] =
	"Usage: opannotate -s|-a [OPTION]... [SPECIFICATION]...\n"
	"Show source or assembly with its samples, as OProfile did.\n\n"
	"  -s, --source                the source; with -a, mixed into the assembly\n"
	"  -a, --assembly              the instructions\n"
	"  -o, --output-dir DIR        write a file for each source; not with -a\n"
	"  -d, --search-dirs DIRS      look for sources in these folders\n"
	"  -b, --base-dirs DIRS        with -d; any prefix is taken off in any case\n"
	"      --include-file LIST     only these source files\n"
	"      --exclude-file LIST     not these source files\n"
	"      --objdump-params TEXT   more arguments for objdump\n"
	LEGACY_HELP
	"\nExample:\n"
	"  opannotate -s -t 1 ./app\n";

struct opannotate {
	struct legacy_options options;
	bool source, assembly;
	const char *output_dir;
	const char *include_files, *exclude_files;
	struct objdump_options objdump;
	char **command_line;

	struct model model;
	struct tally tally;
	struct legacy_layout layout;
};

static bool matches_file(const char *pattern, const void *file)
{
	return !fnmatch(pattern, file, 0) || !fnmatch(pattern, basename(file), 0);
}

static bool is_file_wanted(const struct opannotate *run, const char *file)
{
	return (!run->include_files || list_any(run->include_files, matches_file, file)) &&
	       !list_any(run->exclude_files, matches_file, file);
}

static bool reaches_threshold(const struct opannotate *run, const struct count *counts)
{
	for (u32 i = 0; i < run->tally.nr_events; i++)
		if (count_share(&run->tally, counts, i) >= run->options.threshold)
			return true;
	return false;
}

/* The threshold is for functions in assembly, and for whole files in source. */
static void choose_subjects(struct opannotate *run)
{
	struct legacy_layout *layout = &run->layout;

	for (u32 i = 0; i < run->tally.nr_subjects; i++) {
		struct subject *subject = &run->tally.subjects[i];

		if (!legacy_symbol_wanted(&run->options, subject->function) ||
		    (run->assembly && !reaches_threshold(run, subject->counts)) ||
		    !subject_locate(&run->tally, subject) ||
		    (run->assembly && !is_file_wanted(run, subject->file ?: "")))
			continue;
		*array_push(layout->subjects, layout->nr_subjects) = subject;
		listing_add(&layout->listing, subject);
	}
}

static void print_opening(const struct opannotate *run, FILE *out)
{
	fputs("/*\n * Command line:", out);
	for (char **word = run->command_line; *word; word++) {
		fputc(' ', out);
		fputs_escaped(*word, "", out);
	}
	fputs("\n *\n", out);
	legacy_print_heading(&run->model.profile, run->layout.events, run->layout.nr_events, " * ",
			     out);
	fputs(" */\n", out);
}

static int print_assembly(struct opannotate *run)
{
	struct legacy_layout *layout = &run->layout;
	int error = disassemble(&run->tally, layout->subjects, layout->nr_subjects, &run->objdump);

	print_opening(run, stdout);
	for (u32 i = 0; i < layout->nr_subjects; i++)
		if (layout->subjects[i]->nr_instructions)
			legacy_print_assembly(layout, layout->subjects[i], run->source, stdout);
	return error;
}

/* Below the directory goes the source's real path, which has no ".." to lead back out. */
static int write_source(const struct opannotate *run, const struct source_file *file)
{
	char *path = xasprintf("%s%s", run->output_dir, file->path);
	char *existing = realpath(path, NULL);
	FILE *out = NULL;
	int error = 0;

	if (existing && !strcmp(existing, file->path))
		error = pr_err("%s is the source itself: choose another --output-dir", path);
	else if (!make_parents(path, 0777))
		out = fopen(path, "we");
	if (out) {
		legacy_print_source(&run->layout, file, out);
		legacy_print_total(&run->layout, file, out);
		print_opening(run, out);
	}
	if (!error && (!out || ferror(out) | fclose(out)))
		error = pr_err("cannot write %s: %m", path);
	free(existing);
	free(path);
	return error;
}

static int print_sources(struct opannotate *run)
{
	struct source_file **files = listing_sorted(&run->layout.listing);
	u32 nr_shown = 0;
	int error = 0;

	for (struct source_file **file = files; *file; file++) {
		if (!is_file_wanted(run, (*file)->name) || !reaches_threshold(run, (*file)->counts) ||
		    !listing_read(&run->layout.listing, *file))
			continue;
		if (run->output_dir) {
			error |= write_source(run, *file);
		} else {
			if (!nr_shown)
				print_opening(run, stdout);
			legacy_print_total(&run->layout, *file, stdout);
			legacy_print_source(&run->layout, *file, stdout);
		}
		nr_shown++;
	}
	if (!*files)
		error = pr_err("the selected functions have no debug information; try --assembly");
	else if (!nr_shown)
		error = pr_err("none of the selected source files can be shown");
	free(files);
	return error;
}

static void parse_options(struct opannotate *run, int argc, char **argv)
{
	enum { INCLUDE_FILE = 0x100, EXCLUDE_FILE, OBJDUMP_PARAMS };
	static const struct option options[] = {
		{ "source",		no_argument,	   NULL, 's' },
		{ "assembly",		no_argument,	   NULL, 'a' },
		{ "output-dir",		required_argument, NULL, 'o' },
		{ "search-dirs",	required_argument, NULL, 'd' },
		{ "base-dirs",		required_argument, NULL, 'b' },
		{ "demangle",		required_argument, NULL, 'D' },
		{ "exclude-dependent",	no_argument,	   NULL, 'x' },
		{ "include-file",	required_argument, NULL, INCLUDE_FILE },
		{ "exclude-file",	required_argument, NULL, EXCLUDE_FILE },
		{ "objdump-params",	required_argument, NULL, OBJDUMP_PARAMS },
		{}
	};
	struct source_paths *paths = &run->layout.listing.paths;
	bool has_base = false;
	int option;

	while ((option = legacy_option_next(argc, argv, options, help, &run->options)) != -1) {
		if (option == 's')
			run->source = true;
		else if (option == 'a')
			run->assembly = true;
		else if (option == 'o')
			run->output_dir = optarg;
		else if (option == 'd')
			paths->search = optarg;
		else if (option == 'b')
			has_base = true;
		else if (option == 'x')
			run->options.exclude_dependent = true;
		else if (option == INCLUDE_FILE)
			run->include_files = optarg;
		else if (option == EXCLUDE_FILE)
			run->exclude_files = optarg;
		else if (option == OBJDUMP_PARAMS)
			run->objdump.arguments = optarg;
		else if (option == 'D' && strcmp(optarg, "normal") != 0)
			die("--demangle=%s is not supported: names are always demangled in full",
			    optarg);
	}
	paths->sysroot = run->options.paths.sysroot;

	if (!run->source && !run->assembly)
		die("give --source, --assembly or both");
	if (run->output_dir && run->assembly)
		die("--output-dir is for --source alone; redirect the output instead");
	if (has_base && !paths->search)
		die("--base-dirs needs --search-dirs");
	if (run->objdump.arguments && !run->assembly)
		die("--objdump-params needs --assembly");
}

int cmd_opannotate(int argc, char **argv)
{
	struct opannotate run = { .command_line = argv };
	int error;

	parse_options(&run, argc, argv);
	if (legacy_load(&run.model, &run.options, argv + optind, argc - optind))
		return 1;
	tally_init(&run.tally, &run.model);
	run.layout.listing.tally = &run.tally;
	run.layout.events = legacy_events(&run.model, &run.layout.nr_events);

	choose_subjects(&run);
	model_warn(&run.model);
	if (!run.layout.nr_subjects)
		error = pr_err("no selected function has both samples and code that can be found");
	else
		error = run.assembly ? print_assembly(&run) : print_sources(&run);

	listing_free(&run.layout.listing);
	free(run.layout.subjects);
	free(run.layout.events);
	tally_free(&run.tally);
	model_free(&run.model);
	return !!error;
}
