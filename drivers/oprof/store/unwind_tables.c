// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "base/error_log.h"
#include "sample/unwind/check.h"
#include "store/feed.h"
#include "store/unwind_tables.h"

/* This bounds the search for an image's table. */
#define TABLES_MAX	OPROF_IMAGES_MAX
/* New transient tables may take this part of either limit. It takes two sweeps to free one. */
#define SWEEP_FRACTION	8

static unsigned int max_unwind_mib = 256;
module_param(max_unwind_mib, uint, 0644);
MODULE_PARM_DESC(max_unwind_mib, "How many MiB the unwind tables of all sessions can take");

/* Those that are still being written count too. */
static struct oprof_quota shared_quota = {
	.mib = &max_unwind_mib,
	.parameter = "max_unwind_mib",
	.error = -ENOSPC,
};

static struct oprof_quota *quota_of(const struct oprof_store *store)
{
	return store->quota ?: &shared_quota;
}

struct oprof_loaded_table *oprof_unwind_table_alloc(const struct oprof_store *store,
						    const struct oprof_unwind_table *header,
						    struct oprof_why *why)
{
	struct oprof_quota *quota = quota_of(store);
	struct oprof_loaded_table *loaded;

	if (!oprof_quota_take(quota, header->size)) {
		oprof_why_set(why,
			      "with the table for %s, all would take over %u MiB: write \"clear\", or raise the module parameter \"%s\"",
			      header->name, READ_ONCE(*quota->mib), quota->parameter);
		return ERR_PTR(quota->error);
	}
	loaded = kvmalloc(offsetof(typeof(*loaded), table) + header->size,
			  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!loaded) {
		oprof_quota_give_back(quota, header->size);
		return ERR_PTR(-ENOMEM);
	}
	loaded->quota = quota;
	loaded->table = *header;
	return loaded;
}

void oprof_unwind_table_free(struct oprof_loaded_table *loaded)
{
	oprof_quota_give_back(loaded->quota, loaded->table.size);
	kvfree(loaded);
}

static bool is_for_image(const struct oprof_unwind_table *table, struct oprof_labels *labels,
			 const struct oprof_image *image)
{
	const struct oprof_label *label = &labels->by_id[image->id];
	const struct oprof_unwind_owner owner = {
		.path = label->name,
		.build_id = label->build_id,
		.build_id_size = label->build_id_size,
		.file_size = image->identity.size,
		.mtime_sec = image->identity.mtime_sec,
	};

	return (image->kind == OPROF_IMAGE_FILE || image->kind == OPROF_IMAGE_VDSO) &&
	       oprof_unwind_is_for(table, &owner);
}

/* Give @image, which has been labelled, the newest table for it. */
void oprof_unwind_tables_match(struct oprof_store *store, struct oprof_image *image)
{
	struct oprof_labels *labels = &store->names->labels;
	const struct oprof_unwind_table *table = NULL;
	struct oprof_loaded_table *loaded;

	list_for_each_entry(loaded, &store->unwind_tables, link) {
		if (is_for_image(&loaded->table, labels, image)) {
			table = &loaded->table;
			break;
		}
	}
	oprof_image_set_table(image, table);
	WRITE_ONCE(labels->images.matches, labels->images.matches + 1);
}

/* With @newest, only the images that it is for. Afterwards no CPU has another table in use. */
static void rematch(struct oprof_store *store, const struct oprof_unwind_table *newest)
{
	struct oprof_labels *labels;
	struct oprof_image *image;
	unsigned int id;

	lockdep_assert_held(&store->lock);
	if (!store->names)
		return;

	labels = &store->names->labels;
	for_each_set_bit(id, labels->images.allocated, OPROF_IMAGES_MAX) {
		image = &labels->images.by_id[id];
		if (labels->by_id[id].name && (!newest || is_for_image(newest, labels, image)))
			oprof_unwind_tables_match(store, image);
		cond_resched();
	}
	WRITE_ONCE(labels->images.have_tables, !list_empty(&store->unwind_tables));
	oprof_feeds_forget_images(store);
}

