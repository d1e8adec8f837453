/* SPDX-License-Identifier: GPL-2.0 */
/* A strict reader of "buffer": whatever breaks the documented format fails the test. */
#ifndef OPROF_TEST_STREAM_H
#define OPROF_TEST_STREAM_H

#include <linux/oprof.h>
#include <stddef.h>

#include "profile.h"

struct stream {
	int fd;
	char *bytes;
	size_t size;
	size_t capacity;
};

struct stream open_stream(int flags);
/* Read in pieces of @size until the end or EAGAIN. Returns 0 or that errno. */
int drain_stream(struct stream *stream, size_t size);

/* The record of @type after @record, or the first for NULL. NULL at the end. */
const void *next_record(const struct stream *stream, const void *record, unsigned int type);
const struct oprof_image_record *find_image(const struct stream *stream, const char *name);

/* A row for each SAMPLES or SNAPSHOT record, by its innermost frame. */
struct profile *stream_profile(const struct stream *stream);

#endif /* OPROF_TEST_STREAM_H */
