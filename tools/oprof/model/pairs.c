// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "model/pairs.h"
#include "util/alloc.h"

/* Chance alone goes beyond three standard errors in one row of 370. */
#define NOISE_ERRORS 3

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

static void add_table(struct pairs *pairs, const struct table *table, enum age age,
		      const struct kinship *kin, u32 renamed, const char *both_names)
{
	pairs->sums[age] = table->sums[0];
	for (u32 i = 0; i < table->nr_rows; i++) {
		const struct row *row = &table->rows[i];
		struct pair wanted = {};

		for_each_label(key, table->keys) {
			if (key == KEY_IMAGE && both_names && row->values[key] == renamed)
				wanted.labels[key] = names_add(&pairs->names, both_names);
			else
				wanted.labels[key] = label_of(pairs, table, row, key, kin);
		}
		amount_add(&find_pair(pairs, &wanted)->amounts[age], row->self->samples,
			   row->self->weight);
	}
}

void pairs_init(struct pairs *pairs, const struct table tables[NR_AGES])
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

	*pairs = (struct pairs){};
	for (enum age age = OLD; age < NR_AGES; age++) {
		add_table(pairs, &tables[age], age, kin[age], renamed[age], both_names);
		free(kin[age]);
	}
	free(both_names);
}

void pairs_free(struct pairs *pairs)
{
	free(pairs->pairs);
	names_free(&pairs->names);
	hash_free(&pairs->index);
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
