// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/mend.h"
#include "symbols/binary.h"
#include "symbols/cache.h"
#include "symbols/jit_code.h"
#include "util/alloc.h"
#include "views/advice.h"

enum cut {
	CUT_DEPTH, CUT_CHAIN, CUT_LIMIT, CUT_NO_USER_STACK, CUT_NO_CFI, CUT_NO_TABLE, CUT_ASTRAY,
	CUT_COPY, CUT_JVM, NR_CUTS
};

/* Of the driver's files, only the statistics say that it had tables. */
static bool went_by_tables(const struct profile *profile)
{
	return !strcmp(profile->system.call_graph ?: "fp", "dwarf") ||
	       profile_stat(profile, "truncated_no_rule");
}

/* For the stacks that end in code which has CFI. Those that the driver did not cut were copies. */
static enum cut cause_despite_cfi(const struct profile *profile)
{
	u64 no_table = profile_stat(profile, "truncated_no_table");
	u64 astray = profile_stat(profile, "truncated_no_rule") +
		     profile_stat(profile, "truncated_stack");

	if (!no_table && !astray)
		return CUT_COPY;
	return no_table > astray ? CUT_NO_TABLE : CUT_ASTRAY;
}

static bool lacks_cfi(struct model *model, u32 place)
{
	struct code_location code;

	if (symbolizer_locate(&model->symbolizer, place, &code))
		return !binary_can_unwind(code.binary, code.address);
	return model_image_at(model, place)->kind != OPROF_IMAGE_FILE;
}

static bool jit_code_is(struct model *model, u32 place, u32 flag)
{
	const struct jit_code *code = symbolizer_jit_code(&model->symbolizer, place);

	return code && code->body->flags & flag;
}

/* Python's frames go on past the point where the native walk has ended. */
static u32 last_native_place(const struct model *model, const struct profile_stack *stack)
{
	const u32 *places = profile_frames(&model->profile, stack);
	u32 last = stack->depth - 1;

	while (last && model_image_at(model, places[last])->kind == OPROF_IMAGE_PYTHON)
		last--;
	return places[last];
}

/* A recording says only that a stack was cut. Its length and its last frame tell why. */
static enum cut cause_of_cut(struct model *model, const struct profile_stack *stack)
{
	const struct profile_system *system = &model->profile.system;
	u32 last = last_native_place(model, stack);

	if (stack->depth >= PROFILE_DEPTH_MAX)
		return CUT_LIMIT;
	if (jit_code_is(model, last, JITDUMP_NO_CALLERS))
		return CUT_JVM;
	if (model_image_at(model, last)->kind == OPROF_IMAGE_PYTHON)
		return CUT_LIMIT;
	if (went_by_tables(&model->profile) && !model_in_kernel(model, last))
		return lacks_cfi(model, last) ? CUT_NO_CFI : cause_despite_cfi(&model->profile);
	if (stack->depth >= system->backtrace_depth)
		return system->backtrace_depth < OPROF_DEPTH_MAX ? CUT_DEPTH : CUT_LIMIT;
	if (model_in_kernel(model, last))
		return CUT_NO_USER_STACK;
	return profile_stat(&model->profile, "truncated_no_table") ? CUT_NO_TABLE : CUT_CHAIN;
}

static char *describe_lack_of_cfi(const struct profile_image *image)
{
	char *name, *text;

	if (image->kind != OPROF_IMAGE_FILE || !image->build_id_size)
		return xstrdup("they end in code without .eh_frame; give it that or frame pointers, or try --call-graph fp");
	name = cache_build_id_name(image->build_id, image->build_id_size);
	text = xasprintf("they end in code without .eh_frame, in %s; install /usr/lib/debug/%s.debug before its table is made",
			 image_short_name(image), name);
	free(name);
	return text;
}

/* @image is where most of those without CFI end. */
static char *describe_cut(const struct profile *profile, enum cut cut,
			  const struct profile_image *image)
{
	switch (cut) {
	case CUT_DEPTH:
		return xstrdup(mend_text(profile, MEND_DEPTH));
	case CUT_CHAIN:
		return xasprintf("their code keeps no frame pointers; %s",
				 mend_text(profile, MEND_DWARF));
	case CUT_LIMIT:
		if (went_by_tables(profile) || profile->system.backtrace_depth < OPROF_DEPTH_MAX)
			return xstrdup("they have more frames than can be kept");
		return xasprintf("they have over %d frames; %s", OPROF_DEPTH_MAX,
				 mend_text(profile, MEND_DWARF));
	case CUT_NO_USER_STACK:
		return xstrdup("they could not be followed out of the kernel");
	case CUT_NO_CFI:
		return describe_lack_of_cfi(image);
	case CUT_NO_TABLE:
		return xasprintf("they end in code that had no unwind table then; %s",
				 mend_text(profile, MEND_TABLES));
	case CUT_JVM:
		return xstrdup("compiled Java has callers only if it is started with -XX:+PreserveFramePointer");
	case CUT_ASTRAY:
		return xstrdup("their unwind data does not lead to a caller there");
	default:
		if (profile->system.user_stack_size >= OPROF_USER_STACK_MAX)
			return xstrdup("they are larger than any copy; with frame pointers, use --call-graph fp");
		return xstrdup("raise --stack-size");
	}
}

