// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "store/label.h"

static u32 name_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static bool same_content(struct oprof_labels *labels, const struct oprof_label *one,
			 const struct oprof_label *other)
{
	const struct oprof_image *a = oprof_label_image(labels, one);
	const struct oprof_image *b = oprof_label_image(labels, other);

	if (a->kind != b->kind)
		return false;
	if (a->kind != OPROF_IMAGE_FILE)
		return oprof_same_identity(&a->identity, &b->identity);
	if (a->identity.size != b->identity.size || one->build_id_size != other->build_id_size)
		return false;
	if (one->build_id_size)
		return !memcmp(one->build_id, other->build_id, one->build_id_size);
	return a->identity.mtime_sec == b->identity.mtime_sec &&
	       a->identity.mtime_nsec == b->identity.mtime_nsec;
}

/* Give image @id its @name, which it then owns, and so settle its canonical id. */
void oprof_label_publish(struct oprof_labels *labels, unsigned int id, const char *name)
{
	struct oprof_label *label = &labels->by_id[id], *other;
	u32 hash = name_hash(name);

	label->name = name;
	label->twin = 1;
	hash_for_each_possible(labels->by_name, other, by_name, hash) {
		if (strcmp(other->name, name))
			continue;
		if (same_content(labels, other, label)) {
			label->canonical = other->canonical;
			return;
		}
		label->twin = max(label->twin, other->twin + 1);
	}
	label->canonical = id;
	hash_add(labels->by_name, &label->by_name, hash);
	__set_bit(id, labels->unannounced);
}

/* Image @id cannot be labelled: its samples are unknown, and the next one tries again. */
void oprof_label_abandon(struct oprof_labels *labels, unsigned int id)
{
	labels->by_id[id].name = "";
	labels->by_id[id].canonical = OPROF_ID_UNKNOWN;
	oprof_image_hide(&labels->images, &labels->images.by_id[id]);
}

static int add_named(struct oprof_labels *labels, enum oprof_image_kind kind, const char *name)
{
	struct oprof_image *image;

	name = kstrdup(name, GFP_KERNEL_ACCOUNT);
	if (!name)
		return -ENOMEM;

	image = oprof_image_reserve(&labels->images, kind);
	if (!image) {
		kfree(name);
		return -ENOSPC;
	}
	oprof_label_publish(labels, image->id, name);
	return image->id;
}

/* Return the id of an image that is known by its @name alone. It is added if need be. */
int oprof_label_named(struct oprof_labels *labels, enum oprof_image_kind kind, const char *name)
{
	struct oprof_label *label;

	hash_for_each_possible(labels->by_name, label, by_name, name_hash(name))
		if (oprof_label_image(labels, label)->kind == kind && !strcmp(label->name, name))
			return label->canonical;
	return add_named(labels, kind, name);
}

static void release(struct oprof_labels *labels, unsigned int id)
{
	struct oprof_label *label = &labels->by_id[id];

	hash_del(&label->by_name);
	__clear_bit(id, labels->unannounced);
	if (*label->name)
		kfree(label->name);
	memset(label, 0, sizeof(*label));
	oprof_image_free(&labels->images, &labels->images.by_id[id]);
}

int oprof_labels_init(struct oprof_labels *labels, struct oprof_bell *bell)
{
	static const struct {
		enum oprof_image_kind kind;
		const char *name;
	} fixed[OPROF_ID_FIRST_DYNAMIC] = {
		[OPROF_ID_UNKNOWN]	= { OPROF_IMAGE_UNKNOWN, "[unknown]" },
		[OPROF_ID_KERNEL]	= { OPROF_IMAGE_KERNEL, "[kernel]" },
		[OPROF_ID_VDSO]		= { OPROF_IMAGE_VDSO, "[vdso]" },
		[OPROF_ID_VDSO32]	= { OPROF_IMAGE_VDSO, "[vdso32]" },
		[OPROF_ID_LATE]		= { OPROF_IMAGE_UNKNOWN, "[late]" },
		[OPROF_ID_BLOCKED]	= { OPROF_IMAGE_UNKNOWN, "[blocked]" },
		[OPROF_ID_RUNNABLE]	= { OPROF_IMAGE_UNKNOWN, "[runnable]" },
	};
	unsigned int id;

	oprof_images_init(&labels->images, bell);
	for (id = 0; id < ARRAY_SIZE(fixed); id++)
		if (add_named(labels, fixed[id].kind, fixed[id].name) < 0)
			return -ENOMEM;
	return 0;
}

