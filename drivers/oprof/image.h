/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An image is something that holds code: a file, a module, a process's
 * anonymous memory. Frames refer to it by its index in one preallocated array.
 *
 * Samplers find an image by its identity without a lock, also from NMI. Outside
 * NMI they may add one, which stays "pending" until the worker has labelled it
 * (label.c). Images that the store no longer refers to are recycled in two steps,
 * with an interrupt to every CPU in between (store.c).
 *
 * Unless its Context says otherwise, a function needs oprof_store_lock.
 */
#ifndef _OPROF_IMAGE_H
#define _OPROF_IMAGE_H

#include <linux/llist.h>
#include <linux/oprof.h>

#include "compat.h"
#include "frame.h"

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

/* How the worker can get at the file of a new image: by one of the two. */
struct oprof_origin {
	struct file *file;
	struct mm_struct *mm;
	unsigned long address;
};

/**
 * struct oprof_image - something that holds code
 * @by_identity: in the samplers' hash table, until it is retired
 * @identity: what they compare
 * @id: its index
 * @canonical: the id that the store uses for it. Another one if the same content
 *	was already known under the same name; 0 if it could not be labelled.
 * @kind: an &enum oprof_image_kind
 * @build_id_size: bytes used in @build_id
 * @build_id: from the file's ELF note
 * @twin: 1, or more if other content had this name first
 * @ns_pid: for anonymous memory, the pid that its process knows itself by
 * @cookie: never reused, unlike @id
 * @name: set once it is labelled
 * @by_name: in the worker's hash table, if it is its own @canonical
 * @pending: on the list for the worker
 * @origin: references held for the worker, and then for the reader
 * @held: on the list of files held for the reader
 * @held_until: in jiffies
 */
struct oprof_image {
	struct hlist_node by_identity;
	struct oprof_image_identity identity;
	u16 id;
	u16 canonical;
	u8 kind;
	u8 build_id_size;
	u8 build_id[OPROF_BUILD_ID_MAX];
	u32 twin;
	u32 ns_pid;
	u64 cookie;
	const char *name;
	struct hlist_node by_name;
	struct llist_node pending;
	struct oprof_origin origin;
	struct list_head held;
	unsigned long held_until;
};

extern struct oprof_image *oprof_images;

static inline struct oprof_image *oprof_frame_image(u64 frame)
{
	return &oprof_images[OPROF_FRAME_IMAGE(frame)];
}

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

int oprof_image_find(const struct oprof_image_identity *identity);
int oprof_image_add(const struct oprof_image_identity *identity,
		    const struct oprof_origin *origin);

int oprof_images_create(void);
void oprof_images_destroy(void);
struct llist_node *oprof_images_take_pending(void);
int oprof_image_of_module(const char *module);
void oprof_image_publish(struct oprof_image *image, const char *name);
void oprof_image_abandon(struct oprof_image *image);

bool oprof_images_crowded(void);
void oprof_images_retire(const unsigned long *used, unsigned long *retired);
void oprof_images_recycle(unsigned long *used, const unsigned long *retired);

void oprof_images_announce_all(void);
bool oprof_images_unannounced(void);
size_t oprof_image_emit(void *to);

#endif /* _OPROF_IMAGE_H */
