// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "annotate/disassemble.h"
#include "annotate/tally.h"
#include "symbols/jit_code.h"
#include "util/alloc.h"

/* How much code to show after a sample whose function has no known extent. */
#define UNKNOWN_EXTENT 32

struct count *counts_new(const struct tally *tally)
{
	return xcalloc(tally->nr_events + 1, sizeof(struct count));
}

void counts_add(const struct tally *tally, struct count *sum, const struct count *part)
{
	for (u32 i = 0; i < tally->nr_events; i++) {
		sum[i].samples += part[i].samples;
		sum[i].weight += part[i].weight;
	}
}

double count_share(const struct tally *tally, const struct count *counts, u32 event)
{
	u64 total = tally->totals[event].weight;

	return total ? 100.0 * (double)counts[event].weight / (double)total : 0;
}

/* Returns a row for each place, or NULL where there are no samples. */
static struct count **count_places(struct tally *tally, u64 *busy_weights)
{
	const struct profile *profile = &tally->model->profile;
	struct count **rows = xcalloc(profile->nr_places + 1, sizeof(*rows));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		const struct profile_context *context = &profile->contexts[stack->context];
		u32 place = profile_frames(profile, stack)[0];

		if (!stack->samples)
			continue;
		rows[place] = rows[place] ?: counts_new(tally);
		rows[place][context->event].samples += stack->samples;
		rows[place][context->event].weight += stack->weight;
		if (!context->event && !(context->flags & OPROF_SAMPLE_IDLE) &&
		    !model_is_late(tally->model, place))
			busy_weights[tally->model->place_functions[place]] += stack->weight;
	}
	return rows;
}

struct ranking {
	const struct function *functions;
	const u64 *weights;
};

static int hottest_first(const void *left, const void *right, void *data)
{
	const struct subject *a = left, *b = right;
	const struct ranking *ranking = data;
	u64 weight_a = ranking->weights[a->function - ranking->functions];
	u64 weight_b = ranking->weights[b->function - ranking->functions];

	if (weight_a != weight_b)
		return weight_a > weight_b ? -1 : 1;
	return strcmp(a->function->name, b->function->name);
}

void tally_init(struct tally *tally, struct model *model)
{
	u32 nr_functions = model->symbolizer.nr_functions;
	u64 *busy_weights = xcalloc(nr_functions + 1, sizeof(*busy_weights));
	struct ranking ranking = { model->symbolizer.functions, busy_weights };
	struct count **rows;

	*tally = (struct tally){ .model = model, .nr_events = model->profile.nr_events };
	tally->totals = counts_new(tally);
	tally->subjects = xcalloc(nr_functions + 1, sizeof(*tally->subjects));
	rows = count_places(tally, busy_weights);

	for (u32 place = 0; place < model->profile.nr_places; place++) {
		struct subject *subject = &tally->subjects[model->place_functions[place]];

		if (!rows[place])
			continue;
		subject->function = &ranking.functions[model->place_functions[place]];
		subject->counts = subject->counts ?: counts_new(tally);
		*array_push(subject->spots, subject->nr_spots) =
			(struct spot){ .place = place, .counts = rows[place] };
		counts_add(tally, subject->counts, rows[place]);
		counts_add(tally, tally->totals, rows[place]);
	}
	for (u32 i = 0; i < nr_functions; i++)
		if (tally->subjects[i].function)
			tally->subjects[tally->nr_subjects++] = tally->subjects[i];
	qsort_r(tally->subjects, tally->nr_subjects, sizeof(*tally->subjects), hottest_first,
		&ranking);
	free(busy_weights);
	free(rows);
}

void tally_free(struct tally *tally)
{
	for (u32 i = 0; i < tally->nr_subjects; i++) {
		struct subject *subject = &tally->subjects[i];

		for (u32 j = 0; j < subject->nr_spots; j++)
			free(subject->spots[j].counts);
		instructions_free(subject);
		free(subject->spots);
		free(subject->counts);
	}
	free(tally->subjects);
	free(tally->totals);
}

static int lowest_first(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* With the spots in order, those of one copy are together. */
static void choose_jit_code(struct symbolizer *symbolizer, struct subject *subject)
{
	const struct jit_code *last = NULL;
	u64 most = 0, samples = 0;

	for (const struct spot *spot = subject->spots; spot < subject->spots + subject->nr_spots; spot++) {
		const struct jit_code *code = symbolizer_jit_code(symbolizer, spot->place);

		samples = (code == last ? samples : 0) + spot->counts->samples;
		last = code;
		if (code && code->body->bytes && (!subject->code || samples > most)) {
			subject->code = code;
			most = samples;
		}
	}
	if (subject->code) {
		subject->start = subject->code->start;
		subject->end = subject->code->end;
	}
}

static bool locate_in_runtime(struct model *model, struct subject *subject)
{
	struct spot *spot, *end = subject->spots + subject->nr_spots;
	struct source_frame frames[SOURCE_DEPTH_MAX];
	bool has_lines = false;

	for (spot = subject->spots; spot < end; spot++) {
		spot->address = model->profile.places[spot->place].offset;
		if (symbolizer_source(&model->symbolizer, spot->place, frames)) {
			spot->file = frames[0].file;
			spot->line = frames[0].line;
			has_lines = true;
		}
	}
	qsort(subject->spots, subject->nr_spots, sizeof(*subject->spots), lowest_first);
	choose_jit_code(&model->symbolizer, subject);
	for (spot = subject->spots; spot < end; spot++)
		spot->is_elsewhere = symbolizer_jit_code(&model->symbolizer, spot->place) != subject->code;
	return has_lines || subject->code;
}

static bool locate_in_file(const struct tally *tally, struct subject *subject)
{
	struct source_frame frames[SOURCE_DEPTH_MAX];
	struct code_location location;
	u32 kept = 0;

	for (u32 i = 0; i < subject->nr_spots; i++) {
		struct spot spot = subject->spots[i];

		if (!symbolizer_locate(&tally->model->symbolizer, spot.place, &location)) {
			free(spot.counts);
			continue;
		}
		spot.address = location.address;
		if (source_at(location.binary, spot.address, frames)) {
			spot.file = frames[0].file;
			spot.line = frames[0].line;
		}
		subject->spots[kept++] = spot;
		subject->binary = location.binary;
		subject->start = location.function_end ? location.function_start : spot.address;
		subject->end = location.function_end ?: spot.address + UNKNOWN_EXTENT;
	}
	subject->nr_spots = kept;
	if (kept) {
		struct source_frame definition = source_definition(subject->binary, subject->start);

		subject->file = definition.file;
		subject->line = definition.line;
	}
	qsort(subject->spots, kept, sizeof(*subject->spots), lowest_first);
	return kept;
}

bool subject_locate(const struct tally *tally, struct subject *subject)
{
	if (subject->function->is_jit || subject->function->is_program)
		return locate_in_runtime(tally->model, subject);
	return locate_in_file(tally, subject);
}

unsigned int subject_source(const struct subject *subject, u64 address,
			    struct source_frame frames[SOURCE_DEPTH_MAX])
{
	if (subject->code)
		return jit_code_source(subject->code, address, frames);
	return source_at(subject->binary, address, frames);
}
