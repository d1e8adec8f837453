/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorder does with each image while its file can still be had. Only
 * errands touch the file, so a filesystem that hangs costs just its own names.
 */
#ifndef OPROF_RECORD_IMAGES_H
#define OPROF_RECORD_IMAGES_H

#include "control/session.h"
#include "control/settings.h"
#include "record/preload.h"
#include "recording/profile.h"

enum python_frames { PYTHON_WANTED, PYTHON_UNWANTED, PYTHON_FORBIDDEN };

struct images {
	int buffer;
	int fs;				/* of the session that takes tables, or -1 */
	bool has_own_tables;		/* the user has loaded some, which are not to be replaced */
	enum python_frames python;
	struct unwinder *unwinder;	/* NULL unless tables are to be made */
	struct image_errand *awaited;	/* those that make them */
	struct preloaded preloaded;
};

void images_init(struct images *images, const struct claim *claim, const struct sampling *sampling);
/* To be called while @buffer is still open. Includes images_wait(). */
void images_destroy(struct images *images);

/* See struct stream_hooks. */
void images_add(struct images *images, const struct oprof_image_record *record,
		struct profile_image *image);
void images_set_mappings(struct images *images, const struct oprof_mappings_record *record);
u32 images_unwind(struct images *images, const struct oprof_snapshot_record *record,
		  __u64 *frames, bool *truncated);

/* Begin to bring the cache down to its limit. The copies that @profile needs go last. */
void images_trim(const struct profile *profile);
/* Wait until all that names the samples so far has been kept, or is stuck. */
void images_wait(void);

#endif
