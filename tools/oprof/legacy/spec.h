/* SPDX-License-Identifier: GPL-2.0 */
/* OProfile's profile specifications: the operands that choose samples. */
#ifndef OPROF_LEGACY_SPEC_H
#define OPROF_LEGACY_SPEC_H

#include "recording/profile.h"

enum spec_tag {
	SPEC_IMAGE,
	SPEC_IMAGE_EXCLUDE,
	SPEC_LIB_IMAGE,
	SPEC_SESSION,
	SPEC_SESSION_EXCLUDE,
	SPEC_ARCHIVE,
	SPEC_EVENT,
	SPEC_COUNT,
	SPEC_UNIT_MASK,
	SPEC_CPU,
	SPEC_TID,
	SPEC_TGID,
	NR_SPEC_TAGS
};

struct spec {
	char *lists[NR_SPEC_TAGS];	/* with commas between; NULL if not given */
	const char *vmlinux;		/* an operand that is a kernel's file */
};

/* Ends the program on a mistake. */
void spec_parse(struct spec *spec, char **words, int count);
void spec_free(struct spec *spec);

/* A specification's verdict on each of a profile's images and contexts. */
struct spec_cache {
	const struct spec *spec;
	const struct profile *profile;
	u8 *images;
	u8 *contexts;
	u32 *applications;
};

void spec_cache_init(struct spec_cache *cache, const struct spec *spec,
		     const struct profile *profile);
bool spec_selects(const struct spec_cache *cache, const struct profile_stack *stack,
		  bool exclude_dependent);
void spec_cache_free(struct spec_cache *cache);

/* Does @matches hold for any item of @list? A NULL list is empty. */
bool list_any(const char *list, bool (*matches)(const char *item, const void *subject),
	      const void *subject);
bool list_has_name(const char *list, const char *name);

#endif
