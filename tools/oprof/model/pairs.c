// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "model/pairs.h"
#include "symbols/outline.h"
#include "util/alloc.h"

static bool same_build(const struct profile_image *a, const struct profile_image *b)
{
	if (a->build_id_size || b->build_id_size)
		return a->build_id_size == b->build_id_size &&
		       !memcmp(a->build_id, b->build_id, a->build_id_size);
	return a->kind == OPROF_IMAGE_FILE && a->file_size == b->file_size &&
	       a->mtime_sec == b->mtime_sec && a->mtime_nsec == b->mtime_nsec;
}

/* What the other recording knows of an image. */
struct kinship {
	bool has_name;
	bool has_build;
};

static const char *image_label(const struct profile_image *image)
{
	return image->kind == OPROF_IMAGE_ANON ? "[anon]" : image_short_name(image);
}

static struct kinship *find_kin(const struct profile *own, const struct profile *other)
{
	struct kinship *kin = xcalloc(own->nr_images + 1, sizeof(*kin));

	for (u32 i = 0; i < own->nr_images; i++) {
		for (u32 j = 0; j < other->nr_images; j++) {
			const struct profile_image *a = &own->images[i], *b = &other->images[j];

			kin[i].has_name |= !strcmp(image_label(a), image_label(b));
			kin[i].has_build |= same_build(a, b);
		}
	}
	return kin;
}

/* Less what a compiler adds to the copies that it makes, and numbers anew each time. */
static int stable_length(const char *name)
{
	static const char *const suffixes[] = {
		" [clone ", ".isra.", ".constprop.", ".part.", ".cold", ".lto_priv.", ".llvm.",
	};
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *suffix = strstr(name, suffixes[i]);

		if (suffix && suffix != name)
			length = min_t(size_t, length, suffix - name);
	}
	return (int)length;
}

static u32 label_of(struct pairs *pairs, const struct table *table, const struct row *row,
		    enum key key, const struct kinship *kin)
{
	const char *label = row_label(table, row, key);
	const struct function *function;

	if (key == KEY_IMAGE)
		label = image_label(&table->model->profile.images[row->values[key]]);
	if (key != KEY_FUNCTION)
		return names_add(&pairs->names, label);

	/* An offset means something else in another build. */
	function = model_function(table->model, row->values[key]);
	if (!function->linkage_name && !kin[function->image].has_build)
		return names_add(&pairs->names, "[unknown]");
	return names_addf(&pairs->names, "%.*s", stable_length(label), label);
}

static struct pair *find_pair(struct pairs *pairs, const struct pair *wanted)
{
	u32 hash = hash_bytes(wanted->labels, sizeof(wanted->labels));
	struct pair *pair;

	if (pairs->pairs)
		hash_for_each_match(&pairs->index, hash, i)
			if (!memcmp(pairs->pairs[i].labels, wanted->labels, sizeof(wanted->labels)))
				return &pairs->pairs[i];
	hash_add(&pairs->index, hash, pairs->count);
	pair = array_push(pairs->pairs, pairs->count);
	*pair = *wanted;
	return pair;
}

/*
 * An image was renamed, as from libfoo.so.1 to libfoo.so.2, if each recording
 * has a name that the other lacks. Only the hottest such file of each is taken.
 */
static u32 renamed_image(const struct table *table, const struct kinship *kin)
{
	const struct profile *profile = &table->model->profile;
	u64 *weights = xcalloc(profile->nr_images + 1, sizeof(*weights));
	u32 hottest = profile->nr_images;

	for (u32 i = 0; table->keys & KEY_BIT(KEY_FUNCTION) && i < table->nr_rows; i++) {
		u32 image = table->rows[i].values[KEY_IMAGE];

		if (kin[image].has_name || profile->images[image].kind != OPROF_IMAGE_FILE)
			continue;
		weights[image] += table->rows[i].self->weight;
		if (weights[image] > weights[hottest])
			hottest = image;
	}
	free(weights);
	return hottest;
}

