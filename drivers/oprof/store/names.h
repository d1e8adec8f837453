/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that a session's frames refer to, from its first run until a reset. An open
 * text file keeps the names that it was made with.
 */
#ifndef _OPROF_STORE_NAMES_H
#define _OPROF_STORE_NAMES_H

#include <linux/kref.h>
#include <linux/limits.h>

#include "store/label.h"
#include "store/symbol.h"

struct oprof_names {
	struct oprof_labels labels;
	struct oprof_symbols symbols;
	struct kref ref;

	/* Scratch space, under the store's lock. */
	DECLARE_BITMAP(used, OPROF_IMAGES_MAX);
	DECLARE_BITMAP(retired, OPROF_IMAGES_MAX);
	char path[PATH_MAX];
};

/* @bell is rung when a sampler has added an image. */
struct oprof_names *oprof_names_create(struct oprof_bell *bell);
void oprof_names_put(struct oprof_names *names);

/* These need the store's lock. Pinning takes a reference, and unpinning puts it. */
void oprof_names_pin(struct oprof_names *names, const unsigned long *images);
void oprof_names_unpin(struct oprof_names *names, const unsigned long *images);
void oprof_names_pin_symbols(struct oprof_names *names, const u64 *frames, unsigned int depth,
			     int change);
/* Mark the images and symbols of @frames as used. */
void oprof_names_mark(struct oprof_names *names, const u64 *frames, unsigned int depth);

/* Turn a frame from a sampler into one for the store, under the store's lock. */
static __always_inline u64 oprof_name_frame(struct oprof_names *names, u64 frame)
{
	unsigned int id = OPROF_FRAME_IMAGE(frame);

	if (id == OPROF_ID_ADDRESS)
		return oprof_symbol_frame(&names->symbols, &names->labels, (unsigned long)frame);
	id = names->labels.by_id[id].canonical;
	return id ? oprof_frame(id, OPROF_FRAME_OFFSET(frame)) : OPROF_FRAME_UNKNOWN;
}

static inline const struct oprof_image *oprof_frame_image(const struct oprof_names *names,
							  u64 frame)
{
	return &names->labels.images.by_id[OPROF_FRAME_IMAGE(frame)];
}

static inline const struct oprof_label *oprof_frame_label(const struct oprof_names *names,
							  u64 frame)
{
	return &names->labels.by_id[OPROF_FRAME_IMAGE(frame)];
}

static inline bool oprof_frame_in_kernel(const struct oprof_names *names, u64 frame)
{
	unsigned int kind = oprof_frame_image(names, frame)->kind;

	return kind == OPROF_IMAGE_KERNEL || kind == OPROF_IMAGE_MODULE;
}

static inline bool oprof_frame_in_python(const struct oprof_names *names, u64 frame)
{
	return oprof_frame_image(names, frame)->kind == OPROF_IMAGE_PYTHON;
}

static inline bool oprof_frame_has_symbol(const struct oprof_names *names, u64 frame)
{
	return oprof_frame_in_kernel(names, frame) || oprof_frame_in_python(names, frame);
}

static inline void oprof_mark_frames(unsigned long *images, const u64 *frames, unsigned int depth)
{
	while (depth--)
		__set_bit(OPROF_FRAME_IMAGE(frames[depth]), images);
}

#endif /* _OPROF_STORE_NAMES_H */
