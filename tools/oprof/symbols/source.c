// SPDX-License-Identifier: GPL-2.0
/*
 * libdw finds a unit only through .debug_aranges, which clang does not write, and
 * scans the whole unit for each address. So index the units here, and the
 * functions of each unit that is hit.
 */
#include <dwarf.h>
#include <string.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/demangle.h"
#include "symbols/go.h"
#include "symbols/source.h"
#include "util/alloc.h"
#include "util/hash.h"

#define NESTING_MAX 512
/* DW_AT_GNU_discriminator, which dwarf.h lacks. */
#define AT_DISCRIMINATOR 0x2136

/* Entries, and their ranges. A range's rank is the position of its entry. */
struct die_index {
	Dwarf_Die *dies;
	u32 count;
	struct symbol_table ranges;
};

/* A string of libdw's, and the form in which it is shown. */
struct shown_string {
	const char *raw;
	char *shown;
};

struct source_index {
	struct debug_data *debug;
	bool is_linked;
	struct die_index units;
	struct die_index **functions;	/* for each unit; NULL until it is hit */
	struct shown_string *strings;
	u32 nr_strings;
	struct hash_index string_index;
};

struct function_search {
	const struct source_index *source;
	struct die_index *functions;
};

static void index_die(const struct source_index *source, struct die_index *index, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		struct symbol range = { .start = start, .end = end, .rank = index->count };

		/* The linker moves what it discards to address 0. */
		if (start < end && (start || !source->is_linked))
			symbol_table_add(&index->ranges, &range);
	}
	*array_push(index->dies, index->count) = *die;
}

static void die_index_free(struct die_index *index)
{
	symbol_table_free(&index->ranges);
	free(index->dies);
}

static void note_unreadable(struct source_index *source, const char *part)
{
	debug_note_problem(source->debug, xasprintf("cannot read %s of its debug information: %s",
						    part, dwarf_errmsg(-1)));
}

static struct source_index *index_units(struct binary *binary)
{
	struct source_index *source = xcalloc(1, sizeof(*source));
	Dwarf *dwarf = debug_dwarf(binary);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	int end = 0;

	source->debug = &binary->debug;
	source->is_linked = binary->segments.count;
	while (dwarf && !(end = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))) {
		if (dwarf_tag(&die) == DW_TAG_invalid)
			note_unreadable(source, "a unit");
		else
			index_die(source, &source->units, &die);
	}
	if (end < 0)
		note_unreadable(source, "the units");
	symbol_table_sort(&source->units.ranges);
	source->functions = xcalloc(source->units.count + 1, sizeof(struct die_index *));
	return source;
}

static int index_function(Dwarf_Die *die, void *data)
{
	struct function_search *search = data;

	index_die(search->source, search->functions, die);
	return DWARF_CB_OK;
}

static const char *string_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* 0 if it has none. */
static unsigned int number_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

/* With split DWARF, a unit's functions are in a file of their own. */
static void index_functions(struct source_index *source, Dwarf_Die *unit,
			    struct function_search *search)
{
	Dwarf_Die split = {};
	u8 type;

	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		dwarf_getfuncs(unit, index_function, search, 0);
	else if (split.addr)
		dwarf_getfuncs(&split, index_function, search, 0);
	else
		debug_note_problem(source->debug,
				   xasprintf("inlined calls are left out, as %s was not found",
					     string_attribute(unit, DW_AT_dwo_name) ?: "a .dwo file"));
}

static Dwarf_Die *function_at(struct source_index *source, u32 unit, Dwarf_Addr address)
{
	struct function_search search = { source, source->functions[unit] };
	const struct symbol *range;

	if (!search.functions) {
		search.functions = xcalloc(1, sizeof(*search.functions));
		index_functions(source, &source->units.dies[unit], &search);
		symbol_table_sort(&search.functions->ranges);
		source->functions[unit] = search.functions;
	}
	range = symbol_table_find(&search.functions->ranges, address);
	return range ? &search.functions->dies[range->rank] : NULL;
}

/* Where the shown form of @raw is kept. It is NULL at first. */
static char **shown_form(struct source_index *source, const char *raw)
{
	u32 hash = hash_mix(0, (uintptr_t)raw);
	struct shown_string *string;

	hash_for_each_match(&source->string_index, hash, i)
		if (source->strings[i].raw == raw)
			return &source->strings[i].shown;
	hash_add(&source->string_index, hash, source->nr_strings);
	string = array_push(source->strings, source->nr_strings);
	string->raw = raw;
	return &string->shown;
}

/* libdw has put the unit's folder before some names. If that is relative, it does not show. */
static char *join_path(const char *directory, const char *file)
{
	char *path = xasprintf("%s/%s", directory, file);

	if (strncmp(file, path, strlen(directory) + 1) != 0 ||
	    (access(file, F_OK) && !access(path, F_OK)))
		return path;
	free(path);
	return xstrdup(file);
}

