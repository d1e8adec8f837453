// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/cache.h"
#include "symbols/demangle.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/language.h"
#include "symbols/symbolizer.h"
#include "util/alloc.h"

struct image_symbols {
	struct image_files files;
	struct kernel_index kernel;
	struct jit_map jit;
	bool have_jit;
};

void symbolizer_init(struct symbolizer *symbolizer, const struct profile *profile,
		     const struct symbol_paths *paths)
{
	*symbolizer = (struct symbolizer){ .profile = profile, .paths = *paths };
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	for (u32 i = 0; i < symbolizer->nr_images; i++) {
		struct image_symbols *symbols = symbolizer->images[i];

		jit_map_free(&symbols->jit);
		kernel_index_free(&symbols->kernel);
		image_files_free(&symbols->files);
		free(symbols);
	}
	for (u32 i = 0; i < symbolizer->nr_functions; i++) {
		free(symbolizer->functions[i].name);
		free(symbolizer->functions[i].identity);
	}
	for (u32 i = 0; i < symbolizer->nr_python_files; i++)
		free(symbolizer->python_files[i]);
	free(symbolizer->python_files);
	hash_free(&symbolizer->function_index);
	free(symbolizer->functions);
	free(symbolizer->images);
	*symbolizer = (struct symbolizer){};
}

const char *image_short_name(const struct profile_image *image)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): every image has a name */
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

const struct image_files *symbolizer_files(struct symbolizer *symbolizer, u32 image)
{
	const struct profile_image *identity = &symbolizer->profile->images[image];
	struct image_symbols *symbols = symbols_of(symbolizer, image);
	struct image_files *files = &symbols->files;

	if (files->count || files->problem)
		return files;
	locate_image(symbolizer->profile, identity, &symbolizer->paths, files);
	if (files->count && is_kernel_code(identity))
		kernel_index_read(&symbols->kernel, files->binaries[0]);
	return files;
}

/* The binary that has a place in a file, and the place's address there; or NULL. */
static struct binary *binary_at(struct symbolizer *symbolizer, const struct profile_place *place,
				u64 *address)
{
	const struct image_files *files = symbolizer_files(symbolizer, place->image);

	for (u32 i = 0; i < files->count; i++) {
		struct binary *binary = files->binaries[i];

		if (segments_address(&binary->segments, place->offset - binary->span.offset, address))
			return binary;
	}
	return NULL;
}

static const struct symbol *jit_symbol(struct symbolizer *symbolizer,
				       const struct profile_place *place)
{
	const struct profile *profile = symbolizer->profile;
	struct image_symbols *symbols = symbols_of(symbolizer, place->image);

	/* Under "top", the process goes on compiling. */
	if (!symbols->have_jit ||
	    (!profile->inputs && !symbol_table_find(&symbols->jit.table, place->offset))) {
		locate_jit_maps(profile, &profile->images[place->image], &symbolizer->paths,
				&symbols->jit);
		symbols->have_jit = true;
	}
	return symbol_table_find(&symbols->jit.table, place->offset);
}

const struct jit_code *symbolizer_jit_code(struct symbolizer *symbolizer, u32 place)
{
	const struct profile_place *where = &symbolizer->profile->places[place];

	if (symbolizer->profile->images[where->image].kind != OPROF_IMAGE_ANON)
		return NULL;
	return jit_map_code(&symbols_of(symbolizer, where->image)->jit, where->offset);
}

/* The one frame that a place in JIT code stands for: the outermost, unless it names another. */
static struct source_frame jit_frame(struct symbolizer *symbolizer, u32 place)
{
	const struct profile_place *where = &symbolizer->profile->places[place];
	const struct jit_code *code = symbolizer_jit_code(symbolizer, place);
	struct source_frame frames[SOURCE_DEPTH_MAX];
	unsigned int depth = code ? jit_code_source(code, where->offset, frames) : 0;

	return depth ? frames[min(where->symbol, depth - 1)] : (struct source_frame){};
}

/* A JIT compiles one function again and again, and in pieces. */
static void identify_jit(struct symbolizer *symbolizer, struct function *function)
{
	const struct profile_place *place = &symbolizer->profile->places[function->place];
	const struct symbol *listed = jit_symbol(symbolizer, place);
	struct plain_name plain = {};

	if (!listed)
		return;
	if (!listed->name) {
		function->key = listed->start;
		function->name = xasprintf("%s+0x%llx [ambiguous]",
					   symbolizer->profile->images[place->image].name, listed->start);
		return;
	}
	function->key = 0;
	function->is_jit = true;
	function->linkage_name = jit_frame(symbolizer, function->place).function ?: listed->name;
	function->is_program = plain_jit_name(function->linkage_name, &plain);
	if (function->is_program && !symbolizer->keeps_tiers) {
		function->name = plain.shown;
		function->identity = plain.identity;
		return;
	}
	function->name = xstrdup(function->linkage_name);
	function->identity = xstrdup(function->linkage_name);
	free(plain.shown);
	free(plain.identity);
}

