// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/go.h"
#include "symbols/section.h"
#include "util/alloc.h"

#define MAGIC_1_18		0xfffffff0
#define MAGIC_1_20		0xfffffff1
/* The word of the runtime's moduledata that says where Go's code starts. */
#define MODULE_TEXT_WORD	22

/* The header: a magic number, these bytes, and then these words. */
enum { HEADER_QUANTUM = 6, HEADER_WORD_SIZE, HEADER_WORDS };
enum { NR_FUNCTIONS, NR_FILES, TEXT, NAMES, UNITS, FILES, VALUES, FUNCTIONS, NR_WORDS };
/* Offsets in a function's record. */
enum { RECORD_NAME = 4, RECORD_SIZES = 16, RECORD_FILES = 20, RECORD_LINES = 24, RECORD_UNIT = 32 };
enum { RECORD_START_LINE_1_20 = 36, RECORD_FLAGS_1_18 = 37, RECORD_FLAGS_1_20 = 41 };
enum { FLAG_OUTERMOST = 1, FLAG_SETS_SP = 2 };

struct go_table {
	Elf *elf;
	const u8 *bytes;
	size_t size;
	u64 words[NR_WORDS];
};

/* What lies outside the table reads as 0, or as no string. */
static u64 number_at(const struct go_table *go, u64 at, unsigned int size)
{
	return at < go->size && size <= go->size - at ? elf_number(go->elf, go->bytes + at, size) : 0;
}

static const char *string_at(const struct go_table *go, u64 at)
{
	if (at >= go->size || !go->bytes[at] || !memchr(go->bytes + at, 0, go->size - at))
		return NULL;
	return (const char *)go->bytes + at;
}

static bool read_header(struct go_table *go, u64 address)
{
	u64 magic = number_at(go, 0, 4), word_size = number_at(go, HEADER_WORD_SIZE, 1);
	u64 *words = go->words;
	struct section module;

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || number_at(go, 4, 2) ||
	    word_size != gelf_fsize(go->elf, ELF_T_ADDR, 1, EV_CURRENT))
		return false;
	for (int i = 0; i < NR_WORDS; i++)
		words[i] = number_at(go, HEADER_WORDS + i * word_size, word_size);
	for (int i = NAMES; i < NR_WORDS; i++)
		if (words[i] >= go->size || (i > NAMES && words[i] <= words[i - 1]))
			return false;

	words[TEXT] = elf_pointer_at(go->elf, address + HEADER_WORDS + TEXT * word_size);
	/* From Go 1.26 on, the header leaves it out. */
	if (!words[TEXT] && section_by_name(go->elf, ".go.module", &module))
		words[TEXT] = elf_pointer_at(go->elf,
					     module.header.sh_addr + MODULE_TEXT_WORD * word_size);
	return words[TEXT] && words[NR_FUNCTIONS] < (go->size - words[FUNCTIONS]) / 8;
}

struct go_table *go_table_open(Elf *elf)
{
	struct go_table go = { .elf = elf };
	struct section section;

	/* A C linker merges it into the last of these. */
	if (!section_by_name(elf, ".go.buildinfo", &section) ||
	    (!section_by_name(elf, ".gopclntab", &section) &&
	     !section_by_name(elf, ".data.rel.ro.gopclntab", &section) &&
	     !section_by_name(elf, ".data.rel.ro", &section)))
		return NULL;
	for (size_t at = 0; at < section.data->d_size; at += 4) {
		go.bytes = (const u8 *)section.data->d_buf + at;
		go.size = section.data->d_size - at;
		if (read_header(&go, section.header.sh_addr + at))
			return memcpy(xmalloc(sizeof(go)), &go, sizeof(go));
	}
	return NULL;
}

/* The index has two numbers for each function, and then the end of the last. */
static u64 function_start(const struct go_table *go, u64 function)
{
	return go->words[TEXT] + number_at(go, go->words[FUNCTIONS] + 8 * function, 4);
}