static const char *file_path(struct source_index *source, Dwarf_Die *unit, const char *file)
{
	const char *directory;
	char **path;

	if (!file || file[0] == '/')
		return file;
	directory = string_attribute(unit, DW_AT_comp_dir);
	if (!directory || !*directory || !strcmp(directory, "."))
		return file;
	path = shown_form(source, file);
	if (!*path)
		*path = join_path(directory, file);
	return *path;
}

/* @function may be an inlined call. */
static void note_function(struct source_frame *frame, Dwarf_Die *function)
{
	frame->start_line = number_attribute(function, DW_AT_decl_line);
	frame->linkage_name = string_attribute(function, DW_AT_linkage_name) ?:
			      string_attribute(function, DW_AT_MIPS_linkage_name) ?:
			      string_attribute(function, DW_AT_name);
}

static const char *inlined_name(struct source_index *source, const char *raw)
{
	char **name;

	if (!raw)
		return "[inlined]";
	name = shown_form(source, raw);
	if (!*name)
		*name = demangle(raw);
	return *name;
}

/* The file's number is one of the unit that has the attribute, which may not be @die's. */
static struct source_frame position_of(struct source_index *source, Dwarf_Die *die,
				       unsigned int file_name, unsigned int line_name)
{
	struct source_frame frame = { .line = number_attribute(die, line_name) };
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (!dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &number) &&
	    dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) &&
	    !dwarf_getsrcfiles(&unit, &files, NULL))
		frame.file = file_path(source, &unit, dwarf_filesrc(files, number, NULL, NULL));
	return frame;
}

static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope))
		if (dwarf_haspc(scope, address) > 0)
			return true;
	return false;
}

/* The inlined calls around @address, outermost first. */
static unsigned int inlined_calls(Dwarf_Die scope, Dwarf_Addr address, Dwarf_Die *calls)
{
	unsigned int count = 0;

	for (int i = 0; i < NESTING_MAX && count < SOURCE_DEPTH_MAX - 1; i++) {
		if (!enter_scope(&scope, address))
			break;
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			calls[count++] = scope;
	}
	return count;
}

static const struct symbol *find_unit(struct binary *binary, u64 address)
{
	if (!binary->source)
		binary->source = index_units(binary);
	return symbol_table_find(&binary->source->units.ranges, address);
}

static struct source_frame without_dwarf(const struct binary *binary, u64 address)
{
	return binary->go ? go_source_at(binary->go, address) : (struct source_frame){};
}

struct source_frame source_definition(struct binary *binary, u64 address)
{
	const struct symbol *range = find_unit(binary, address);
	struct source_index *source = binary->source;
	Dwarf_Die *function = range ? function_at(source, range->rank, address) : NULL;

	if (!function)
		return without_dwarf(binary, address);
	return position_of(source, function, DW_AT_decl_file, DW_AT_decl_line);
}

unsigned int source_at(struct binary *binary, u64 address,
		       struct source_frame frames[SOURCE_DEPTH_MAX])
{
	Dwarf_Die calls[SOURCE_DEPTH_MAX], *unit, *function;
	const struct symbol *range = find_unit(binary, address);
	struct source_index *source = binary->source;
	unsigned int nr_calls;
	Dwarf_Line *line;
	Dwarf_Lines *lines;
	size_t nr_lines;
	int number = 0;

	if (!range) {
		frames[0] = without_dwarf(binary, address);
		return !!frames[0].file;
	}
	unit = &source->units.dies[range->rank];
	if (dwarf_hasattr(unit, DW_AT_stmt_list) && dwarf_getsrclines(unit, &lines, &nr_lines))
		note_unreadable(source, "the lines");
	line = dwarf_getsrc_die(unit, address);
	if (!line)
		return 0;
	dwarf_lineno(line, &number);
	frames[0] = (struct source_frame){
		.file = file_path(source, unit, dwarf_linesrc(line, NULL, NULL)),
		.line = number,
	};
	dwarf_linediscriminator(line, &frames[0].discriminator);

	function = function_at(source, range->rank, address);
	nr_calls = function ? inlined_calls(*function, address, calls) : 0;
	for (unsigned int i = 0; i < nr_calls; i++) {
		Dwarf_Die *call = &calls[nr_calls - 1 - i];

		note_function(&frames[i], call);
		frames[i].function = inlined_name(source, frames[i].linkage_name);
		frames[i + 1] = position_of(source, call, DW_AT_call_file, DW_AT_call_line);
		frames[i + 1].discriminator = number_attribute(call, AT_DISCRIMINATOR);
	}
	if (function)
		note_function(&frames[nr_calls], function);
	return nr_calls + 1;
}

void source_index_free(struct source_index *index)
{
	if (!index)
		return;
	for (u32 i = 0; i < index->units.count; i++) {
		if (index->functions[i])
			die_index_free(index->functions[i]);
		free(index->functions[i]);
	}
	for (u32 i = 0; i < index->nr_strings; i++)
		free(index->strings[i].shown);
	hash_free(&index->string_index);
	die_index_free(&index->units);
	free(index->functions);
	free(index->strings);
	free(index);
}
