/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorder does with each image while its file can still be had. Only
 * errands touch the file, so a filesystem that hangs costs just its own names.
 */
#ifndef OPROF_RECORD_IMAGES_H
#define OPROF_RECORD_IMAGES_H

#include "recording/profile.h"

struct images {
	int buffer;
	struct unwinder *unwinder;	/* NULL unless snapshots are wanted */
	struct image_errand *awaited;	/* those that read files for it */
};

void images_init(struct images *images, int buffer, bool unwinds);
/* To be called while @buffer is still open. Includes images_wait(). */
void images_destroy(struct images *images);

/* See struct stream_hooks. */
void images_add(struct images *images, const struct oprof_image_record *record,
		struct profile_image *image);
void images_set_mappings(struct images *images, const struct oprof_mappings_record *record);
u32 images_unwind(struct images *images, const struct oprof_snapshot_record *record,
		  __u64 *frames, bool *truncated);

/* Begin to bring the cache down to its limit. */
void images_trim(void);
/* Wait until all that names the samples so far has been kept, or is stuck. */
void images_wait(void);

#endif