/* Returns a pair for each row, with only its labels; to be freed. */
static struct pair *label_rows(struct pairs *pairs, const struct table *table,
			       const struct kinship *kin, u32 renamed, const char *both_names)
{
	struct pair *wanted = xcalloc(table->nr_rows + 1, sizeof(*wanted));

	for (u32 i = 0; i < table->nr_rows; i++) {
		const struct row *row = &table->rows[i];

		for_each_label(key, table->keys) {
			if (key == KEY_IMAGE && both_names && row->values[key] == renamed)
				wanted[i].labels[key] = names_add(&pairs->names, both_names);
			else
				wanted[i].labels[key] = label_of(pairs, table, row, key, kin);
		}
	}
	return wanted;
}

static void label_tables(struct pairs *pairs, const struct table tables[NR_AGES],
			 struct pair *wanted[NR_AGES])
{
	const struct profile *old = &tables[OLD].model->profile, *new = &tables[NEW].model->profile;
	struct kinship *kin[NR_AGES] = { find_kin(old, new), find_kin(new, old) };
	u32 renamed[NR_AGES] = {
		renamed_image(&tables[OLD], kin[OLD]), renamed_image(&tables[NEW], kin[NEW]),
	};
	char *both_names = NULL;

	if (renamed[OLD] < old->nr_images && renamed[NEW] < new->nr_images)
		both_names = xasprintf("%s=>%s", image_label(&old->images[renamed[OLD]]),
				       image_label(&new->images[renamed[NEW]]));

	*pairs = (struct pairs){ .old_scale = 1 };
	for (enum age age = OLD; age < NR_AGES; age++) {
		pairs->sums[age] = tables[age].sums[0];
		wanted[age] = label_rows(pairs, &tables[age], kin[age], renamed[age], both_names);
		free(kin[age]);
	}
	free(both_names);
}

/* Functions that only one table has go by their outline, if the other has such a one too. */
static void loosen_labels(struct pairs *pairs, const struct table tables[NR_AGES],
			  struct pair *wanted[NR_AGES])
{
	const u32 count = pairs->names.count, both = 1U << OLD | 1U << NEW;
	struct { u32 ages, outline, outline_ages; } *uses = xcalloc(2 * count + 1, sizeof(*uses));

	for (enum age age = OLD; age < NR_AGES; age++)
		for (u32 i = 0; i < tables[age].nr_rows; i++)
			uses[wanted[age][i].labels[KEY_FUNCTION]].ages |= 1U << age;
	for (u32 name = 0; name < count; name++) {
		char *outline;

		if (!uses[name].ages || uses[name].ages == both)
			continue;
		outline = name_outline(pairs->names.texts[name], 0);
		uses[name].outline = names_add(&pairs->names, outline);
		uses[uses[name].outline].outline_ages |= uses[name].ages;
		free(outline);
	}
	for (enum age age = OLD; age < NR_AGES; age++) {
		for (struct pair *pair = wanted[age]; pair < wanted[age] + tables[age].nr_rows; pair++) {
			u32 *name = &pair->labels[KEY_FUNCTION];

			pair->is_loose = uses[*name].ages != both &&
					 uses[uses[*name].outline].outline_ages == both;
			if (pair->is_loose)
				*name = uses[*name].outline;
		}
	}
	free(uses);
}

/* Returns the position of each row's pair, to be freed. Frees @wanted. */
static u32 *add_table(struct pairs *pairs, const struct table *table, enum age age,
		      struct pair *wanted)
{
	u32 *positions = xcalloc(table->nr_rows + 1, sizeof(*positions));

	for (u32 i = 0; i < table->nr_rows; i++) {
		struct pair *pair = find_pair(pairs, &wanted[i]);

		amount_add(&pair->self[age], table->rows[i].self->samples, table->rows[i].self->weight);
		positions[i] = pair - pairs->pairs;
	}
	free(wanted);
	return positions;
}