/* The recorder's unwinder cuts stacks too, so the driver's statistic would not do. */
void note_cut_stacks(struct notes *notes, struct model *model)
{
	const struct profile *profile = &model->profile;
	u64 by_cause[NR_CUTS] = {}, cut = 0, all = 0;
	u64 *by_image = xcalloc(profile->nr_images + 1, sizeof(*by_image));
	enum cut commonest = CUT_DEPTH;
	u32 worst = 0;
	char *text;

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		enum cut cause;
		u32 image;

		if (!stack->samples || model_is_late(model, profile_frames(profile, stack)[0]))
			continue;
		all += stack->samples;
		if (!(model_context(model, stack)->flags & OPROF_SAMPLE_TRUNCATED))
			continue;
		cause = cause_of_cut(model, stack);
		cut += stack->samples;
		by_cause[cause] += stack->samples;
		if (by_cause[cause] > by_cause[commonest])
			commonest = cause;

		image = profile->places[last_native_place(model, stack)].image;
		by_image[image] += cause == CUT_NO_CFI ? stack->samples : 0;
		if (by_image[image] > by_image[worst])
			worst = image;
	}
	free(by_image);
	if (!cut)
		return;
	text = describe_cut(profile, commonest, &profile->images[worst]);
	notes_add(notes, true, "Cut short %llu stack%s (%.2f%%): %s", cut, cut > 1 ? "s" : "",
		  percent(cut, all), text);
	free(text);
}

static const char *python_advice(const struct model *model)
{
	if (!went_by_tables(&model->profile))
		return mend_text(&model->profile, model_has_stacks(model) ? MEND_DWARF : MEND_STACKS);
	return "they take CPython 3.11 to 3.14 with its GIL, on x86-64 or arm64, and CAP_SYS_PTRACE";
}

void note_runtimes(struct notes *notes, struct model *model)
{
	const struct profile *profile = &model->profile;
	u64 all = 0, sparse = 0, in_python = 0;
	bool has_python_frames = false;

	for (u32 i = 0; i < profile->nr_images; i++)
		has_python_frames |= profile->images[i].kind == OPROF_IMAGE_PYTHON;
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		u32 leaf = profile_frames(profile, stack)[0];

		all += stack->samples;
		if (jit_code_is(model, leaf, JITDUMP_SPARSE))
			sparse += stack->samples;
		if (!strcmp(model_function(model, model_leaf(model, stack))->name,
			    "_PyEval_EvalFrameDefault"))
			in_python += stack->samples;
	}
	if (percent(sparse, all) >= NOTABLE_PERCENT)
		notes_add(notes, true, "%.2f%% is in Java that was compiled before the agent came: its lines and inlined methods are those of the next safepoint",
			  percent(sparse, all));
	if (percent(in_python, all) >= NOTABLE_PERCENT && !has_python_frames)
		notes_add(notes, false, "For the names of Python functions: %s", python_advice(model));
}

/* By image: the share that has no name, of the event where that is greatest. To be freed. */
static double *nameless_shares(const struct table *table)
{
	u32 nr_images = table->model->profile.nr_images;
	double *shares = xcalloc(nr_images + 1, sizeof(*shares));

	for (u32 column = 0; column < table->nr_columns; column++) {
		double *own = xcalloc(nr_images + 1, sizeof(*own));

		for (const struct row *row = table->rows; row < table->rows + table->nr_rows; row++) {
			const struct function *function = model_function(table->model,
									 row->values[KEY_FUNCTION]);
			u32 image = function->image;

			if (function->linkage_name || function->is_program ||
			    table->model->profile.places[function->place].offset == PROFILE_NO_OFFSET)
				continue;
			own[image] += table_share(table, row->self, column);
			shares[image] = max(shares[image], own[image]);
			if (table_share(table, row->total, column) > shares[image])
				shares[image] = table_share(table, row->total, column);
		}
		free(own);
	}
	return shares;
}

void note_symbol_advice(struct notes *notes, const struct table *table)
{
	const struct model *model = table->model;
	const struct profile_image *images = model->profile.images;
	u32 none = model->profile.nr_images, first = none, second = none, count = 0;
	double *shares = nameless_shares(table);
	char *advice;

	for (u32 i = 0; i < none; i++) {
		advice = shares[i] >= NOTABLE_PERCENT ? symbolizer_advice(&model->symbolizer, i) : NULL;
		if (!advice)
			continue;
		free(advice);
		count++;
		if (shares[i] > shares[first]) {
			second = first;
			first = i;
		} else if (shares[i] > shares[second]) {
			second = i;
		}
	}

	if (count) {
		advice = symbolizer_advice(&model->symbolizer, first);
		notes_add(notes, false, "%s: %s", image_short_name(&images[first]), advice);
		free(advice);
	}
	if (count == 2)
		notes_add(notes, false, "%s lacks names too; --image says why",
			  image_short_name(&images[second]));
	else if (count > 2)
		notes_add(notes, false, "%s and %u more lack names too; --image says why",
			  image_short_name(&images[second]), count - 2);
	free(shares);
}

void note_library_lines(struct notes *notes, const struct table *table)
{
	struct source_frame sources[SOURCE_DEPTH_MAX];
	struct model *model = table->model;
	const struct profile *profile = &model->profile;
	u64 *weights = xcalloc(profile->nr_places + 1, sizeof(*weights)), moved = 0;

	for (u32 i = 0; i < profile->nr_stacks; i++)
		if (!table_column(table, &profile->stacks[i]))
			weights[profile_frames(profile, &profile->stacks[i])[0]] += profile->stacks[i].weight;
	for (u32 place = 0; place < profile->nr_places; place++)
		if (weights[place] &&
		    own_level(&model->frames.own, sources, symbolizer_source(&model->symbolizer, place, sources), 0))
			moved += weights[place];
	if (percent(moved, table->sums[0].weight) >= NOTABLE_PERCENT)
		notes_add(notes, false, "Inlined library code has %.2f%%; --own-lines charges it to the lines that call it",
			  percent(moved, table->sums[0].weight));
	free(weights);
}
