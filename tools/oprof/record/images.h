/* SPDX-License-Identifier: GPL-2.0 */
/* What the recorder does with each image while its file can still be had. */
#ifndef OPROF_RECORD_IMAGES_H
#define OPROF_RECORD_IMAGES_H

#include "recording/profile.h"

struct images {
	int buffer;
	struct unwinder *unwinder;	/* NULL unless snapshots are wanted */
	const char *directory;		/* where JIT maps go, or NULL */
};

void images_init(struct images *images, int buffer, bool unwinds);
void images_destroy(struct images *images);

/* See struct stream_hooks. */
void images_add(struct images *images, const struct oprof_image_record *record,
		struct profile_image *image);
void images_set_mappings(struct images *images, const struct oprof_mappings_record *record);
u32 images_unwind(struct images *images, const struct oprof_snapshot_record *record,
		  __u64 *frames, bool *truncated);

/* Make sure that all that is needed to name @profile's places has been kept. */
void images_complete(const struct profile *profile, const char *directory);

#endif
