// SPDX-License-Identifier: GPL-2.0
/* opgprof: one image's samples as a gmon.out, in that image's word size and byte order. */
#include <gelf.h>

#include "commands.h"
#include "legacy/session.h"
#include "model/calls.h"
#include "symbols/binary.h"
#include "util/alloc.h"
#include "util/error.h"
#include "views/destination.h"

#define GMON_VERSION	1
#define GMON_HISTOGRAM	0
#define GMON_ARC	1
#define BIN_BYTES	2
#define BINS_MAX	(1 << 28)

static const char help[] =
	"Usage: opgprof [OPTION]... IMAGE [SPECIFICATION]...\n"
	"\n"
	"Write the samples of one program or library for gprof.\n"
	"\n"
	"  -o, --output-filename FILE  default: gmon.out\n"
	LEGACY_HELP
	"\n"
	"Example:\n"
	"  opgprof ./a.out && gprof ./a.out gmon.out\n";

struct gmon {
	struct legacy_options options;
	struct model model;
	struct table table;
	u64 *addresses;		/* by row; 0 for one that is left out */
	u64 low, high;
	FILE *out;
	unsigned int word_size;
	bool big_endian;
};

static void put_integer(const struct gmon *gmon, u64 value, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		fputc((u8)(value >> 8 * (gmon->big_endian ? size - 1 - i : i)), gmon->out);
}

/* A bin holds 16 bits, but gprof adds histograms up. Returns whether another is needed. */
static bool put_histogram(const struct gmon *gmon, u64 *bins, u32 nr_bins)
{
	static const char unit[15] = "samples";
	bool more = false;

	fputc(GMON_HISTOGRAM, gmon->out);
	put_integer(gmon, gmon->low, gmon->word_size);
	put_integer(gmon, gmon->high, gmon->word_size);
	put_integer(gmon, nr_bins, 4);
	put_integer(gmon, 1, 4);
	fwrite(unit, sizeof(unit), 1, gmon->out);
	fputc('1', gmon->out);
	for (u32 i = 0; i < nr_bins; i++) {
		u64 part = min_t(u64, bins[i], UINT16_MAX);

		put_integer(gmon, part, 2);
		bins[i] -= part;
		more |= !!bins[i];
	}
	return more;
}

static void put_histograms(const struct gmon *gmon)
{
	u32 nr_bins = (gmon->high - gmon->low) / BIN_BYTES;
	u64 *bins = xcalloc(nr_bins, sizeof(*bins));

	for (u32 i = 0; i < gmon->table.nr_rows; i++) {
		u64 samples = gmon->table.rows[i].self->samples;

		if (gmon->addresses[i] && samples)
			bins[(gmon->addresses[i] - gmon->low) / BIN_BYTES] +=
				min_t(u64, samples, INT32_MAX);
	}
	while (put_histogram(gmon, bins, nr_bins))
		;
	free(bins);
}

static void put_arcs(struct gmon *gmon)
{
	struct calls calls;

	calls_init(&calls, &gmon->table);
	for (u32 i = 0; i < calls.nr_calls; i++) {
		const struct call *call = &calls.calls[i];
		u64 from = gmon->addresses[call->rows[CALLER]];
		u64 to = gmon->addresses[call->rows[CALLEE]];

		if (!from || !to)
			continue;
		fputc(GMON_ARC, gmon->out);
		put_integer(gmon, from, gmon->word_size);
		put_integer(gmon, to, gmon->word_size);
		put_integer(gmon, min_t(u64, call->amounts->samples, UINT32_MAX), 4);
	}
	calls_free(&calls);
}

