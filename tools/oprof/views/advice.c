// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/mend.h"
#include "symbols/binary.h"
#include "util/alloc.h"
#include "views/advice.h"

enum cut { CUT_DEPTH, CUT_CHAIN, CUT_LIMIT, CUT_NO_USER_STACK, CUT_NO_CFI, CUT_COPY, NR_CUTS };

static bool lacks_cfi(struct model *model, u32 place)
{
	struct code_location code;

	if (symbolizer_locate(&model->symbolizer, place, &code))
		return !binary_can_unwind(code.binary, code.address);
	return model_image_at(model, place)->kind != OPROF_IMAGE_FILE;
}

/* A recording says only that a stack was cut. Its length and its last frame tell why. */
static enum cut cause_of_cut(struct model *model, const struct profile_stack *stack)
{
	const struct profile_system *system = &model->profile.system;
	u32 last = profile_frames(&model->profile, stack)[stack->depth - 1];
	bool by_dwarf = !strcmp(system->call_graph ?: "fp", "dwarf");

	if (by_dwarf && !model_in_kernel(model, last)) {
		if (stack->depth >= PROFILE_DEPTH_MAX)
			return CUT_LIMIT;
		return lacks_cfi(model, last) ? CUT_NO_CFI : CUT_COPY;
	}
	if (stack->depth >= system->backtrace_depth)
		return system->backtrace_depth < OPROF_DEPTH_MAX ? CUT_DEPTH : CUT_LIMIT;
	return model_in_kernel(model, last) ? CUT_NO_USER_STACK : CUT_CHAIN;
}

static char *describe_cut(const struct profile *profile, enum cut cut)
{
	switch (cut) {
	case CUT_DEPTH:
		return xstrdup(mend_text(profile, MEND_DEPTH));
	case CUT_CHAIN:
		return xasprintf("their code keeps no frame pointers; %s",
				 mend_text(profile, MEND_DWARF));
	case CUT_LIMIT:
		if (!strcmp(profile->system.call_graph ?: "fp", "dwarf"))
			return xstrdup("they have more frames than can be kept");
		return xasprintf("they have over %d frames; %s", OPROF_DEPTH_MAX,
				 mend_text(profile, MEND_DWARF));
	case CUT_NO_USER_STACK:
		return xstrdup("they could not be followed out of the kernel");
	case CUT_NO_CFI:
		return xstrdup("they end in code without .eh_frame; give it that or frame pointers, or try --call-graph fp");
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
	enum cut commonest = CUT_DEPTH;
	char *text;

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		enum cut cause;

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
	}
	if (!cut)
		return;
	text = describe_cut(profile, commonest);
	notes_add(notes, true, "Cut short %llu stacks (%.2f%%): %s", cut, percent(cut, all), text);
	free(text);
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

			if (function->linkage_name ||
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
