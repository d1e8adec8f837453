/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a profile's places to functions and source lines. Files are opened when
 * first needed, and the profile may grow between calls. Images, places and
 * functions are given by position.
 */
#ifndef OPROF_SYMBOLS_SYMBOLIZER_H
#define OPROF_SYMBOLS_SYMBOLIZER_H

#include "recording/profile.h"
#include "symbols/locate.h"
#include "symbols/source.h"

/**
 * struct function - what samples are added up by; every place is in one
 * @name: demangled, in raw bytes. Without a symbol it is like "libz.so.1+0x4e10",
 *	and without a place "[unknown]".
 * @linkage_name: the name as the linker knows it; NULL without a symbol
 * @image: the image that it is in
 * @place: the first place that was found in it
 * @is_jit: its name is from a JIT
 * @is_program: it is in a runtime's language, and not a part of the runtime
 * @is_inlined: it is known only from the places where it was inlined
 */
struct function {
	char *name;
	const char *linkage_name;
	u32 image;
	u32 place;
	bool is_jit;
	bool is_program;
	bool is_inlined;

	/* private: these tell it from the image's other functions */
	u64 key;
	char *identity;
};

struct image_symbols;
struct jit_code;

struct symbolizer {
	const struct profile *profile;
	struct symbol_paths paths;
	struct function *functions;
	u32 nr_functions;
	bool keeps_tiers;	/* JIT code goes by the names that it was given */

	/* private */
	char **python_files;	/* by symbol */
	u32 nr_python_files;
	struct hash_index function_index;
	struct image_symbols **images;
	u32 nr_images;
};

/* A place in its image's file. Addresses are the linker's, as objdump shows them. */
struct code_location {
	struct binary *binary;
	u64 address;
	u64 function_start;
	u64 function_end;	/* both 0 if the function's extent is not known */
};

void symbolizer_init(struct symbolizer *symbolizer, const struct profile *profile,
		     const struct symbol_paths *paths);
void symbolizer_free(struct symbolizer *symbolizer);

/* Returns a position in @symbolizer->functions, which may move. */
u32 symbolizer_function(struct symbolizer *symbolizer, u32 place);

/* Fails if no matching file was found, or the place is not in it. */
bool symbolizer_locate(struct symbolizer *symbolizer, u32 place, struct code_location *location);

/* NULL unless the place is in code from a jitdump. It lasts until another place is resolved. */
const struct jit_code *symbolizer_jit_code(struct symbolizer *symbolizer, u32 place);

/* The source line and the inlined calls at a place; see source_at(). */
unsigned int symbolizer_source(struct symbolizer *symbolizer, u32 place,
			       struct source_frame frames[SOURCE_DEPTH_MAX]);

/* If there are none, symbolizer_problem() says why. */
const struct image_files *symbolizer_files(struct symbolizer *symbolizer, u32 image);

/* Why the image's file or debug data, having been looked for, is not in use; otherwise NULL. */
const char *symbolizer_problem(const struct symbolizer *symbolizer, u32 image);

/* Where names for the image's nameless functions would come from, to be freed; or NULL. */
char *symbolizer_advice(const struct symbolizer *symbolizer, u32 image);

/* An image's name without its directory. */
const char *image_short_name(const struct profile_image *image);

#endif
