// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <unistd.h>

#include "record/images.h"
#include "symbols/keep.h"
#include "unwind/unwind.h"

/* Testing OPROF_REPORT lets the compiler drop the calls that REPORT=0 could not link. */
#define can_unwind(images) (OPROF_REPORT && (images)->unwinder)

void images_init(struct images *images, int buffer, bool unwinds)
{
	*images = (struct images){ .buffer = buffer };
	if (OPROF_REPORT && unwinds)
		images->unwinder = unwinder_new();
}

void images_destroy(struct images *images)
{
	if (can_unwind(images))
		unwinder_free(images->unwinder);
}

void images_add(struct images *images, const struct oprof_image_record *record,
		struct profile_image *image)
{
	int fd = -1;

	if (image->kind == OPROF_IMAGE_FILE)
		fd = ioctl(images->buffer, OPROF_IOC_OPEN_IMAGE, &record->cookie);
	if (image->kind == OPROF_IMAGE_ANON && images->directory)
		keep_jit_map(image, images->directory);
	keep_image(image, fd);
	if (can_unwind(images))
		unwinder_add_image(images->unwinder, record, fd);
	if (fd >= 0)
		close(fd);
}

void images_set_mappings(struct images *images, const struct oprof_mappings_record *record)
{
	if (can_unwind(images))
		unwinder_set_mappings(images->unwinder, record);
}

u32 images_unwind(struct images *images, const struct oprof_snapshot_record *record,
		  __u64 *frames, bool *truncated)
{
	if (!can_unwind(images))
		return 0;
	return unwinder_unwind(images->unwinder, record, frames, PROFILE_DEPTH_MAX, truncated);
}

void images_complete(const struct profile *profile, const char *directory)
{
	for (u32 i = 0; i < profile->nr_images; i++)
		if (profile->images[i].kind == OPROF_IMAGE_ANON)
			keep_jit_map(&profile->images[i], directory);
	keep_finish();
}
