/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A label is what the store knows of an image: its name and its build ID. Images
 * with one name and one content share the id of the first, their canonical id.
 *
 * All of it needs the store's lock. A label that is pinned can be read without.
 */
#ifndef _OPROF_STORE_LABEL_H
#define _OPROF_STORE_LABEL_H

#include "sample/image.h"

/**
 * struct oprof_label - the name of the image that has the same index
 * @canonical: the id that the store uses for it; 0 if it could not be labelled
 * @build_id_size: bytes used in @build_id
 * @build_id: from the file's ELF note
 * @twin: 1, or more if other content had this name first
 * @pins: open text files that refer to it
 * @name: NULL until it is labelled
 * @by_name: in the hash table, if it is its own @canonical
 * @held: on the list of files held for the reader
 * @held_until: in jiffies
 */
struct oprof_label {
	u16 canonical;
	u8 build_id_size;
	u8 build_id[OPROF_BUILD_ID_MAX];
	u32 twin;
	u32 pins;
	const char *name;
	struct hlist_node by_name;
	struct list_head held;
	unsigned long held_until;
};

struct oprof_labels {
	struct oprof_label by_id[OPROF_IMAGES_MAX];
	DECLARE_HASHTABLE(by_name, 9);
	DECLARE_BITMAP(unannounced, OPROF_IMAGES_MAX);
	struct oprof_images images;
};

static inline struct oprof_image *oprof_label_image(struct oprof_labels *labels,
						    const struct oprof_label *label)
{
	return &labels->images.by_id[label - labels->by_id];
}

/* @labels is zeroed, and is to be destroyed even if this fails. */
int oprof_labels_init(struct oprof_labels *labels, struct oprof_bell *bell);
void oprof_labels_destroy(struct oprof_labels *labels);

void oprof_label_publish(struct oprof_labels *labels, unsigned int id, const char *name);
void oprof_label_abandon(struct oprof_labels *labels, unsigned int id);
int oprof_label_named(struct oprof_labels *labels, enum oprof_image_kind kind, const char *name);

void oprof_labels_retire(struct oprof_labels *labels, const unsigned long *used,
			 unsigned long *retired);
void oprof_labels_recycle(struct oprof_labels *labels, unsigned long *used,
			  const unsigned long *retired);

void oprof_labels_announce_all(struct oprof_labels *labels);
bool oprof_labels_unannounced(const struct oprof_labels *labels);
size_t oprof_label_emit(struct oprof_labels *labels, void *to);

#endif /* _OPROF_STORE_LABEL_H */