static int choose_image(struct gmon *gmon, u32 *image)
{
	const struct profile *profile = &gmon->model.profile;
	const struct image_files *files;
	const char *identity;

	*image = profile->nr_images;
	for (u32 i = 0; i < gmon->table.nr_rows; i++) {
		const struct row *row = &gmon->table.rows[i];
		u32 other = row->values[KEY_IMAGE];

		if (!row->self->samples || other == *image)
			continue;
		if (*image < profile->nr_images)
			return pr_err("both %s and %s match, but gprof takes one build of one image",
				      profile->images[*image].name, profile->images[other].name);
		*image = other;
	}

	files = symbolizer_files(&gmon->model.symbolizer, *image);
	identity = files->count == 1 ? elf_getident(files->binaries[0]->elf, NULL) : NULL;
	if (!identity)
		return pr_err("%s: %s", profile->images[*image].name,
			      symbolizer_problem(&gmon->model.symbolizer, *image) ?:
			      "its file is needed: see --image-path");
	gmon->word_size = identity[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	gmon->big_endian = identity[EI_DATA] == ELFDATA2MSB;
	return 0;
}

static int find_addresses(struct gmon *gmon, u32 image)
{
	struct model *model = &gmon->model;
	u64 *totals = xcalloc(model_nr_functions(model), sizeof(*totals));
	const struct table *table = &gmon->table;

	for (u32 i = 0; i < table->nr_rows; i++)
		totals[table->rows[i].values[KEY_FUNCTION]] += table->rows[i].self->samples;

	gmon->addresses = xcalloc(table->nr_rows, sizeof(*gmon->addresses));
	gmon->low = ~0ULL;
	for (u32 i = 0; i < table->nr_rows; i++) {
		const u32 *values = table->rows[i].values;
		u32 function = values[KEY_FUNCTION];
		struct code_location code;

		if (values[KEY_IMAGE] != image ||
		    percent(totals[function], table->sums->samples) < gmon->options.threshold ||
		    !legacy_symbol_wanted(&gmon->options, model_function(model, function)) ||
		    !symbolizer_locate(&model->symbolizer, values[KEY_PLACE], &code))
			continue;
		gmon->addresses[i] = code.address;
		gmon->low = min(gmon->low, code.address - code.address % BIN_BYTES);
		gmon->high = max(gmon->high, code.address - code.address % BIN_BYTES + BIN_BYTES);
	}
	free(totals);

	if (gmon->low >= gmon->high)
		return pr_err("no function passes the threshold and the symbol filters");
	if ((gmon->high - gmon->low) / BIN_BYTES > BINS_MAX)
		return pr_err("the samples are spread over more than 512 MiB: choose some with -i");
	return 0;
}

static int write_gmon(struct gmon *gmon, const char *path)
{
	u32 nr_events, *events = legacy_events(&gmon->model, &nr_events), image;

	gmon->table = (struct table){
		.model = &gmon->model,
		.keys = KEY_BIT(KEY_IMAGE) | KEY_BIT(KEY_FUNCTION) | KEY_BIT(KEY_PLACE),
		.totals = true,
	};
	table_use_events(&gmon->table, events, nr_events);
	free(events);
	if (nr_events > 1)
		return pr_err("there are %u events, but gprof takes one: add event:NAME", nr_events);
	table_fill(&gmon->table);
	if (choose_image(gmon, &image) || find_addresses(gmon, image))
		return -1;

	gmon->out = destination_open(path);
	if (!gmon->out)
		return -1;
	fputs("gmon", gmon->out);
	put_integer(gmon, GMON_VERSION, 4);
	for (int spare = 0; spare < 3; spare++)
		put_integer(gmon, 0, 4);
	put_histograms(gmon);
	put_arcs(gmon);
	return destination_close(gmon->out, path);
}

int cmd_opgprof(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output-filename", required_argument, NULL, 'o' },
		{}
	};
	/* An image's samples count whichever application they were charged to. */
	struct gmon gmon = { .options.merge_applications = true };
	const char *path = "gmon.out";
	int err;

	while (legacy_option_next(argc, argv, options, help, &gmon.options) != -1)
		path = optarg;
	if (optind == argc)
		die("name the program or library to write gmon.out for");

	if (legacy_load(&gmon.model, &gmon.options, argv + optind, argc - optind))
		return EXIT_FAILURE;
	err = write_gmon(&gmon, path);
	free(gmon.addresses);
	table_free(&gmon.table);
	model_free(&gmon.model);
	return err ? EXIT_FAILURE : 0;
}
