// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/resource.h>

#include "symbols/binary.h"
#include "symbols/cache.h"
#include "symbols/demangle.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/symbolizer.h"
#include "util/alloc.h"

struct image_symbols {
	struct binary *binary;
	char *problem;
	struct kernel_index kernel;
	struct jit_map jit;
	bool have_jit;
	bool has_nameless;
};

/* Each image keeps its file and its debug file open. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

void symbolizer_init(struct symbolizer *symbolizer, const struct profile *profile,
		     const struct symbol_paths *paths)
{
	*symbolizer = (struct symbolizer){ .profile = profile, .paths = *paths };
	raise_file_limit();
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	for (u32 i = 0; i < symbolizer->nr_images; i++) {
		struct image_symbols *symbols = symbolizer->images[i];

		jit_map_free(&symbols->jit);
		kernel_index_free(&symbols->kernel);
		binary_close(symbols->binary);
		free(symbols->problem);
		free(symbols);
	}
	for (u32 i = 0; i < symbolizer->nr_functions; i++)
		free(symbolizer->functions[i].name);
	hash_free(&symbolizer->function_index);
	free(symbolizer->functions);
	free(symbolizer->images);
	*symbolizer = (struct symbolizer){};
}

const char *image_short_name(const struct profile_image *image)
{
	return image->kind == OPROF_IMAGE_FILE ? basename(image->name) : image->name;
}

static bool is_kernel_code(const struct profile_image *image)
{
	return image->kind == OPROF_IMAGE_KERNEL || image->kind == OPROF_IMAGE_MODULE;
}

static struct image_symbols *symbols_of(struct symbolizer *symbolizer, u32 image)
{
	while (symbolizer->nr_images <= image) {
		struct image_symbols *symbols = xcalloc(1, sizeof(*symbols));

		*array_push(symbolizer->images, symbolizer->nr_images) = symbols;
	}
	return symbolizer->images[image];
}

struct binary *symbolizer_binary(struct symbolizer *symbolizer, u32 image)
{
	const struct profile_image *identity = &symbolizer->profile->images[image];
	struct image_symbols *symbols = symbols_of(symbolizer, image);

	if (symbols->binary || symbols->problem)
		return symbols->binary;
	symbols->binary = locate_binary(symbolizer->profile, identity, &symbolizer->paths,
					&symbols->problem);
	if (symbols->binary && is_kernel_code(identity))
		kernel_index_read(&symbols->kernel, symbols->binary);
	return symbols->binary;
}

static const struct symbol *jit_symbol(struct symbolizer *symbolizer,
				       const struct profile_place *place)
{
	const struct profile *profile = symbolizer->profile;
	struct image_symbols *symbols = symbols_of(symbolizer, place->image);

	if (!symbols->have_jit) {
		locate_jit_maps(profile, &profile->images[place->image], &symbolizer->paths,
				&symbols->jit);
		symbols->have_jit = true;
	}
	return symbol_table_find(&symbols->jit.table, place->offset);
}

static bool in_file(const struct profile *profile, const struct profile_place *place)
{
	enum oprof_image_kind kind = profile->images[place->image].kind;

	return place->offset != PROFILE_NO_OFFSET &&
	       (kind == OPROF_IMAGE_FILE || kind == OPROF_IMAGE_VDSO);
}

/* The name of the function at @offset, for which there is @symbol or nothing. */
static char *make_name(const struct profile_image *image, const struct symbol *symbol, u64 offset)
{
	char *target, *name;

	if (offset == PROFILE_NO_OFFSET)
		return xstrdup("[unknown]");
	if (!symbol || !symbol->name)
		return xasprintf("%s+0x%llx", image_short_name(image), offset);
	if (image->kind == OPROF_IMAGE_ANON)
		return xstrdup(symbol->name);

	target = demangle(symbol->name);
	if (!symbol->is_stub)
		return target;
	name = xasprintf("%s@plt", target);
	free(target);
	return name;
}

/* Finds the symbol around a place, and sets @key to what all places in it have in common. */
static const struct symbol *find_symbol(struct symbolizer *symbolizer,
					const struct profile_place *place, u64 *key)
{
	const struct profile_image *image = &symbolizer->profile->images[place->image];
	const struct symbol *symbol = NULL;
	struct binary *binary;
	u64 address;

	*key = place->offset;
	if (in_file(symbolizer->profile, place)) {
		binary = symbolizer_binary(symbolizer, place->image);
		if (binary && segments_address(&binary->segments, place->offset, &address))
			symbol = binary_symbol_at(binary, address);
		if (symbol)
			*key -= address - symbol->start;
	} else if (image->kind == OPROF_IMAGE_ANON) {
		symbol = jit_symbol(symbolizer, place);
		if (symbol)
			*key = symbol->start;
	} else {
		*key = PROFILE_NO_OFFSET;
	}
	return symbol;
}

