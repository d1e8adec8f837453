// SPDX-License-Identifier: GPL-2.0
/* oprof annotate: one function's samples, by source line and by instruction. */
#include <string.h>

#include "annotate/disassemble.h"
#include "annotate/listing.h"
#include "commands.h"
#include "model/select.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/options.h"
#include "views/terminal.h"

#define CONTEXT_LINES	3U
#define COUNTS_WIDTH	17
#define ADDRESS_WIDTH	7

static const char help[] =
	"Usage: oprof annotate [OPTION]... [FUNCTION]\n"
	"Show a function's samples by source line and by instruction. Without FUNCTION,\n"
	"the hottest one is shown.\n\n"
	"  -s, --source           only the source\n"
	"  -a, --assembly         only the instructions\n"
	OWN_LINES_HELP
	"      --library-lines    never do so, even if the library's source is missing\n"
	"      --image NAME       only functions of this image\n"
	"  -d, --search-dirs DIRS look for sources in these folders, separated by commas\n"
	"      --objdump PROGRAM  disassemble with this\n"
	"      --no-pager         do not send a terminal's output through $PAGER\n"
	MODEL_HELP
	"\nExamples:\n"
	"  oprof annotate\n"
	"  oprof annotate -s -d ~/src/xz lzma_code\n"
	"  oprof annotate --vmlinux linux/vmlinux copy_page\n";

struct request {
	const char *function;
	const char *image;
	bool source, assembly, library_lines;
	struct own_code own;
	struct source_paths sources;
	struct objdump_options objdump;
	struct terminal terminal;
};

static const struct profile_image *image_of(const struct tally *tally,
					    const struct subject *subject)
{
	return &tally->model->profile.images[subject->function->image];
}

/* Shares are of the function's own samples. */
static void print_counts(const struct tally *tally, const struct subject *subject,
			 const struct count *counts)
{
	for (u32 i = 0; i < tally->nr_events; i++) {
		if (counts && counts[i].samples)
			printf("%6.2f%% %8llu ", 100.0 * (double)counts[i].weight /
			       (double)(subject->counts[i].weight ?: 1), counts[i].samples);
		else
			printf("%*s", COUNTS_WIDTH, "");
	}
}

static void print_heading(const struct tally *tally, int width, const char *position,
			  const char *title)
{
	putchar('\n');
	for (u32 i = 0; i < tally->nr_events; i++)
		printf("%c%6s %8s ", i ? ' ' : '#', "Share", "Samples");
	printf("%*s  ", width, position);
	fputs_escaped(title, "", stdout);
	putchar('\n');
}

static void print_title(const struct tally *tally, const struct subject *subject)
{
	fputs("# ", stdout);
	fputs_escaped(subject->function->name, "", stdout);
	fputs(" in ", stdout);
	fputs_escaped(image_of(tally, subject)->name, "", stdout);
	putchar('\n');
	for (u32 i = 0; i < tally->nr_events; i++) {
		fputs("# ", stdout);
		fputs_escaped(tally->model->profile.events[i].name, "", stdout);
		printf(": %llu samples%s, %.2f%% of the profile\n", subject->counts[i].samples,
		       tally->model->profile.samples_estimated ? " (estimated)" : "",
		       count_share(tally, subject->counts, i));
	}
}

static void print_file(const struct listing *listing, const struct subject *subject,
		       struct source_file *file)
{
	u64 context = listing_read(listing, file) ? CONTEXT_LINES : 0, next = 0;

	print_heading(listing->tally, 6, "Line", file->name);
	for (u32 i = 0; i < file->nr_sampled; i++) {
		u64 number = file->sampled[i].number;
		u64 first = number > context ? number - context : min(number, 1U);
		u64 last = max(number, min(number + context, file->nr_lines));

		if (i && context && first > next) {
			print_counts(listing->tally, subject, NULL);
			printf("%6s\n", "...");
		}
		for (next = max(next, first); next <= last; next++) {
			print_counts(listing->tally, subject, source_counts(file, next));
			printf("%6llu  ", next);
			fputs_code(source_line(file, next), true, stdout);
			putchar('\n');
		}
	}
}

