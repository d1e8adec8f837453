// SPDX-License-Identifier: GPL-2.0
/* oprof export: a recording, for a browser or for other tools. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "export/formats.h"
#include "model/select.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "views/destination.h"

static const char help[] =
	"Usage: oprof export [OPTION]...\n"
	"Write a recording in another format.\n\n"
	"  -f, --format FORMAT    flamegraph: one HTML page, with a table and a time strip\n"
	"                         folded: a line of text for each stack\n"
	"                         pprof: for 'go tool pprof', 'go build -pgo' and\n"
	"                           profiling servers\n"
	"                         llvm-sample: for 'clang -fprofile-sample-use'\n"
	"                         firefox, speedscope: each thread over time, for the\n"
	"                           Firefox Profiler and for speedscope\n"
	"                         (default: by FILE's ending, or else flamegraph)\n"
	"  -o, --output FILE      default: standard output, or if that is a terminal,\n"
	"                         oprof.html, oprof.folded, oprof.pb.gz, oprof.afdo or\n"
	"                         oprof.FORMAT.json\n"
	MODEL_HELP
	"\n" SELECT_HELP
	"\nExamples:\n"
	"  oprof export --no-idle -o flame.html\n"
	"  oprof export --format pprof -o cpu.pb.gz && go tool pprof -top cpu.pb.gz\n"
	"  oprof export --format folded | grep malloc\n";

enum { FLAMEGRAPH, FOLDED, PPROF, FIREFOX, SPEEDSCOPE, LLVM_SAMPLE };

static const char *const format_names[] = {
	[FLAMEGRAPH] = "flamegraph", [FOLDED] = "folded", [PPROF] = "pprof",
	[FIREFOX] = "firefox", [SPEEDSCOPE] = "speedscope", [LLVM_SAMPLE] = "llvm-sample", NULL
};

static const struct format {
	void (*write)(const struct export *export, FILE *out);
	const char *file;
	const char *endings[4];
} formats[] = {
	[FLAMEGRAPH] =	{ write_flamegraph,	"oprof.html",	{ "*.html" } },
	[FOLDED] =	{ write_folded,		"oprof.folded",	{ "*.folded", "*.txt" } },
	[PPROF] =	{ write_pprof,		"oprof.pb.gz",	{ "*.gz", "*.pb", "*.pprof", "*.pgo" } },
	[FIREFOX] =	{ write_firefox,	"oprof.firefox.json", { "*.firefox.json" } },
	[SPEEDSCOPE] =	{ write_speedscope,	"oprof.speedscope.json", { "*.speedscope.json" } },
	[LLVM_SAMPLE] =	{ write_llvm_sample,	"oprof.afdo",	{ "*.afdo" } },
};

struct request {
	struct model_options inputs;
	struct selection selection;
	const struct format *format;
	const char *output;
	bool announce;
};

static const struct format *format_by_ending(const char *path)
{
	for (const struct format *format = formats; format < formats + ARRAY_SIZE(formats); format++)
		for (size_t i = 0; i < ARRAY_SIZE(format->endings) && format->endings[i]; i++)
			if (name_matches(format->endings[i], path))
				return format;
	return &formats[FLAMEGRAPH];
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void refuse_to_overwrite(const char *const *inputs, u32 nr_inputs, const char *output)
{
	for (u32 i = 0; i < nr_inputs; i++)
		if (is_same_file(inputs[i], output))
			usage_error("%s is an input, and would be overwritten", output);
}

static void parse_request(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{}
	};
	int option;

	while ((option = selection_option_next(argc, argv, options, help, &request->inputs,
					       &request->selection)) != -1) {
		if (option == 'f')
			request->format = &formats[option_choice("--format", optarg, format_names)];
		else
			request->output = optarg;
	}
	if (optind < argc)
		usage_error("export takes no operand such as '%s'; name a recording with -i",
			    argv[optind]);

	request->format = request->format ?: format_by_ending(request->output ?: "");
	request->announce = !request->output && isatty(STDOUT_FILENO);
	if (!request->output)
		request->output = request->announce ? request->format->file : "-";
	if (request->format == &formats[PPROF] && !strcmp(request->output, "-") &&
	    isatty(STDOUT_FILENO))
		usage_error("pprof's format is not text: give -o FILE, or redirect the output");
	refuse_to_overwrite(request->inputs.inputs, request->inputs.nr_inputs, request->output);
}

static int run_export(const struct request *request, struct export *export)
{
	FILE *out;

	if (!export->nr_events)
		return pr_err("the recording has no samples");
	if (selection_apply(&request->selection, export->model))
		return -1;
	if (request->format == &formats[LLVM_SAMPLE] && check_llvm_sample(export))
		return -1;

	out = destination_open(request->output);
	if (!out)
		return -1;
	request->format->write(export, out);
	export->model->kernel_is_optional = !request->inputs.paths.vmlinux &&
					    !request->selection.inlines;
	model_warn(export->model);
	if (destination_close(out, request->output))
		return -1;
	if (request->announce)
		pr_info("wrote %s", request->output);
	return 0;
}

int cmd_export(int argc, char **argv)
{
	struct request request = {};
	struct model model;
	struct export export = { .model = &model };
	int error;

	parse_request(&request, argc, argv);
	error = model_load(&model, &request.inputs);
	if (!error) {
		export.events = selection_events(&request.selection, &model, &export.nr_events);
		error = !export.events || run_export(&request, &export);
		free(export.events);
		model_free(&model);
	}
	selection_free(&request.selection);
	return !!error;
}
