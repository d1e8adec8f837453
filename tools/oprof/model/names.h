/* SPDX-License-Identifier: GPL-2.0 */
/* A set of strings, numbered from 0 in the order that they were added. A zeroed one is empty. */
#ifndef OPROF_MODEL_NAMES_H
#define OPROF_MODEL_NAMES_H

#include "util/hash.h"

struct names {
	char **texts;
	u32 count;
	struct hash_index index;
};

/* These find the string or add a copy, and return its number. */
u32 names_add(struct names *names, const char *text);
__printf(2, 3) u32 names_addf(struct names *names, const char *format, ...);
void names_free(struct names *names);

#endif
