/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a jitdump: each function's name, code, lines and inlined calls. */
#ifndef OPROF_SYMBOLS_JIT_CODE_H
#define OPROF_SYMBOLS_JIT_CODE_H

#include <stdio.h>

#include "symbols/jitdump.h"
#include "symbols/source.h"
#include "util/hash.h"

/**
 * struct jit_body - one compilation of a function, wherever it is put
 * @name: as the JIT wrote it
 * @bytes: its code, or NULL
 * @size: of that
 * @machine: ELF's number for its instruction set
 * @is_big_endian: likewise for the disassembler
 * @flags: JITDUMP_NO_CALLERS and JITDUMP_SPARSE
 * @hash: of its name, code and lines, which tells a second copy from other code
 */
struct jit_body {
	const char *name;
	const u8 *bytes;
	u64 size;
	u32 machine;
	bool is_big_endian;
	u32 flags;
	u32 hash;

	/* private */
	struct jit_position *positions;
	u32 nr_positions;
	char *script;
	u64 serial;
	void *load, *description;	/* the records, which own the strings */
};

struct jit_code {
	u64 start, end;
	const struct jit_body *body;	/* NULL for what was moved here from nowhere known */
};

/* A zeroed one is empty. */
struct jit_dump {
	struct jit_code *codes;
	u32 nr_codes;

	/* private */
	struct jit_body **bodies;
	u32 nr_bodies;
	struct hash_index by_serial;
};

/*
 * Adds the code whose records start at @from or later, as far as they are whole and
 * make sense. Returns where to go on, should the file grow.
 */
off_t jit_dump_read(struct jit_dump *dump, FILE *file, off_t from);
void jit_dump_free(struct jit_dump *dump);

/* Like source_at(), but the names of inlined functions are as the JIT wrote them. */
unsigned int jit_code_source(const struct jit_code *code, u64 address,
			     struct source_frame frames[SOURCE_DEPTH_MAX]);

#endif
