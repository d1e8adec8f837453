/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The jit-PID.dump files in which JIT compilers write their code, its names and its
 * lines: a header and then records, unaligned and in the writer's byte order.
 */
#ifndef OPROF_SYMBOLS_JITDUMP_H
#define OPROF_SYMBOLS_JITDUMP_H

#include "util/base.h"

#define JITDUMP_NAME		"jit-%u.dump"
#define JITDUMP_MAGIC		0x4a695444
#define JITDUMP_VERSION		1
#define JITDUMP_OWN_CLOCK	0x1	/* times are not of CLOCK_MONOTONIC */
/* V8's header has this for padding. It counts the addresses of lines from further on. */
#define JITDUMP_V8_PADDING	0xdeadbeef
#define JITDUMP_V8_SKEW		0x40

/* Ours, as a reader. */
#define JITDUMP_RECORD_MAX	(16 << 20)
#define JITDUMP_SIZE_MAX	(1LL << 30)

struct jitdump_header {
	u32 magic;
	u32 version;
	u32 size;
	u32 machine;
	u32 padding;
	u32 pid;
	u64 time;
	u64 flags;
};

enum jitdump_type {
	JITDUMP_LOAD	= 0,
	JITDUMP_MOVE	= 1,
	JITDUMP_LINES	= 2,
	JITDUMP_CLOSE	= 3,
	JITDUMP_FRAMES	= 0x4f50,	/* our agent's own */
};

struct jitdump_record {
	u32 type;
	u32 size;
	u64 time;
};

/* Then a name, a NUL and the code. What describes it has come just before. */
struct jitdump_load {
	struct jitdump_record record;
	u32 pid, tid;
	u64 vma;
	u64 address;
	u64 size;
	u64 serial;
};

struct jitdump_move {
	struct jitdump_record record;
	u32 pid, tid;
	u64 vma;
	u64 old_address;
	u64 address;
	u64 size;
	u64 serial;
};

/* Then that many of struct jitdump_line, each with a file's name and a NUL. */
struct jitdump_lines {
	struct jitdump_record record;
	u64 address;
	u64 count;
};

struct jitdump_line {
	u64 address;
	u32 line;
	u32 column;
};

#define JITDUMP_FRAMES_VERSION	1
#define JITDUMP_NO_CALLERS	0x1	/* the code keeps no frame pointer */
#define JITDUMP_SPARSE		0x2	/* its frames are exact only at safepoints */

/* Then the frames, and then each function's name and file, with their NULs. */
struct jitdump_frames {
	struct jitdump_record record;
	u64 address;
	u32 version;
	u32 flags;
	u32 nr_frames;
	u32 nr_functions;
};

/* Those with one @offset hold from there to the next, and come innermost first. */
struct jitdump_frame {
	u32 offset;
	u32 function;
	u32 line;
};

#endif