static u64 function_record(const struct go_table *go, u64 function)
{
	return go->words[FUNCTIONS] + number_at(go, go->words[FUNCTIONS] + 8 * function + 4, 4);
}

static u64 function_field(const struct go_table *go, u64 function, unsigned int field)
{
	return number_at(go, function_record(go, function) + field, 4);
}

static const char *function_name(const struct go_table *go, u64 function)
{
	return string_at(go, go->words[NAMES] + function_field(go, function, RECORD_NAME));
}

void go_read_functions(const struct go_table *go, struct symbol_table *table)
{
	for (u64 i = 0; i < go->words[NR_FUNCTIONS]; i++) {
		struct symbol symbol = {
			.start = function_start(go, i),
			.end = function_start(go, i + 1),
			.name = function_name(go, i),
		};

		if (symbol.name && symbol.start < symbol.end)
			symbol_table_add(table, &symbol);
	}
}

static u32 take_varint(const struct go_table *go, u64 *at)
{
	u32 value = 0, byte = 0x80;

	for (unsigned int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = number_at(go, (*at)++, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/* Pairs of a change to the value, in zigzag, and the length of code that has it. */
struct series {
	u64 first, at;
	u64 start, end;
	u32 value;
};

static struct series series_of(const struct go_table *go, u64 function, unsigned int field)
{
	u64 offset = function_field(go, function, field);
	u64 at = offset ? go->words[VALUES] + offset : 0;

	return (struct series){ at, at, .end = function_start(go, function), .value = -1 };
}

static bool series_next(const struct go_table *go, struct series *series)
{
	bool is_first = series->at == series->first;
	u32 change;

	if (!series->first)
		return false;
	change = take_varint(go, &series->at);
	series->value += change >> 1 ^ -(change & 1);
	series->start = series->end;
	series->end += take_varint(go, &series->at) * number_at(go, HEADER_QUANTUM, 1);
	return change || is_first;
}

static s32 value_at(const struct go_table *go, u64 function, unsigned int field, u64 address)
{
	struct series series = series_of(go, function, field);

	while (series_next(go, &series))
		if (address < series.end)
			return (s32)series.value;
	return -1;
}

void go_read_frames(const struct go_table *go, void (*add)(void *data, const struct go_frame *frame),
		    void *data)
{
	u64 flags_at = number_at(go, 0, 4) == MAGIC_1_18 ? RECORD_FLAGS_1_18 : RECORD_FLAGS_1_20;

	for (u64 i = 0; i < go->words[NR_FUNCTIONS]; i++) {
		u64 flags = number_at(go, function_record(go, i) + flags_at, 1);
		struct series sizes = series_of(go, i, RECORD_SIZES);

		while (series_next(go, &sizes) && sizes.start < sizes.end &&
		       sizes.end <= function_start(go, i + 1))
			add(data, &(struct go_frame){
				sizes.start, sizes.end, (s32)sizes.value, function_name(go, i) ?: "",
				flags & FLAG_OUTERMOST, flags & FLAG_SETS_SP
			});
	}
}

struct source_frame go_source_at(const struct go_table *go, u64 address)
{
	u64 function, after = go->words[NR_FUNCTIONS], unit, name;
	s32 file, line;

	if (address < function_start(go, 0) || address >= function_start(go, after))
		return (struct source_frame){};
	/* The first is known to start before it. */
	function = count_before(i, after - 1, function_start(go, i + 1) <= address);

	file = value_at(go, function, RECORD_FILES, address);
	line = value_at(go, function, RECORD_LINES, address);
	if (file < 0 || line < 0)
		return (struct source_frame){};
	unit = function_field(go, function, RECORD_UNIT);
	name = number_at(go, go->words[UNITS] + 4 * (unit + file), 4);
	return (struct source_frame){
		.file = string_at(go, go->words[FILES] + name), .line = line,
		.start_line = number_at(go, 0, 4) == MAGIC_1_18 ? 0 :
			      function_field(go, function, RECORD_START_LINE_1_20),
	};
}