u32 symbolizer_function(struct symbolizer *symbolizer, u32 place)
{
	const struct profile *profile = symbolizer->profile;
	const struct profile_place *where = &profile->places[place];
	const struct profile_image *image = &profile->images[where->image];
	bool named_by_driver = is_kernel_code(image) && where->symbol != PROFILE_NO_SYMBOL;
	struct function function = { .image = where->image, .place = place, .key = where->symbol };
	const struct symbol *symbol = NULL;
	u32 hash;

	if (!named_by_driver)
		symbol = find_symbol(symbolizer, where, &function.key);

	hash = hash_mix(function.image, function.key);
	hash_for_each_match(&symbolizer->function_index, hash, i)
		if (symbolizer->functions[i].image == function.image &&
		    symbolizer->functions[i].key == function.key)
			return i;

	if (named_by_driver) {
		function.linkage_name = profile->symbols[where->symbol].name;
		function.name = demangle(function.linkage_name);
	} else {
		function.linkage_name = symbol ? symbol->name : NULL;
		function.name = make_name(image, symbol, function.key);
		if (!function.linkage_name && function.key != PROFILE_NO_OFFSET)
			symbols_of(symbolizer, function.image)->has_nameless = true;
	}
	hash_add(&symbolizer->function_index, hash, symbolizer->nr_functions);
	*array_push(symbolizer->functions, symbolizer->nr_functions) = function;
	return symbolizer->nr_functions - 1;
}

bool symbolizer_locate(struct symbolizer *symbolizer, u32 place, struct code_location *location)
{
	const struct profile *profile = symbolizer->profile;
	const struct profile_place *where = &profile->places[place];
	const struct symbol *symbol;
	struct binary *binary;

	if (where->symbol == PROFILE_NO_SYMBOL && !in_file(profile, where))
		return false;
	binary = symbolizer_binary(symbolizer, where->image);
	if (!binary || where->offset == PROFILE_NO_OFFSET)
		return false;

	if (where->symbol != PROFILE_NO_SYMBOL) {
		symbol = kernel_index_find(&symbols_of(symbolizer, where->image)->kernel, binary,
					   &profile->symbols[where->symbol]);
		if (!symbol || where->offset >= symbol->end - symbol->start)
			return false;
		location->address = symbol->start + where->offset;
		/* A label ends where the next symbol starts, which only the sorted table shows. */
		if (symbol->is_label)
			symbol = symbol_table_find(binary_functions(binary), location->address);
	} else {
		if (!segments_address(&binary->segments, where->offset, &location->address))
			return false;
		symbol = binary_symbol_at(binary, location->address);
	}
	location->binary = binary;
	location->function_start = symbol ? symbol->start : 0;
	location->function_end = symbol ? symbol->end : 0;
	return true;
}

unsigned int symbolizer_source(struct symbolizer *symbolizer, u32 place,
			       struct source_frame frames[SOURCE_DEPTH_MAX])
{
	struct code_location location;

	if (!symbolizer_locate(symbolizer, place, &location))
		return 0;
	return source_at(location.binary, location.address, frames);
}

const char *symbolizer_problem(const struct symbolizer *symbolizer, u32 image)
{
	return image < symbolizer->nr_images ? symbolizer->images[image]->problem : NULL;
}

char *symbolizer_advice(const struct symbolizer *symbolizer, u32 image)
{
	const struct profile_image *identity = &symbolizer->profile->images[image];
	const struct image_symbols *symbols;
	const char *link;
	char *entry, *advice;
	GElf_Word crc;

	if (image >= symbolizer->nr_images || !symbolizer->images[image]->has_nameless)
		return NULL;
	symbols = symbolizer->images[image];
	if (identity->kind == OPROF_IMAGE_ANON && symbols->jit.table.count)
		return xstrdup("its JIT map leaves out some code, or gives it several names");
	if (identity->kind == OPROF_IMAGE_ANON)
		return xasprintf("have its JIT compiler write /tmp/perf-%u.map",
				 identity->ns_pid ?: identity->pid);
	if (!symbols->binary || symbols->binary->names_locals || identity->kind != OPROF_IMAGE_FILE)
		return NULL;

	if (!identity->build_id_size) {
		link = dwelf_elf_gnu_debuglink(symbols->binary->elf, &crc);
		return link ? xasprintf("stripped; put its debug file, %s, beside it", link) :
			      xstrdup("stripped, with no link to a debug file; rebuild it with -g");
	}
	entry = cache_entry_name(identity);
	advice = xasprintf("stripped; install its debug package, for %s/usr/lib/debug/%s.debug, or set DEBUGINFOD_URLS",
			   symbolizer->paths.sysroot ?: "", entry);
	free(entry);
	return advice;
}