static void identify_python(const struct profile *profile, struct function *function)
{
	u32 symbol = profile->places[function->place].symbol;

	function->key = symbol;
	function->is_program = true;
	function->linkage_name = symbol == PROFILE_NO_SYMBOL ? NULL : profile->symbols[symbol].name;
	function->name = plain_python_name(function->linkage_name ?: PROFILE_PYTHON);
}

static bool in_file(const struct profile *profile, const struct profile_place *place)
{
	enum oprof_image_kind kind = profile->images[place->image].kind;

	return place->offset != PROFILE_NO_OFFSET &&
	       (kind == OPROF_IMAGE_FILE || kind == OPROF_IMAGE_VDSO);
}

/*
 * Sets what all places in a function have in common: its key and its linker's name,
 * and in a runtime its own name too.
 * Returns its symbol, if it is in a file, which is then @binary.
 */
static const struct symbol *identify(struct symbolizer *symbolizer, struct function *function,
				     struct binary **binary)
{
	const struct profile *profile = symbolizer->profile;
	const struct profile_place *place = &profile->places[function->place];
	const struct profile_image *image = &profile->images[place->image];
	const struct symbol *symbol = NULL;
	u64 address;

	function->key = place->offset;
	if (is_kernel_code(image) && place->symbol != PROFILE_NO_SYMBOL) {
		function->key = place->symbol;
		function->linkage_name = profile->symbols[place->symbol].name;
	} else if (in_file(profile, place)) {
		*binary = binary_at(symbolizer, place, &address);
		symbol = *binary ? binary_symbol_at(*binary, address) : NULL;
		if (symbol) {
			function->key -= address - symbol->start;
			function->linkage_name = symbol->name;
		}
	} else if (image->kind == OPROF_IMAGE_ANON) {
		identify_jit(symbolizer, function);
	} else if (image->kind == OPROF_IMAGE_PYTHON) {
		identify_python(profile, function);
	} else if (image_is_wait(image)) {
		function->key = place->symbol;
		function->linkage_name = place->symbol == PROFILE_NO_SYMBOL ? image->name :
					 profile->symbols[place->symbol].name;
	} else {
		function->key = PROFILE_NO_OFFSET;
		if (image_is_late(image))
			function->linkage_name = PROFILE_LATE;
	}
	return symbol;
}

static char *make_name(const struct profile_image *image, const struct function *function)
{
	if (function->linkage_name)
		return demangle(function->linkage_name);
	if (function->key == PROFILE_NO_OFFSET)
		return xstrdup("[unknown]");
	return xasprintf("%s+0x%llx", image_short_name(image), function->key);
}

static bool same_function(const struct function *a, const struct function *b)
{
	return a->image == b->image && a->key == b->key &&
	       (a->identity && b->identity ? !strcmp(a->identity, b->identity) :
					     a->linkage_name == b->linkage_name);
}

u32 symbolizer_function(struct symbolizer *symbolizer, u32 place)
{
	const struct profile *profile = symbolizer->profile;
	struct function function = { .image = profile->places[place].image, .place = place };
	struct binary *binary = NULL;
	const struct symbol *symbol = identify(symbolizer, &function, &binary);
	u32 hash = hash_mix(function.image,
			    function.identity ? hash_string(function.identity) : function.key);

	hash_for_each_match(&symbolizer->function_index, hash, i) {
		if (!same_function(&symbolizer->functions[i], &function))
			continue;
		free(function.name);
		free(function.identity);
		return i;
	}

	if (symbol && symbol->name)
		function.name = binary_symbol_name(binary, symbol);
	else if (!function.name)
		function.name = make_name(&profile->images[function.image], &function);
	hash_add(&symbolizer->function_index, hash, symbolizer->nr_functions);
	*array_push(symbolizer->functions, symbolizer->nr_functions) = function;
	return symbolizer->nr_functions - 1;
}

bool symbolizer_locate(struct symbolizer *symbolizer, u32 place, struct code_location *location)
{
	const struct profile *profile = symbolizer->profile;
	const struct profile_place *where = &profile->places[place];
	const struct image_files *files;
	const struct symbol *symbol;
	struct binary *binary;

	if (!in_file(profile, where) &&
	    !(where->symbol != PROFILE_NO_SYMBOL && is_kernel_code(&profile->images[where->image])))
		return false;
	files = symbolizer_files(symbolizer, where->image);
	if (!files->count || where->offset == PROFILE_NO_OFFSET)
		return false;

	if (where->symbol != PROFILE_NO_SYMBOL) {
		binary = files->binaries[0];
		symbol = kernel_index_find(&symbols_of(symbolizer, where->image)->kernel, binary,
					   &profile->symbols[where->symbol]);
		if (!symbol || where->offset >= symbol->end - symbol->start)
			return false;
		location->address = symbol->start + where->offset;
		/* A label ends where the next symbol starts, which only the sorted table shows. */
		if (symbol->is_label)
			symbol = symbol_table_find(binary_functions(binary), location->address);
	} else {
		binary = binary_at(symbolizer, where, &location->address);
		if (!binary)
			return false;
		symbol = binary_symbol_at(binary, location->address);
	}
	location->binary = binary;
	location->function_start = symbol ? symbol->start : 0;
	location->function_end = symbol ? symbol->end : 0;
	return true;
}

