// SPDX-License-Identifier: GPL-2.0
/*
 * replay BUFFER ROOT: unwind the snapshots in a copy of the driver's buffer, whose
 * files are below ROOT. Prints each one's user frames as "IMAGE+OFFSET", innermost
 * first. This takes the unwinder to guests that have only the libc-only recorder.
 */
#include <limits.h>

#include "tables.h"

#define DEPTH_MAX 256

static char *names[UINT16_MAX + 1];

static void add_image(struct unwinder *unwinder, const struct oprof_image_record *image,
		      const char *root)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s%s", root, image->name);
	names[image->id] = strdup(image->name);
	unwinder_set_image(unwinder, image->id, table_of(path), false);
}

static void print_stack(struct unwinder *unwinder, const struct oprof_snapshot_record *snapshot)
{
	u64 frames[DEPTH_MAX];
	bool truncated;
	u32 depth = unwinder_unwind(unwinder, snapshot, frames, DEPTH_MAX, &truncated);

	for (u32 i = snapshot->key.depth - 1; i < depth; i++)
		printf("%s+%llx ", names[OPROF_FRAME_IMAGE(frames[i])], OPROF_FRAME_OFFSET(frames[i]));
	puts(truncated ? "[truncated]" : "");
}

int main(int argc, char **argv)
{
	static u64 room[OPROF_RECORD_MAX / sizeof(u64)];
	struct oprof_record *record = (void *)room;
	struct unwinder *unwinder = unwinder_new();
	FILE *buffer = fopen(argv[1], "r");

	while (fread(record, sizeof(*record), 1, buffer) &&
	       fread(record + 1, record->size - sizeof(*record), 1, buffer)) {
		if (record->type == OPROF_RECORD_IMAGE)
			add_image(unwinder, (void *)record, argv[2]);
		else if (record->type == OPROF_RECORD_MAPPINGS)
			unwinder_set_mappings(unwinder, (void *)record);
		else if (record->type == OPROF_RECORD_SNAPSHOT)
			print_stack(unwinder, (void *)record);
	}
	unwinder_free(unwinder);
	return fclose(buffer);
}