/* A line whose text is missing tells nobody anything, so its caller's is taken unasked. */
static void charge_own_lines(const struct listing *listing, struct subject *subject,
			     const struct request *request)
{
	struct source_frame frames[SOURCE_DEPTH_MAX];
	u64 moved = 0;

	for (struct spot *spot = subject->spots; spot < subject->spots + subject->nr_spots; spot++) {
		unsigned int depth = symbolizer_source(&listing->tally->model->symbolizer, spot->place, frames);
		unsigned int level = own_level(&request->own, frames, depth, 0);

		if (depth && is_stray_line(&request->own, &frames[level]))
			spot->file = NULL;
		if (!level || (!request->own.is_wanted && spot->file && listing_can_read(listing, spot->file)))
			continue;
		spot->file = frames[level].file;
		spot->line = frames[level].line;
		moved += spot->counts->samples;
	}
	if (moved)
		printf("# %llu samples of inlined library code are on the lines that call it; see --library-lines\n",
		       moved);
}

static void note_lineless(const struct subject *subject)
{
	u64 samples = 0;

	for (u32 i = 0; i < subject->nr_spots; i++)
		if (!subject->spots[i].file)
			samples += subject->spots[i].counts->samples;
	if (samples)
		printf("# %llu samples are in code that has no line\n", samples);
}

static int print_source(const struct tally *tally, struct subject *subject,
			const struct request *request)
{
	struct listing listing = { .tally = tally, .paths = request->sources };
	struct source_file **files;
	int error = 0;

	if (!request->library_lines)
		charge_own_lines(&listing, subject, request);
	listing_add(&listing, subject);
	files = listing_sorted(&listing);
	if (!*files && !request->assembly)
		error = pr_err("%s has no source lines: it needs debug information",
			       subject->function->name);
	if (*files)
		note_lineless(subject);
	for (struct source_file **file = files; *file; file++)
		print_file(&listing, subject, *file);
	free(files);
	listing_free(&listing);
	return error;
}

/* Like "split.h:8 in churn, inlined at split.c:15"; to be freed. */
static char *describe_position(const struct subject *subject, u64 address)
{
	struct source_frame frames[SOURCE_DEPTH_MAX];
	unsigned int depth = subject_source(subject, address, frames);
	const struct source_frame *outermost;

	if (!depth || !frames[0].file)
		return xstrdup("");
	outermost = &frames[depth - 1];
	if (depth == 1 || !outermost->file)
		return xasprintf("%s:%u", basename(frames[0].file), frames[0].line);
	return xasprintf("%s:%u in %s, inlined at %s:%u", basename(frames[0].file), frames[0].line,
			 frames[0].function, basename(outermost->file), outermost->line);
}

static void print_assembly(const struct tally *tally, const struct subject *subject)
{
	u64 highest = subject->instructions[subject->nr_instructions - 1].label;
	int width = max(snprintf(NULL, 0, "%llx", highest), ADDRESS_WIDTH);
	char *shown = xstrdup("");

	print_heading(tally, width, "Address",
		      subject->code ? "Instruction, in the compilation with the most samples" : "Instruction");
	for (u32 i = 0; i < subject->nr_instructions; i++) {
		const struct instruction *instruction = &subject->instructions[i];
		char *position = describe_position(subject, instruction->address);

		if (*position && strcmp(position, shown) != 0) {
			print_counts(tally, subject, NULL);
			fputs("; ", stdout);
			fputs_escaped(position, "", stdout);
			putchar('\n');
		}
		free(shown);
		shown = position;

		print_counts(tally, subject, instruction->counts);
		printf("%*llx  ", width, instruction->label);
		fputs_code(instruction->text, true, stdout);
		putchar('\n');
	}
	free(shown);
}

static bool is_requested(const struct tally *tally, const struct subject *subject,
			 const struct request *request)
{
	const struct profile_image *image = image_of(tally, subject);

	if (request->image && strcmp(request->image, image->name) != 0 &&
	    strcmp(request->image, image_short_name(image)) != 0)
		return false;
	return !request->function || function_is_called(subject->function, request->function);
}

static const char *why_not_located(const struct tally *tally, const struct subject *subject)
{
	const char *problem = symbolizer_problem(&tally->model->symbolizer,
						 subject->function->image);

	if (image_of(tally, subject)->kind == OPROF_IMAGE_ANON)
		return "its code was only ever in memory, and no jitdump has it";
	if (image_of(tally, subject)->kind == OPROF_IMAGE_PYTHON)
		return "its samples have no lines";
	if (problem)
		return problem;
	if (model_in_kernel(tally->model, subject->function->place) && subject->function->linkage_name)
		return "its samples have no offsets, or it cannot be told from a namesake";
	return "its samples have no known place in a file";
}

