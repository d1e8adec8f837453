// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "legacy/names.h"
#include "util/alloc.h"

char *legacy_image_path(const struct profile *profile, u32 position)
{
	const struct profile_image *image = &profile->images[position];
	const char *bare = image->name + (image->name[0] == '[');

	switch (image->kind) {
	case OPROF_IMAGE_KERNEL:
		return xstrdup(profile->system.vmlinux ?: "/no-vmlinux");
	case OPROF_IMAGE_MODULE:
		return xasprintf("/%.*s", (int)strcspn(bare, "]"), bare);
	case OPROF_IMAGE_ANON:
		return xasprintf("anon (tgid:%u)", image->pid);
	default:
		return xstrdup(image->name);
	}
}

u32 legacy_application(const struct profile *profile, const char *command)
{
	for (u32 i = 0; *command && i < profile->nr_images; i++)
		if (profile->images[i].kind == OPROF_IMAGE_FILE &&
		    !strncmp(basename(profile->images[i].name), command, OPROF_COMM_SIZE - 1))
			return i;
	return NO_APPLICATION;
}