void oprof_unwind_tables_match_all(struct oprof_store *store)
{
	rematch(store, NULL);
}

static void unlist(struct oprof_store *store, struct oprof_loaded_table *loaded,
		   struct list_head *gone)
{
	list_move(&loaded->link, gone);
	store->unwind_memory -= loaded->table.size;
}

static void free_all(struct list_head *gone)
{
	struct oprof_loaded_table *loaded, *next;

	list_for_each_entry_safe(loaded, next, gone, link)
		oprof_unwind_table_free(loaded);
}

int oprof_unwind_tables_add(struct oprof_store *store, struct oprof_loaded_table *loaded,
			    struct oprof_why *why)
{
	const struct oprof_unwind_owner owner = oprof_unwind_owner(&loaded->table);
	struct oprof_loaded_table *other;
	unsigned int count = 0;
	LIST_HEAD(gone);

	if (loaded->table.python_size && oprof_feeds_expect_python(store))
		return -ENOMEM;

	list_for_each_entry(other, &store->unwind_tables, link) {
		/* A borrower's table only hides the owner's. */
		if (other->borrowed == loaded->borrowed &&
		    oprof_unwind_is_for(&other->table, &owner)) {
			unlist(store, other, &gone);
			break;
		}
		count++;
	}
	if (count == TABLES_MAX)
		return oprof_fail(why, -ENOSPC,
				  "the session has %u tables already: write \"clear\" first",
				  count);

	list_add(&loaded->link, &store->unwind_tables);
	store->unwind_memory += loaded->table.size;
	if (loaded->transient) {
		store->new_transients++;
		store->new_transient_memory += loaded->table.size;
	}
	store->has_python |= !!loaded->table.python_size;
	/* An image can have matched the old one by its name, and not match the new one. */
	rematch(store, list_empty(&gone) ? &loaded->table : NULL);
	free_all(&gone);
	return 0;
}

void oprof_unwind_tables_drop(struct oprof_store *store, bool only_borrowed)
{
	struct oprof_loaded_table *loaded, *next;
	LIST_HEAD(gone);

	store->has_python = false;
	list_for_each_entry_safe(loaded, next, &store->unwind_tables, link) {
		if (loaded->borrowed || !only_borrowed)
			unlist(store, loaded, &gone);
		else
			store->has_python |= !!loaded->table.python_size;
	}
	if (!list_empty(&gone))
		rematch(store, NULL);
	free_all(&gone);
}

/* Whether it is time to recycle images, so that their tables can go. */
bool oprof_unwind_tables_crowded(struct oprof_store *store)
{
	u64 limit = (u64)READ_ONCE(*quota_of(store)->mib) << 20;

	return store->new_transients >= TABLES_MAX / SWEEP_FRACTION ||
	       store->new_transient_memory > limit / SWEEP_FRACTION;
}

/*
 * Free the transient tables that no image has. This comes before images are recycled,
 * so a file that is in steady use finds its table still there when it is next sampled.
 */
void oprof_unwind_tables_sweep(struct oprof_store *store)
{
	struct oprof_images *images = &store->names->labels.images;
	struct oprof_loaded_table *loaded, *next;
	unsigned int id;
	LIST_HEAD(gone);

	lockdep_assert_held(&store->lock);
	list_for_each_entry(loaded, &store->unwind_tables, link)
		loaded->is_used = !loaded->transient;
	for_each_set_bit(id, images->allocated, OPROF_IMAGES_MAX) {
		const struct oprof_unwind_table *table = images->by_id[id].unwind;

		if (table)
			container_of(table, struct oprof_loaded_table, table)->is_used = true;
	}

	/* The CPUs forgot a table when they forgot its last image. */
	list_for_each_entry_safe(loaded, next, &store->unwind_tables, link)
		if (!loaded->is_used)
			unlist(store, loaded, &gone);
	free_all(&gone);
	WRITE_ONCE(images->have_tables, !list_empty(&store->unwind_tables));
	store->new_transients = 0;
	store->new_transient_memory = 0;
}
