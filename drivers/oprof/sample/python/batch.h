/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Python functions that one batch's samples refer to. A code object can be
 * freed, and another put at its address, between any two samples. So a function is
 * known by a hash of what it is called, taken afresh for each frame, and its name is
 * copied while it is certain to be there. Each flush empties all of this.
 */
#ifndef _OPROF_SAMPLE_PYTHON_BATCH_H
#define _OPROF_SAMPLE_PYTHON_BATCH_H

#include <linux/math.h>
#include <linux/oprof.h>
#include <linux/sizes.h>
#include <linux/string.h>

/* In bytes. A longer name is no name; of longer lines, the start is kept. */
#define OPROF_PYTHON_TEXT_MAX	SZ_1K
#define OPROF_PYTHON_LINES_MAX	SZ_8K

#define OPROF_PYTHON_SLOT_BITS	12
#define OPROF_PYTHON_THREADS	32

struct oprof_python_text {
	u16 size;
	u16 width;	/* of a character: 1, 2 or 4 */
};

/**
 * struct oprof_python_function - a copy of what names a code object
 * @hash: of the rest
 * @process: whose it is
 * @symbol: the store's id for it, once the batch has left its CPU
 * @first_line: co_firstlineno
 * @file: co_filename
 * @name: co_qualname
 * @lines_size: of co_linetable
 * @bytes: those three, in that order
 */
struct oprof_python_function {
	u64 hash;
	pid_t process;
	u32 symbol;
	u32 first_line;
	struct oprof_python_text file;
	struct oprof_python_text name;
	u16 lines_size;
	u8 bytes[];
};

/**
 * struct oprof_python_batch - goes with a &struct oprof_batch
 * @used: the words of @pool that are taken
 * @has_frames: some sample has a Python frame
 * @has_rung: the worker has been called to make room
 * @threads: where each of a few threads last had its state
 * @slots: an open hash table of functions, by number
 * @native: room to put a sample's native frames aside
 * @pool: the functions. One's number is the index of its first word, plus 1.
 */
struct oprof_python_batch {
	u32 used;
	bool has_frames;
	bool has_rung;
	struct {
		pid_t pid;
		unsigned long address;
	} threads[OPROF_PYTHON_THREADS];
	u16 slots[1 << OPROF_PYTHON_SLOT_BITS];
	u64 native[OPROF_UNWIND_DEPTH_MAX];
	u64 pool[192 * SZ_1K / sizeof(u64)];
};

static inline struct oprof_python_function *oprof_python_function(struct oprof_python_batch *batch,
								  unsigned int number)
{
	return (void *)&batch->pool[number - 1];
}

static inline u32 oprof_python_function_words(u32 bytes)
{
	return DIV_ROUND_UP(offsetof(struct oprof_python_function, bytes) + bytes, sizeof(u64));
}

static inline void oprof_python_batch_clear(struct oprof_python_batch *batch)
{
	memset(batch, 0, offsetof(struct oprof_python_batch, native));
}

#endif /* _OPROF_SAMPLE_PYTHON_BATCH_H */
