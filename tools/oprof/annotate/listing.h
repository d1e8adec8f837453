/* SPDX-License-Identifier: GPL-2.0 */
/* Source files, with samples on their lines. */
#ifndef OPROF_ANNOTATE_LISTING_H
#define OPROF_ANNOTATE_LISTING_H

#include <stdio.h>

#include "annotate/tally.h"
#include "symbols/source_file.h"

struct sampled_line {
	unsigned int number;
	struct count *counts;
};

struct source_file {
	const char *name;		/* as the debug information has it */
	s64 built;			/* when its image was last modified; 0 if not known */
	struct count *counts;
	struct sampled_line *sampled;	/* in ascending order */
	u32 nr_sampled;

	/* From listing_read(): */
	bool was_read;
	char *path;			/* where it was found, without links or ".." */
	char *text;			/* NULL if it was not found */
	char **lines;
	u32 nr_lines;
};

struct listing {
	const struct tally *tally;
	struct source_paths paths;
	struct source_file **files;
	u32 nr_files;
	struct hash_index file_index;
};

/* Finds the file or adds it, without samples. */
struct source_file *listing_file(struct listing *listing, const char *name,
				 const struct subject *subject);
/* Adds a located subject's samples to their lines. */
void listing_add(struct listing *listing, const struct subject *subject);
/* The files with samples, hottest first, and then NULL. The caller frees the array. */
struct source_file **listing_sorted(const struct listing *listing);
void listing_free(struct listing *listing);

/* Says nothing. */
bool listing_can_read(const struct listing *listing, const char *name);
/* Warns, once, if the file is missing or newer than its image. */
bool listing_read(const struct listing *listing, struct source_file *file);
/* The text of a line, counting from 1; "" if there is none. */
const char *source_line(const struct source_file *file, unsigned int number);
/* The samples of a line, or NULL. */
const struct count *source_counts(const struct source_file *file, unsigned int number);

/* Prints source or assembly with its control characters escaped, tabs apart. */
void fputs_code(const char *text, bool expand_tabs, FILE *out);

#endif
