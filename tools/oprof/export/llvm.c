// SPDX-License-Identifier: GPL-2.0
/*
 * LLVM's text format for sample profiles. A function lists its lines, counted from its first, and
 * each call that was inlined into it nests another such list.
 */
#include <math.h>
#include <string.h>

#include "export/formats.h"
#include "model/table.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"

#define LINE_OFFSET_MASK	0xffff
/* A number in a discriminator is one set bit for 0; or else 7 bits, or 14 if it is large. */
#define PACKED_ZERO		0x1
#define PACKED_LARGE		0x40

/* A function, an inlined call or a line. Entry 0 is the root, so 0 also stands for none. */
struct entry {
	u32 parent;
	u32 offset, discriminator;	/* where it is in the parent */
	const char *function;		/* NULL for a line */

	u32 first_child, next;
	u64 weight;
	u64 head;			/* a function's: that of its first instruction */
};

struct entries {
	struct entry *all;
	u32 count;
	struct hash_index index;
	struct amount used;
};

static u32 unpack_number(u32 *bits)
{
	u32 packed = *bits, low = packed >> 1 & 0x1f;

	*bits >>= packed & PACKED_ZERO ? 1 : packed & PACKED_LARGE ? 14 : 7;
	if (packed & PACKED_ZERO)
		return 0;
	return packed & PACKED_LARGE ? (packed >> 7 & 0x7f) << 5 | low : low;
}

static struct entry *find_entry(struct entries *entries, struct entry wanted)
{
	u32 hash = hash_mix(hash_mix(hash_string(wanted.function ?: ""), wanted.parent), wanted.offset);

	hash_for_each_match(&entries->index, hash, i) {
		struct entry *entry = &entries->all[i];

		if (entry->parent == wanted.parent && entry->offset == wanted.offset &&
		    entry->discriminator == wanted.discriminator &&
		    !strcmp(entry->function ?: "", wanted.function ?: ""))
			return entry;
	}
	wanted.next = entries->all[wanted.parent].first_child;
	entries->all[wanted.parent].first_child = entries->count;
	hash_add(&entries->index, hash, entries->count);
	*array_push(entries->all, entries->count) = wanted;
	return &entries->all[entries->count - 1];
}

/* Returns the number of @frames; 0 if a compiler could not tell where the place is. */
static u32 source_of(struct model *model, u32 place, struct source_frame frames[SOURCE_DEPTH_MAX])
{
	u32 depth;

	if (model_image_at(model, place)->kind != OPROF_IMAGE_FILE && !model_in_kernel(model, place))
		return 0;
	depth = symbolizer_source(&model->symbolizer, place, frames);
	for (u32 i = 0; i < depth; i++)
		if (!frames[i].line || !frames[i].start_line || !frames[i].linkage_name)
			return 0;
	return depth;
}

static bool starts_function(struct model *model, u32 place)
{
	struct code_location location;

	return symbolizer_locate(&model->symbolizer, place, &location) &&
	       location.address == location.function_start;
}

/* LLVM wants how often a line ran, however long its code is. So it gets its hottest instruction. */
static void add_place(struct entries *entries, struct model *model, u32 place, struct amount amount)
{
	struct source_frame frames[SOURCE_DEPTH_MAX];
	u32 depth = source_of(model, place, frames), copies = 1;
	struct entry wanted = {}, *entry;

	if (!depth)
		return;
	amount_add(&entries->used, amount.samples, amount.weight);
	while (depth--) {
		u32 bits = frames[depth].discriminator;

		wanted.function = frames[depth].linkage_name;
		entry = find_entry(entries, wanted);
		entry->weight += amount.weight;
		if (!wanted.parent && starts_function(model, place))
			entry->head += amount.weight;

		wanted = (struct entry){
			.parent = entry - entries->all,
			.offset = (frames[depth].line - frames[depth].start_line) & LINE_OFFSET_MASK,
			.discriminator = unpack_number(&bits),
		};
		/* In a loop that was unrolled, each instruction stands for several turns. */
		copies = unpack_number(&bits) ?: 1;
	}
	entry = find_entry(entries, wanted);
	entry->weight = max(entry->weight, amount.weight * copies);
}

/* By place: the samples of the first event that fell there. To be freed. */
static struct amount *sum_places(const struct export *export)
{
	const struct profile *profile = &export->model->profile;
	struct amount *amounts = xcalloc(profile->nr_places + 1, sizeof(*amounts));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		if (stack->samples && model_context(export->model, stack)->event == export->events[0])
			amount_add(&amounts[profile_frames(profile, stack)[0]], stack->samples,
				   stack->weight);
	}
	return amounts;
}

int check_llvm_sample(const struct export *export)
{
	struct source_frame frames[SOURCE_DEPTH_MAX];
	struct amount *amounts = sum_places(export);
	bool has_lines = false;

	for (u32 i = 0; !has_lines && i < export->model->profile.nr_places; i++)
		has_lines = amounts[i].weight && source_of(export->model, i, frames);
	free(amounts);
	if (has_lines)
		return 0;
	model_warn(export->model);
	return pr_err("no sample has a source line: build with -g -fdebug-info-for-profiling, and record again");
}

/* In samples of the mean weight. LLVM takes 0 to mean that the code never ran. */
static u64 count_of(const struct entries *entries, u64 weight)
{
	return llround((double)weight * (double)entries->used.samples / (double)entries->used.weight) ?:
	       !!weight;
}

static void write_entry(const struct entries *entries, const struct entry *entry, int depth,
			FILE *out)
{
	if (depth) {
		fprintf(out, "%*s%u", depth, "", entry->offset);
		if (entry->discriminator)
			fprintf(out, ".%u", entry->discriminator);
		fputs(": ", out);
	}
	if (entry->function) {
		char *name = escape(entry->function, " #");

		fprintf(out, "%s:", name);
		free(name);
	}
	fprintf(out, "%llu", count_of(entries, entry->weight));
	if (!depth)
		fprintf(out, ":%llu", count_of(entries, entry->head));
	fputc('\n', out);
}

static void write_entries(const struct entries *entries, FILE *out)
{
	const struct entry *all = entries->all;
	int depth = 0;

	for (u32 at = all[0].first_child; at;) {
		write_entry(entries, &all[at], depth, out);
		if (all[at].first_child) {
			at = all[at].first_child;
			depth++;
			continue;
		}
		for (; at && !all[at].next; depth--)
			at = all[at].parent;
		at = all[at].next;
	}
}

void write_llvm_sample(const struct export *export, FILE *out)
{
	const struct profile *profile = &export->model->profile;
	char *event = escape(profile->events[export->events[0]].name, "");
	struct amount *amounts = sum_places(export);
	struct entries entries = {};
	u64 samples = 0;

	array_push(entries.all, entries.count);
	for (u32 i = 0; i < profile->nr_places; i++) {
		samples += amounts[i].samples;
		if (amounts[i].weight)
			add_place(&entries, export->model, i, amounts[i]);
	}
	fprintf(out, "# %llu samples of %s; %llu more have no source line\n", entries.used.samples,
		event, samples - entries.used.samples);
	write_entries(&entries, out);

	hash_free(&entries.index);
	free(entries.all);
	free(amounts);
	free(event);
}