void pairs_init(struct pairs *pairs, const struct table tables[NR_AGES])
{
	struct pair *wanted[NR_AGES];

	label_tables(pairs, tables, wanted);
	for (enum age age = OLD; age < NR_AGES; age++)
		free(add_table(pairs, &tables[age], age, wanted[age]));
	for (u32 i = 0; i < pairs->count; i++)
		memcpy(pairs->pairs[i].amounts, pairs->pairs[i].self, sizeof(pairs->pairs[i].self));
}

static struct pair_call *find_call(struct pairs *pairs, u32 caller, u32 callee)
{
	u32 hash = hash_mix(hash_mix(0, caller), callee);

	if (pairs->calls)
		hash_for_each_match(&pairs->call_index, hash, i)
			if (pairs->calls[i].caller == caller && pairs->calls[i].callee == callee)
				return &pairs->calls[i];
	hash_add(&pairs->call_index, hash, pairs->nr_calls);
	*array_push(pairs->calls, pairs->nr_calls) =
		(struct pair_call){ .caller = caller, .callee = callee };
	return &pairs->calls[pairs->nr_calls - 1];
}

static void count_once(struct amount *sum, u64 *last_stack, const struct profile_stack *stack,
		       u64 serial)
{
	if (*last_stack != serial)
		amount_add(sum, stack->samples, stack->weight);
	*last_stack = serial;
}

/* The rows' own totals will not do: several in one stack, as f and f.part.0, may be one pair. */
static void add_totals(struct pairs *pairs, struct table *table, enum age age, const u32 *positions)
{
	const struct profile *profile = &table->model->profile;
	u64 *last_stacks = xcalloc(pairs->count + 1, sizeof(*last_stacks));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		u64 serial = (u64)(age + 1) << 32 | i;
		const struct frame *frames;
		u32 depth, callee = 0;

		if (table_column(table, stack) == NO_COLUMN)
			continue;
		depth = model_unfold(table->model, stack, stack->depth, &frames);
		for (u32 j = 0; j < depth; j++) {
			u32 caller = positions[table_find(table, stack, &frames[j])];

			count_once(&pairs->pairs[caller].amounts[age], &last_stacks[caller], stack, serial);
			if (j && caller != callee) {
				struct pair_call *call = find_call(pairs, caller, callee);

				count_once(&call->amounts[age], &call->last_stack, stack, serial);
			}
			callee = caller;
		}
	}
	free(last_stacks);
}

void pairs_init_totals(struct pairs *pairs, struct table tables[NR_AGES])
{
	struct pair *wanted[NR_AGES];

	label_tables(pairs, tables, wanted);
	if (tables->keys & KEY_BIT(KEY_FUNCTION))
		loosen_labels(pairs, tables, wanted);
	for (enum age age = OLD; age < NR_AGES; age++) {
		u32 *positions = add_table(pairs, &tables[age], age, wanted[age]);

		add_totals(pairs, &tables[age], age, positions);
		free(positions);
	}
}

void pairs_free(struct pairs *pairs)
{
	free(pairs->pairs);
	free(pairs->calls);
	names_free(&pairs->names);
	hash_free(&pairs->index);
	hash_free(&pairs->call_index);
}

double pair_share(const struct pairs *pairs, const struct pair *pair, enum age age)
{
	return percent(pair->amounts[age].weight, pairs->sums[age].weight);
}

/* The pooled test of two proportions. */
bool pair_is_noise(const struct pairs *pairs, const struct pair *pair)
{
	double old_size = (double)pairs->sums[OLD].samples, new_size = (double)pairs->sums[NEW].samples;
	double old = pair_share(pairs, pair, OLD) / 100, new = pair_share(pairs, pair, NEW) / 100;
	double pooled = (old * old_size + new * new_size) / (old_size + new_size);
	double error = sqrt(pooled * (1 - pooled) * (1 / old_size + 1 / new_size));

	return !(fabs(new - old) > NOISE_ERRORS * error);
}
