/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An image is something that holds code: a file, a module, a process's
 * anonymous memory. Frames refer to it by its index in its session's array.
 *
 * Samplers find an image by its identity without a lock, also from NMI. Outside
 * NMI they may add one, which stays "pending" until the store has labelled it.
 * Giving an id back takes two steps, hiding and freeing, and between them an
 * interrupt to every CPU.
 *
 * Unless its Context says otherwise, a function needs the store's lock.
 */
#ifndef _OPROF_SAMPLE_IMAGE_H
#define _OPROF_SAMPLE_IMAGE_H

#include <linux/hashtable.h>
#include <linux/llist.h>
#include <linux/oprof.h>

#include "base/compat.h"
#include "base/work.h"
#include "sample/frame.h"

#define OPROF_IMAGES_MAX	4096

/*
 * No reference backs an identity. Addresses and inode numbers are reused and
 * files are rewritten in place, so it takes all of this to mean one content.
 */
struct oprof_image_identity {
	u64 object;		/* the inode's address; 0 for anonymous memory */
	u64 number;		/* the inode number, or the pid */
	u64 generation;		/* and device; or the count of execs */
	u64 size;
	s64 mtime_sec;
	s64 ctime_sec;		/* or when the process started */
	u32 mtime_nsec;
	u32 ctime_nsec;
};

/* How the worker can get at the file of a new image: by @file, or by @mm and @address. */
struct oprof_origin {
	struct file *file;
	struct mm_struct *mm;
	unsigned long address;
	u32 ns_pid;	/* for anonymous memory, the pid that its process knows itself by */
};

/**
 * struct oprof_image - something that holds code
 * @by_identity: in the samplers' hash table, until it is hidden
 * @identity: what they compare
 * @id: its index
 * @kind: an &enum oprof_image_kind
 * @has_been_matched: the store has looked for its unwind table
 * @unwind: that table, or NULL
 * @cookie: never reused, unlike @id
 * @pending: on the list for the worker
 * @origin: references held for the worker, and then for the reader
 */
struct oprof_image {
	struct hlist_node by_identity;
	struct oprof_image_identity identity;
	u16 id;
	u8 kind;
	bool has_been_matched;
	const struct oprof_unwind_table *unwind;
	u64 cookie;
	struct llist_node pending;
	struct oprof_origin origin;
};

/**
 * struct oprof_images - the images of one session
 * @lock: for changing the rest; samplers take it in hard interrupts
 * @bell: rung when an image is pending
 * @have_tables: the session has unwind tables
 * @matches: how often an image has been given a table, or been found to have none
 * @grown: an image has been added since oprof_images_crowded() last said yes
 * @pending: those that have yet to be labelled
 * @allocated: by id
 * @by_identity: those that samplers can find
 * @by_id: all
 */
struct oprof_images {
	raw_spinlock_t lock;
	struct oprof_bell *bell;
	bool have_tables;
	u32 matches;
	bool grown;
	struct llist_head pending;
	DECLARE_BITMAP(allocated, OPROF_IMAGES_MAX);
	DECLARE_HASHTABLE(by_identity, 10);
	struct oprof_image by_id[OPROF_IMAGES_MAX];
};

/* Context: Any, NMI included. @inode may be kept by RCU alone. */
static inline void oprof_identify_file(struct oprof_image_identity *identity,
				       const struct inode *inode)
{
	struct timespec64 mtime = oprof_inode_mtime(inode);
	struct timespec64 ctime = oprof_inode_ctime(inode);

	*identity = (struct oprof_image_identity) {
		.object = (unsigned long)inode,
		.number = inode->i_ino,
		.generation = (u64)inode->i_sb->s_dev << 32 | inode->i_generation,
		/* i_size_read() could spin on a writer that we interrupted. */
		.size = READ_ONCE(inode->i_size),
		.mtime_sec = mtime.tv_sec,
		.ctime_sec = ctime.tv_sec,
		.mtime_nsec = mtime.tv_nsec,
		.ctime_nsec = ctime.tv_nsec,
	};
}

static inline bool oprof_same_identity(const struct oprof_image_identity *a,
				       const struct oprof_image_identity *b)
{
	return a->object == b->object && a->number == b->number &&
	       a->generation == b->generation && a->size == b->size &&
	       a->mtime_sec == b->mtime_sec && a->ctime_sec == b->ctime_sec &&
	       a->mtime_nsec == b->mtime_nsec && a->ctime_nsec == b->ctime_nsec;
}

/* Samplers may go on using the table that it had, until they are told to forget. */
static inline void oprof_image_set_table(struct oprof_image *image,
					 const struct oprof_unwind_table *table)
{
	/* Pairs with the dependent loads through it in the walker. */
	smp_store_release(&image->unwind, table);
	/* Pairs with the acquire in oprof_task_guide(). */
	smp_store_release(&image->has_been_matched, true);
}

int oprof_image_find(const struct oprof_images *images,
		     const struct oprof_image_identity *identity);
int oprof_image_add(struct oprof_images *images, const struct oprof_image_identity *identity,
		    const struct oprof_origin *origin);

/* @images is zeroed. */
void oprof_images_init(struct oprof_images *images, struct oprof_bell *bell);
struct llist_node *oprof_images_take_pending(struct oprof_images *images);
bool oprof_images_crowded(struct oprof_images *images);

bool oprof_image_is_of(const struct oprof_image *image, const struct file *file);
struct oprof_image *oprof_image_reserve(struct oprof_images *images, enum oprof_image_kind kind);
void oprof_image_hide(struct oprof_images *images, struct oprof_image *image);
void oprof_image_free(struct oprof_images *images, struct oprof_image *image);

#endif /* _OPROF_SAMPLE_IMAGE_H */
