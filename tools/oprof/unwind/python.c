// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "unwind/python.h"

/* From 3.13 on, _PyRuntime starts with a list of offsets. This one is that far into it. */
#define LISTED_BIT		0x80000000U
#define LISTED(at)		(LISTED_BIT | (at))
#define LIST_COOKIE		"xdebugpy"
#define LIST_FREE_THREADED	16

#define FIRST_MINOR		11

static const struct oprof_python versions[] = {
	[11 - FIRST_MINOR] = {
		.flags = OPROF_PYTHON_VIA_CALL | OPROF_PYTHON_ENTRY_RUNS,
		.runtime_interpreter = 40, .interpreter_next = 0, .interpreter_thread = 16,
		.thread_next = 8, .thread_id = 160, .thread_frame = 56,
		.call_frame = 8, .call_previous = 16,
		.frame_previous = 48, .frame_code = 32, .frame_instruction = 56,
		.frame_mark = 68, .entry_mark = 1,
		.code_name = 128, .code_file = 112, .code_first_line = 72, .code_lines = 136,
		.code_instructions = 184,
		.string_state = 32, .string_ascii = 48, .string_wide = 72, .bytes_data = 32,
	},
	[12 - FIRST_MINOR] = {
		.flags = OPROF_PYTHON_VIA_CALL,
		.runtime_interpreter = 40, .interpreter_next = 0, .interpreter_thread = 72,
		.thread_next = 8, .thread_id = 144, .thread_frame = 56,
		.call_frame = 0,
		.frame_previous = 8, .frame_code = 0, .frame_instruction = 56,
		.frame_mark = 70, .entry_mark = 3,
		.code_name = 128, .code_file = 112, .code_first_line = 68, .code_lines = 136,
		.code_instructions = 192,
		.string_state = 32, .string_ascii = 40, .string_wide = 56, .bytes_data = 32,
	},
	[13 - FIRST_MINOR] = {
		.runtime_interpreter = LISTED(40), .interpreter_next = LISTED(64),
		.interpreter_thread = LISTED(72),
		.thread_next = LISTED(168), .thread_id = LISTED(200), .thread_frame = LISTED(184),
		.frame_previous = LISTED(232), .frame_code = LISTED(240),
		.frame_instruction = LISTED(248), .frame_mark = LISTED(264), .entry_mark = 3,
		.code_name = LISTED(296), .code_file = LISTED(280), .code_first_line = LISTED(312),
		.code_lines = LISTED(304), .code_instructions = LISTED(344),
		.string_state = 32, .string_ascii = 40, .string_wide = 56, .bytes_data = 32,
	},
	[14 - FIRST_MINOR] = {
		.runtime_interpreter = LISTED(40), .interpreter_next = LISTED(64),
		.interpreter_thread = LISTED(72),
		.thread_next = LISTED(192), .thread_id = LISTED(224), .thread_frame = LISTED(208),
		.frame_previous = LISTED(256), .frame_code = LISTED(264),
		.frame_instruction = LISTED(272), .frame_mark = LISTED(288), .entry_mark = 3,
		.code_name = LISTED(336), .code_file = LISTED(320), .code_first_line = LISTED(352),
		.code_lines = LISTED(344), .code_instructions = LISTED(384),
		.string_state = 32, .string_ascii = 40, .string_wide = 56, .bytes_data = 32,
	},
};

enum { VERSION, EVALUATOR, RUNTIME, CODE_TYPE, STRING_TYPE, NR_EXPORTS };

static bool find_exports(Elf *elf, u64 addresses[NR_EXPORTS])
{
	static const char *const names[] = {
		"Py_Version", "_PyEval_EvalFrameDefault", "_PyRuntime", "PyCode_Type", "PyUnicode_Type"
	};
	struct section symbols;
	unsigned int found = 0;
	GElf_Sym symbol;

	if (!section_by_name(elf, ".dynsym", &symbols))
		return false;
	for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, symbols.header.sh_link, symbol.st_name);

		for (int j = 0; name && symbol.st_shndx != SHN_UNDEF && j < NR_EXPORTS; j++) {
			if (strcmp(name, names[j]) != 0)
				continue;
			addresses[j] = symbol.st_value;
			found |= 1U << j;
		}
	}
	return found == (1U << NR_EXPORTS) - 1;
}

static bool read_listed(struct sketch *sketch, u64 list, struct oprof_python *python)
{
	const u8 *cookie = sketch_read(sketch, list, strlen(LIST_COOKIE));

	if (!cookie || memcmp(cookie, LIST_COOKIE, strlen(LIST_COOKIE)) != 0 ||
	    sketch_read_u32(sketch, list + LIST_FREE_THREADED))
		return false;
	for (u32 *offset = (u32 *)python; offset < (u32 *)(python + 1); offset++)
		if (*offset & LISTED_BIT)
			*offset = sketch_read_u32(sketch, list + (*offset & ~LISTED_BIT));
	return true;
}

bool python_describe(struct sketch *sketch, struct oprof_python *python)
{
	u64 addresses[NR_EXPORTS] = {}, evaluator;
	struct section runtime;
	u32 version;

	if (sketch->machine->word != sizeof(u64) || sketch->header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    !section_by_name(sketch->elf, ".PyRuntime", &runtime) ||
	    !find_exports(sketch->elf, addresses) ||
	    !segments_offset(&sketch->segments, addresses[EVALUATOR], &evaluator))
		return false;

	version = (sketch_read_u32(sketch, addresses[VERSION]) >> 16) - (3 << 8 | FIRST_MINOR);
	if (version >= ARRAY_SIZE(versions))
		return false;
	*python = versions[version];
	if (python->thread_frame & LISTED_BIT && !read_listed(sketch, addresses[RUNTIME], python))
		return false;

	python->evaluator = evaluator;
	python->runtime = (s32)(addresses[RUNTIME] - addresses[EVALUATOR]);
	python->code_type = (s32)(addresses[CODE_TYPE] - addresses[EVALUATOR]);
	python->string_type = (s32)(addresses[STRING_TYPE] - addresses[EVALUATOR]);
	return true;
}