static struct source_frame python_frame(struct symbolizer *symbolizer,
					const struct profile_place *place)
{
	const char *symbol;
	char **file;

	if (place->symbol == PROFILE_NO_SYMBOL || !place->offset || place->offset > UINT32_MAX)
		return (struct source_frame){};
	while (symbolizer->nr_python_files <= place->symbol)
		array_push(symbolizer->python_files, symbolizer->nr_python_files);
	file = &symbolizer->python_files[place->symbol];
	symbol = symbolizer->profile->symbols[place->symbol].name;
	if (!*file && strchr(symbol, ':'))
		*file = xstrndup(symbol, strrchr(symbol, ':') - symbol);
	return (struct source_frame){ .file = *file, .line = place->offset };
}

unsigned int symbolizer_source(struct symbolizer *symbolizer, u32 place,
			       struct source_frame frames[SOURCE_DEPTH_MAX])
{
	const struct profile_place *where = &symbolizer->profile->places[place];
	enum oprof_image_kind kind = symbolizer->profile->images[where->image].kind;
	struct code_location location;

	if (kind == OPROF_IMAGE_ANON || kind == OPROF_IMAGE_PYTHON) {
		*frames = kind == OPROF_IMAGE_ANON ? jit_frame(symbolizer, place) :
						     python_frame(symbolizer, where);
		frames->function = NULL;
		return !!frames->file;
	}
	if (!symbolizer_locate(symbolizer, place, &location))
		return 0;
	return source_at(location.binary, location.address, frames);
}

const char *symbolizer_problem(const struct symbolizer *symbolizer, u32 image)
{
	const struct image_files *files;

	if (image >= symbolizer->nr_images)
		return NULL;
	files = &symbolizer->images[image]->files;
	for (u32 i = 0; i < files->count; i++)
		if (files->binaries[i]->debug.problem)
			return files->binaries[i]->debug.problem;
	return files->problem;
}

/* Pids are used again, so only the user can tell that a map in /tmp is the recording's. */
static char *advise_on_jit(const struct symbolizer *symbolizer, const struct profile_image *image)
{
	const struct profile *profile = symbolizer->profile;
	u32 pid = image->ns_pid ?: image->pid;
	char *map = xasprintf("%s/tmp/perf-%u.map", symbolizer->paths.sysroot ?: "", pid);
	char *kept, *advice;

	if (profile->nr_directories && !access(map, F_OK)) {
		kept = xasprintf(JIT_MAP_FORMAT, profile->directories[0], image->pid);
		advice = xasprintf("the recording lacks its JIT map; if this is the one, add it: install -D %s %s",
				   map, kept);
		free(kept);
	} else {
		advice = xasprintf("start it under 'oprof record', or have its JIT write /tmp/perf-%u.map%s; for a JVM, record with -p %u --attach",
				   pid, profile->nr_directories ? " before the recording ends" : "",
				   image->pid);
	}
	free(map);
	return advice;
}

char *symbolizer_advice(const struct symbolizer *symbolizer, u32 image)
{
	const struct profile_image *identity = &symbolizer->profile->images[image];
	const struct image_symbols *symbols;
	const struct binary *binary = NULL;
	char *entry, *advice;
	const u8 *build_id;
	const char *link;
	GElf_Word crc;
	size_t size;

	if (image >= symbolizer->nr_images)
		return NULL;
	symbols = symbolizer->images[image];
	if (identity->kind == OPROF_IMAGE_ANON && symbols->jit.table.count)
		return xstrdup("its JIT leaves out some code, or gives it several names");
	if (identity->kind == OPROF_IMAGE_ANON)
		return advise_on_jit(symbolizer, identity);

	for (u32 i = 0; !binary && i < symbols->files.count; i++)
		if (symbols->files.binaries[i]->have_functions &&
		    !symbols->files.binaries[i]->names_locals)
			binary = symbols->files.binaries[i];
	if (!binary || identity->kind != OPROF_IMAGE_FILE)
		return NULL;

	size = binary_build_id(binary, &build_id);
	if (!size) {
		link = dwelf_elf_gnu_debuglink(binary->elf, &crc);
		return link ? xasprintf("stripped; put its debug file, %s, beside it", link) :
			      xstrdup("stripped, with no link to a debug file; record a build that is not");
	}
	entry = cache_build_id_name(build_id, size);
	advice = xasprintf("stripped; set DEBUGINFOD_URLS or install its debug package: %s/usr/lib/debug/%s.debug",
			   symbolizer->paths.sysroot ?: "", entry);
	free(entry);
	return advice;
}