static void refuse_request(const struct tally *tally, const struct request *request)
{
	const struct function *host = request->function && !request->image ?
				      find_inliner(tally->model, request->function) : NULL;

	if (host)
		pr_err("%s was inlined: annotate a function that has it, such as '%s'",
		       request->function, host->name);
	else
		pr_err("there are no samples in %s%s%s; 'oprof report' lists the functions",
		       request->function ?: "any function", request->image ? " of " : "",
		       request->image ?: "");
}

/* Namesakes are all taken; without a name, the hottest function whose code can be found. */
static u32 choose(struct tally *tally, const struct request *request, struct subject **chosen)
{
	u32 nr_chosen = 0, nr_requested = 0;

	for (u32 i = 0; i < tally->nr_subjects && (request->function || !nr_chosen); i++) {
		struct subject *subject = &tally->subjects[i];

		if (!is_requested(tally, subject, request))
			continue;
		if (subject_locate(tally, subject))
			chosen[nr_chosen++] = subject;
		else if (request->function || !nr_requested)
			pr_warn_limited("cannot annotate %s: %s", subject->function->name,
					why_not_located(tally, subject));
		nr_requested++;
	}
	if (!nr_requested)
		refuse_request(tally, request);
	return nr_chosen;
}

static int annotate(struct tally *tally, const struct request *request)
{
	struct subject **chosen = xcalloc(tally->nr_subjects + 1, sizeof(*chosen));
	u32 nr_chosen = choose(tally, request, chosen);
	int error = nr_chosen ? 0 : -1;

	if (request->assembly)
		error |= disassemble(tally, chosen, nr_chosen, &request->objdump);
	for (u32 i = 0; i < nr_chosen; i++) {
		if (i)
			putchar('\n');
		if (chosen[i]->binary && chosen[i]->binary->debug.problem)
			pr_warn_limited("%s: %s", image_short_name(image_of(tally, chosen[i])),
					chosen[i]->binary->debug.problem);
		print_title(tally, chosen[i]);
		if (request->source)
			error |= print_source(tally, chosen[i], request);
		if (chosen[i]->nr_instructions)
			print_assembly(tally, chosen[i]);
		else if (!request->source && !chosen[i]->end)
			error |= pr_err("%s has no machine code to show", chosen[i]->function->name);
	}
	free(chosen);
	return error;
}

static void parse_request(int argc, char **argv, struct request *request,
			  struct model_options *common)
{
	enum { IMAGE = 0x100, OBJDUMP, LIBRARY_LINES };
	static const struct option options[] = {
		{ "source",	 no_argument,	    NULL, 's' },
		{ "assembly",	 no_argument,	    NULL, 'a' },
		{ "search-dirs", required_argument, NULL, 'd' },
		{ "image",	 required_argument, NULL, IMAGE },
		{ "objdump",	 required_argument, NULL, OBJDUMP },
		{ "library-lines", no_argument,	    NULL, LIBRARY_LINES },
		OWN_LINES_OPTION,
		{ "no-pager",	 no_argument,	    NULL, TERMINAL_NO_PAGER },
		{}
	};
	int option;

	while ((option = model_option_next(argc, argv, options, help, common)) != -1) {
		if (option == 's')
			request->source = true;
		else if (option == 'a')
			request->assembly = true;
		else if (option == 'd')
			request->sources.search = optarg;
		else if (option == OWN_LINES)
			request->own = (struct own_code){ true, optarg };
		else if (option == LIBRARY_LINES)
			request->library_lines = true;
		else if (option == IMAGE)
			request->image = optarg;
		else if (option == OBJDUMP)
			request->objdump.program = optarg;
		else
			terminal_option(&request->terminal, option);
	}
	if (argc - optind > 1)
		usage_error("annotate takes one function; quote a name that has spaces");
	if (request->own.is_wanted && request->library_lines)
		usage_error("--own-lines and --library-lines are opposites: give one of them");
	request->function = argv[optind];
	request->sources.sysroot = common->paths.sysroot;
	if (!request->source && !request->assembly)
		request->source = request->assembly = true;
}

int cmd_annotate(int argc, char **argv)
{
	struct model_options common = {};
	struct request request = {};
	struct model model;
	struct tally tally;
	int error;

	parse_request(argc, argv, &request, &common);
	if (model_load(&model, &common))
		return 1;
	terminal_open(&request.terminal);
	tally_init(&tally, &model);
	error = annotate(&tally, &request);
	tally_free(&tally);
	model_free(&model);
	return !!error;
}
