/* SPDX-License-Identifier: GPL-2.0 */
/* For programs that drive the unwinder: tables from the tool, and a process's mappings. */
#ifndef OPROF_TEST_TABLES_H
#define OPROF_TEST_TABLES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unwind/unwind.h"

#define MAPPINGS_MAX 256

/* The file's own comes before those of its libraries. NULL if it has none. */
static inline struct oprof_unwind_table *table_of(const char *path)
{
	struct oprof_unwind_table header, *table = NULL;
	FILE *made;

	setenv("IMAGE", path, 1);
	made = popen("\"$OPROF\" unwind-table -o - \"$IMAGE\" 2>&-", "r");
	if (fread(&header, sizeof(header), 1, made)) {
		table = memcpy(malloc(header.size), &header, sizeof(header));
		if (!fread(table + 1, header.size - sizeof(header), 1, made))
			abort();
	}
	pclose(made);
	return table;
}

/* An image's id is its place here, plus one. */
struct known_images {
	char *names[MAPPINGS_MAX];
	unsigned int count;
	bool are_unreadable;
};

static inline u64 image_id(struct unwinder *unwinder, struct known_images *known, const char *name)
{
	for (unsigned int i = 0; i < known->count; i++)
		if (!strcmp(known->names[i], name))
			return i + 1;
	known->names[known->count++] = strdup(name);
	unwinder_set_image(unwinder, known->count,
			   *name && !known->are_unreadable ? table_of(name) : NULL, !*name);
	return known->count;
}

/* @space has room for MAPPINGS_MAX. */
static inline void read_mappings(struct unwinder *unwinder, struct known_images *known,
				 const char *maps_path, struct oprof_mappings_record *space)
{
	FILE *maps = fopen(maps_path, "r");
	char line[1024], *at;

	for (space->count = 0; fgets(line, sizeof(line), maps) && space->count < MAPPINGS_MAX;) {
		struct oprof_mapping *mapping = &space->mappings[space->count];

		if (!strstr(line, " r-xp "))
			continue;
		line[strcspn(line, "\n")] = '\0';
		mapping->start = strtoull(line, &at, 16);
		mapping->end = strtoull(at + 1, &at, 16);
		mapping->frame = strtoull(at + strlen(" r-xp "), &at, 16);
		mapping->frame |= image_id(unwinder, known, at + strcspn(at, "/[")) << 48;
		space->count++;
	}
	fclose(maps);
	unwinder_set_mappings(unwinder, space);
}

static inline u64 frame_at(const struct oprof_mappings_record *space, u64 address)
{
	for (u32 i = 0; i < space->count; i++)
		if (address >= space->mappings[i].start && address < space->mappings[i].end)
			return space->mappings[i].frame + address - space->mappings[i].start;
	return 0;
}

#endif
