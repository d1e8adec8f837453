/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the very file that was sampled. */
#ifndef OPROF_SYMBOLS_LOCATE_H
#define OPROF_SYMBOLS_LOCATE_H

#include "recording/profile.h"

struct binary;
struct jit_map;

/* What the user said about where files are. Each may be NULL. */
struct symbol_paths {
	const char *sysroot;	/* a copy of the profiled machine's root */
	const char *vmlinux;
	const char *image_path;	/* more directories to search, separated by commas */
};

/* An image is one ELF file, unless it is an archive that libraries are mapped from. */
struct image_files {
	struct binary **binaries;
	u32 count;
	char *problem;		/* why there is none */
};

/* Opens a file whose build ID is that of @image, or its size and time if it has none. */
void locate_image(const struct profile *profile, const struct profile_image *image,
		  const struct symbol_paths *paths, struct image_files *files);
void image_files_free(struct image_files *files);

/* Reads the JIT maps and jitdumps that there are for an anonymous image. */
void locate_jit_maps(const struct profile *profile, const struct profile_image *image,
		     const struct symbol_paths *paths, struct jit_map *map);

#endif
