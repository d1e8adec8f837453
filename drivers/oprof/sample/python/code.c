// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/hash.h>
#include <linux/math64.h>

#include "sample/python/code.h"

/* What every version has in the same place, and the bits of a string's state. */
#define OBJECT_TYPE	8
#define OBJECT_LENGTH	16
#define STRING_WIDTH	GENMASK(4, 2)
#define STRING_COMPACT	BIT(5)
#define STRING_ASCII	BIT(6)
#define VALID_WIDTHS	(BIT(1) | BIT(2) | BIT(4))

#define LINES_HASHED	15
#define PROBES_MAX	16

/* With the low half alone, names that differ in two digits could collide. */
static __always_inline u64 mix(u64 hash, u64 word)
{
	hash ^= word;
	return hash * GOLDEN_RATIO_64 ^ mul_u64_u64_shr(hash, GOLDEN_RATIO_64, 64);
}

/* It takes in the byte after those @size too: strings and bytes have a terminator. */
static __always_inline bool hash_memory(const struct oprof_python_task *task, unsigned long at,
					unsigned long size, u64 *hash)
{
	unsigned long word, last = at + ALIGN_DOWN(size, sizeof(word));

	for (; oprof_python_read(task, at, &word); at += sizeof(word)) {
		if (at == last) {
			*hash = mix(*hash, word << (~size % sizeof(word) * BITS_PER_BYTE));
			return true;
		}
		*hash = mix(*hash, word);
	}
	return false;
}

static __always_inline bool has_type(const struct oprof_python_task *task, unsigned long object,
				     s32 type)
{
	unsigned long found;

	return oprof_python_read(task, object + OBJECT_TYPE, &found) &&
	       found == task->evaluator + type;
}

static __always_inline bool read_string(const struct oprof_python_task *task, unsigned long object,
					struct oprof_python_string *string, u64 *hash)
{
	const struct oprof_python *offsets = task->offsets;
	unsigned long length, state, width, size;

	if (!has_type(task, object, offsets->string_type) ||
	    !oprof_python_read(task, object + OBJECT_LENGTH, &length) ||
	    !oprof_python_read_part(task, object + offsets->string_state, &state))
		return false;
	width = FIELD_GET(STRING_WIDTH, state);
	size = length * width;
	if (!(state & STRING_COMPACT) || !(BIT(width) & VALID_WIDTHS) ||
	    size > OPROF_PYTHON_TEXT_MAX)
		return false;

	string->data = object +
		       (state & STRING_ASCII ? offsets->string_ascii : offsets->string_wide);
	string->text = (struct oprof_python_text) { size, width };
	*hash = mix(*hash, size << 3 | width);
	return hash_memory(task, string->data, size, hash);
}

static noinline bool read_file(struct oprof_python_task *task, unsigned long object)
{
	u64 hash = (u64)task->thread->tgid << 32;
	bool is_good = read_string(task, object, &task->file, &hash);

	task->file_object = is_good ? object : 0;
	task->file_hash = hash;
	return is_good;
}

/* A frame stays linked for a moment after its code is freed. The count is then 0, or a link. */
static bool is_live_code(const struct oprof_python_task *task, unsigned long code)
{
	unsigned long references;

	return oprof_python_read(task, code, &references) &&
	       (references & GENMASK(47, 0)) - 1 < U32_MAX &&
	       has_type(task, code, task->offsets->code_type);
}

static noinline unsigned int add_function(struct oprof_python_task *task, u16 *slot,
					  const struct oprof_python_function *found,
					  unsigned long name, unsigned long lines)
{
	u32 words = oprof_python_function_words(found->file.size + found->name.size +
						found->lines_size);
	struct oprof_python_batch *batch = task->batch;
	struct oprof_python_function *function;
	u8 *to;

	BUILD_BUG_ON(ARRAY_SIZE(batch->pool) >= U16_MAX);
	if (batch->used + words > ARRAY_SIZE(batch->pool))
		return 0;
	function = oprof_python_function(batch, batch->used + 1);
	*function = *found;
	to = function->bytes;
	if (oprof_arch_read_user(to, task->file.data, found->file.size) ||
	    oprof_arch_read_user(to + found->file.size, name, found->name.size) ||
	    oprof_arch_read_user(to + found->file.size + found->name.size, lines,
				 found->lines_size))
		return 0;
	*slot = batch->used + 1;
	batch->used += words;
	return *slot;
}

/**
 * oprof_python_identify() - find a code object's function in the batch, or add it
 * @task: the one that is sampled
 * @code: what one of its frames points to
 *
 * Context: Interrupts off, NMI included. Page faults are disabled.
 * Return: the function's number; 0 if it cannot be checked, or there is no room.
 */
unsigned int oprof_python_identify(struct oprof_python_task *task, unsigned long code)
{
	unsigned long file, qualname, first_line, lines, lines_size;
	const struct oprof_python *offsets = task->offsets;
	struct oprof_python_batch *batch = task->batch;
	struct oprof_python_function *function;
	struct oprof_python_string name;
	unsigned int probe, at;
	u64 hash;

	if (!is_live_code(task, code) ||
	    !oprof_python_read_part(task, code + offsets->code_first_line, &first_line) ||
	    !oprof_python_read(task, code + offsets->code_file, &file) ||
	    !oprof_python_read(task, code + offsets->code_name, &qualname) ||
	    !oprof_python_read(task, code + offsets->code_lines, &lines) ||
	    !file || (file != task->file_object && !read_file(task, file)) ||
	    !oprof_python_read(task, lines + OBJECT_LENGTH, &lines_size))
		return 0;

	hash = mix(task->file_hash, lines_size << 32 | (u32)first_line);
	lines += offsets->bytes_data;
	if (!read_string(task, qualname, &name, &hash) ||
	    !hash_memory(task, lines, min_t(unsigned long, lines_size, LINES_HASHED), &hash))
		return 0;

	for (probe = 0; probe < PROBES_MAX; probe++) {
		at = ((hash >> (64 - OPROF_PYTHON_SLOT_BITS)) + probe) % ARRAY_SIZE(batch->slots);
		if (!batch->slots[at]) {
			const struct oprof_python_function found = {
				.hash = hash,
				.process = task->thread->tgid,
				.first_line = first_line,
				.file = task->file.text,
				.name = name.text,
				.lines_size = min_t(u64, lines_size, OPROF_PYTHON_LINES_MAX),
			};

			return add_function(task, &batch->slots[at], &found, name.data, lines);
		}
		/* A process that tried could make names collide, but only its own. */
		function = oprof_python_function(batch, batch->slots[at]);
		if (function->hash == hash && function->process == task->thread->tgid)
			return batch->slots[at];
	}
	return 0;
}