/* Nothing may be sampling, pending or held. */
void oprof_labels_destroy(struct oprof_labels *labels)
{
	unsigned int id;

	for_each_set_bit(id, labels->images.allocated, OPROF_IMAGES_MAX)
		release(labels, id);
}

/* Hide from the samplers the images that are not @used, and list them in @retired. */
void oprof_labels_retire(struct oprof_labels *labels, const unsigned long *used,
			 unsigned long *retired)
{
	unsigned int id;

	for (id = OPROF_ID_FIRST_DYNAMIC; id < OPROF_IMAGES_MAX; id++) {
		struct oprof_image *image = &labels->images.by_id[id];
		const struct oprof_label *label = &labels->by_id[id];

		if (test_bit(id, used) || !label->name || label->pins || image->origin.file)
			continue;
		oprof_image_hide(&labels->images, image);
		__set_bit(id, retired);
	}
}

/*
 * Free the @retired images, which no CPU refers to any more. Those that became
 * @used meanwhile stay; should they be sampled again, it is through an alias.
 */
void oprof_labels_recycle(struct oprof_labels *labels, unsigned long *used,
			  const unsigned long *retired)
{
	unsigned int id;

	for (id = OPROF_ID_FIRST_DYNAMIC; id < OPROF_IMAGES_MAX; id++)
		if (labels->by_id[id].name && !test_bit(id, retired))
			__set_bit(labels->by_id[id].canonical, used);

	for_each_andnot_bit(id, retired, used, OPROF_IMAGES_MAX)
		release(labels, id);
}

void oprof_labels_announce_all(struct oprof_labels *labels)
{
	struct oprof_label *label;
	unsigned int bucket;

	hash_for_each(labels->by_name, bucket, label, by_name)
		__set_bit(label->canonical, labels->unannounced);
}

bool oprof_labels_unannounced(const struct oprof_labels *labels)
{
	return !bitmap_empty(labels->unannounced, OPROF_IMAGES_MAX);
}

size_t oprof_label_emit(struct oprof_labels *labels, void *to)
{
	unsigned int id = find_first_bit(labels->unannounced, OPROF_IMAGES_MAX);
	struct oprof_image_record *record = to;
	const struct oprof_image *image;
	const struct oprof_label *label;
	size_t length, size;

	if (id == OPROF_IMAGES_MAX)
		return 0;
	__clear_bit(id, labels->unannounced);
	image = &labels->images.by_id[id];
	label = &labels->by_id[id];
	length = strlen(label->name);
	size = ALIGN(struct_size(record, name, length + 1), 8);

	memset(to, 0, size);
	record->record = (struct oprof_record) { OPROF_RECORD_IMAGE, size };
	record->id = id;
	record->kind = image->kind;
	record->cookie = image->cookie;
	record->file_size = image->identity.size;
	record->mtime_sec = image->identity.mtime_sec;
	record->mtime_nsec = image->identity.mtime_nsec;
	if (image->kind == OPROF_IMAGE_ANON) {
		record->pid = image->identity.number;
		record->ns_pid = image->origin.ns_pid;
	}
	record->build_id_size = label->build_id_size;
	memcpy(record->build_id, label->build_id, label->build_id_size);
	memcpy(record->name, label->name, length);
	return size;
}
