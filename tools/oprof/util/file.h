/* SPDX-License-Identifier: GPL-2.0 */
/* Whole-file helpers. They print nothing, and leave the cause in errno. */
#ifndef OPROF_UTIL_FILE_H
#define OPROF_UTIL_FILE_H

#include "util/base.h"

/* Up to the end of the file, with a NUL added; EFBIG beyond @limit. @size may be NULL. */
char *read_fd(int fd, size_t limit, size_t *size);
/* A small text file, less its last newline. */
char *read_text_at(int dir, const char *name);
int write_all(int fd, const void *bytes, size_t size);
/* As execvp() would; @name itself if it is nowhere. To be freed. */
char *find_program(const char *name);
/* Like mkdir -p. */
int make_directories(const char *path);
/* Like rm -r, never following a link. A missing @name is no error. */
int remove_tree_at(int dir, const char *name);

#endif
