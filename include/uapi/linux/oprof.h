/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The records in oprofilefs's "buffer" file, its ioctls, and unwind tables.
 * Documentation/oprof/buffer.rst and unwind-tables.rst describe them as a whole.
 *
 * Every record is a multiple of 8 bytes long, in the kernel's byte order, and
 * laid out the same for 32-bit and 64-bit programs. Strings end in a NUL.
 */
#ifndef _UAPI_LINUX_OPROF_H
#define _UAPI_LINUX_OPROF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define OPROF_ABI_VERSION	1
#define OPROF_BUFFER_MAGIC	0x6f70726f

#define OPROF_COMM_SIZE		16
#define OPROF_EVENT_NAME_SIZE	160
#define OPROF_BUILD_ID_MAX	32
#define OPROF_DEPTH_MAX		127
#define OPROF_UNWIND_DEPTH_MAX	1024
#define OPROF_USER_STACK_MAX	262144
#define OPROF_USER_REGS_MAX	34
#define OPROF_RECORD_MAX	(OPROF_USER_STACK_MAX + 4096)

enum oprof_record_type {
	OPROF_RECORD_HEADER	= 1,
	OPROF_RECORD_EVENT	= 2,
	OPROF_RECORD_IMAGE	= 3,
	OPROF_RECORD_SYMBOL	= 4,
	OPROF_RECORD_SAMPLES	= 5,
	OPROF_RECORD_MAPPINGS	= 6,
	OPROF_RECORD_SNAPSHOT	= 7,
	OPROF_RECORD_CALLERS	= 8,
	OPROF_RECORD_LINES	= 9,
	OPROF_RECORD_EPOCH	= 10,
};

/**
 * struct oprof_record - the start of every record
 * @type: an &enum oprof_record_type; skip those that you do not know
 * @size: the length of the whole record, at most %OPROF_RECORD_MAX
 */
struct oprof_record {
	__u32 type;
	__u32 size;
};

/**
 * struct oprof_header_record - the first record after each open()
 * @record: %OPROF_RECORD_HEADER
 * @magic: %OPROF_BUFFER_MAGIC, which also shows the byte order
 * @version: %OPROF_ABI_VERSION
 */
struct oprof_header_record {
	struct oprof_record record;
	__u32 magic;
	__u32 version;
};

/**
 * struct oprof_event_record - names an event
 * @record: %OPROF_RECORD_EVENT
 * @id: what samples call it
 * @reserved: zero
 * @name: as on the "name" line of counters/N/status
 */
struct oprof_event_record {
	struct oprof_record record;
	__u32 id;
	__u32 reserved;
	char name[OPROF_EVENT_NAME_SIZE];
};

/**
 * enum oprof_image_kind - what a frame's offset means
 * @OPROF_IMAGE_UNKNOWN: nothing; the offset is 0
 * @OPROF_IMAGE_KERNEL: see OPROF_FRAME_SYMBOL()
 * @OPROF_IMAGE_MODULE: likewise
 * @OPROF_IMAGE_FILE: an offset in the file
 * @OPROF_IMAGE_VDSO: an offset in the vDSO
 * @OPROF_IMAGE_ANON: an address in one process's anonymous memory
 * @OPROF_IMAGE_PYTHON: a symbol's id, and the number of a 2-byte unit of its bytecode
 */
enum oprof_image_kind {
	OPROF_IMAGE_UNKNOWN	= 0,
	OPROF_IMAGE_KERNEL	= 1,
	OPROF_IMAGE_MODULE	= 2,
	OPROF_IMAGE_FILE	= 3,
	OPROF_IMAGE_VDSO	= 4,
	OPROF_IMAGE_ANON	= 5,
	OPROF_IMAGE_PYTHON	= 6,
};

/**
 * struct oprof_image_record - names something that holds code
 * @record: %OPROF_RECORD_IMAGE
 * @id: what frames call it, until another record takes over the number
 * @kind: an &enum oprof_image_kind
 * @build_id_size: bytes used in @build_id; 0 if none was found
 * @mtime_nsec: see @mtime_sec
 * @mtime_sec: when the file was last modified
 * @file_size: the file's length
 * @cookie: for %OPROF_IOC_OPEN_IMAGE; no two images have the same
 * @pid: whose anonymous memory it is, in the initial pid namespace
 * @ns_pid: the same process, as it numbers itself
 * @build_id: the file's GNU build ID
 * @name: a file's path, as its own mount namespace sees it; otherwise
 *	"[unknown]", "[late]", "[blocked]", "[runnable]", "[kernel]", "[MODULE]",
 *	"[vdso]", "[vdso32]", "[anon:PID]" or "[python]"
 */
struct oprof_image_record {
	struct oprof_record record;
	__u16 id;
	__u8 kind;
	__u8 build_id_size;
	__u32 mtime_nsec;
	__s64 mtime_sec;
	__u64 file_size;
	__u64 cookie;
	__u32 pid;
	__u32 ns_pid;
	__u8 build_id[OPROF_BUILD_ID_MAX];
	char name[];
};

/**
 * struct oprof_symbol_record - names a function of the kernel, a module or Python
 * @record: %OPROF_RECORD_SYMBOL
 * @id: what frames call it; 0 is never sent, and stands for nameless code
 * @length: the function's size, which tells namesakes apart; in Python, its first line
 * @name: its name; in Python "FILE:NAME", in UTF-8 and with no colon in NAME
 */
struct oprof_symbol_record {
	struct oprof_record record;
	__u32 id;
	__u32 length;
	char name[];
};

/**
 * struct oprof_lines_record - the lines of the Python function that has just been named
 * @record: %OPROF_RECORD_LINES
 * @id: its symbol's
 * @length: of @bytes
 * @bytes: its co_linetable, or the start of that
 */
struct oprof_lines_record {
	struct oprof_record record;
	__u32 id;
	__u32 length;
	__u8 bytes[];
};

/*
 * A frame is a __u64: an image's id, and an offset. It points into the
 * instruction meant, so a caller's frame is its return address less one.
 * In the kernel and modules the offset is a symbol's id and an offset from it.
 */
#define OPROF_FRAME_IMAGE(frame)		((__u16)((frame) >> 48))
#define OPROF_FRAME_OFFSET(frame)		((frame) & 0xffffffffffffULL)
#define OPROF_FRAME_SYMBOL(frame)		((__u32)((frame) >> 24) & 0xffffff)
#define OPROF_FRAME_SYMBOL_OFFSET(frame)	((__u32)(frame) & 0xffffff)

#define OPROF_SAMPLE_IDLE	0x01	/* taken in a CPU's idle task */
#define OPROF_SAMPLE_TRUNCATED	0x02	/* the stack goes on beyond the last frame */
#define OPROF_SAMPLE_FOLDED	0x04	/* the store was full: only the image is known */
#define OPROF_SAMPLE_THREAD	0x08	/* pid and tid are set */
#define OPROF_SAMPLE_CPU	0x10	/* cpu is set */

/**
 * struct oprof_sample_key - what tells samples apart, besides their frames
 * @comm: the thread's name
 * @event: the id of an &struct oprof_event_record
 * @flags: OPROF_SAMPLE_*
 * @depth: how many frames there are
 * @cpu: the CPU's number. Without %OPROF_SAMPLE_CPU it is 0 or, if cgroups are kept
 *	apart, the low 32 bits of the inode number of the task's directory in cgroup v2.
 * @pid: the process, in the initial pid namespace
 * @tid: the thread, likewise
 */
struct oprof_sample_key {
	char comm[OPROF_COMM_SIZE];
	__u16 event;
	__u8 flags;
	__u8 depth;
	__u32 cpu;
	__u32 pid;
	__u32 tid;
};

/**
 * struct oprof_samples_record - samples to add to any earlier ones like them
 * @record: %OPROF_RECORD_SAMPLES
 * @samples: how many
 * @weight: the sum of their periods
 * @key: what they have in common
 * @frames: at least one, innermost first
 */
struct oprof_samples_record {
	struct oprof_record record;
	__u64 samples;
	__u64 weight;
	struct oprof_sample_key key;
	__u64 frames[];
};

/**
 * struct oprof_callers_record - the rest of the stack of the samples record after it
 * @record: %OPROF_RECORD_CALLERS
 * @flags: %OPROF_SAMPLE_TRUNCATED, if the stack goes on even beyond these
 * @count: the length of @frames
 * @frames: those past the first %OPROF_DEPTH_MAX, innermost first
 */
struct oprof_callers_record {
	struct oprof_record record;
	__u32 flags;
	__u32 count;
	__u64 frames[];
};

/**
 * struct oprof_epoch_record - when the samples since the last such record were taken
 * @record: %OPROF_RECORD_EPOCH
 * @start: in nanoseconds of CLOCK_MONOTONIC
 * @end: likewise
 * @wall_offset: CLOCK_REALTIME less that clock
 */
struct oprof_epoch_record {
	struct oprof_record record;
	__u64 start;
	__u64 end;
	__s64 wall_offset;
};

/**
 * struct oprof_mapping - an executable range of a process's memory
 * @start: its first address
 * @end: the address after its last
 * @frame: the image and offset at @start
 */
struct oprof_mapping {
	__u64 start;
	__u64 end;
	__u64 frame;
};

/**
 * struct oprof_mappings_record - the address space of a CPU's next snapshots
 * @record: %OPROF_RECORD_MAPPINGS
 * @cpu: which CPU
 * @count: the length of @mappings
 * @mappings: in ascending order
 */
struct oprof_mappings_record {
	struct oprof_record record;
	__u32 cpu;
	__u32 count;
	struct oprof_mapping mappings[];
};

/**
 * struct oprof_snapshot_record - one sample, with a user stack to unwind
 * @record: %OPROF_RECORD_SNAPSHOT
 * @weight: its period
 * @key: @key.cpu is always set; %OPROF_SAMPLE_TRUNCATED says that the user
 *	stack is longer than the copy
 * @machine: the task's ELF machine: EM_X86_64, EM_386 or EM_AARCH64
 * @nr_regs: how many of @regs are set
 * @stack_size: bytes copied, from the stack pointer up; pages that were not
 *	in memory read as zeroes
 * @pc: the user program counter
 * @sp: the user stack pointer
 * @pac_mask: bits to clear from each return address
 * @regs: the user registers, by DWARF number
 * @frames: any kernel frames, innermost first, and then the frame of @pc.
 *	The copy of the stack follows them.
 */
struct oprof_snapshot_record {
	struct oprof_record record;
	__u64 weight;
	struct oprof_sample_key key;
	__u16 machine;
	__u16 nr_regs;
	__u32 stack_size;
	__u64 pc;
	__u64 sp;
	__u64 pac_mask;
	__u64 regs[OPROF_USER_REGS_MAX];
	__u64 frames[];
};

/* What @key.cpu would be without %OPROF_SAMPLE_CPU. No machine has this register. */
#define OPROF_SNAPSHOT_CGROUP(snapshot)	((snapshot)->regs[OPROF_USER_REGS_MAX - 1])

/*
 * Open the file behind an image record, given a pointer to its cookie. Returns
 * a read-only, close-on-exec descriptor. ESTALE: the driver has let go of it.
 */
#define OPROF_IOC_OPEN_IMAGE	_IOW('o', 0xf0, __u64)

/*
 * Borrow a stopped session. If the file is closed before the session is given
 * back, as when its reader is killed, the session is reset and gets back the
 * settings that it has now. Giving it back changes neither.
 */
#define OPROF_IOC_BORROW	_IO('o', 0xf1)
#define OPROF_IOC_GIVE_BACK	_IO('o', 0xf2)

#define OPROF_UNWIND_MAGIC	0x776e756f
#define OPROF_UNWIND_VERSION	1
#define OPROF_UNWIND_NAME_SIZE	64
#define OPROF_UNWIND_SIZE_MAX	(64 << 20)

/* A row is the number of a rule, and above that an offset in its block of the file. */
#define OPROF_UNWIND_BLOCK_BITS	12
#define OPROF_UNWIND_RULE_BITS	20

/**
 * enum oprof_unwind_kind - the sorts of rule
 * @OPROF_UNWIND_NONE: the caller is not known
 * @OPROF_UNWIND_OUTERMOST: there is no caller
 * @OPROF_UNWIND_CFA: go by the rule's other fields
 * @OPROF_UNWIND_FRAME_POINTER: it points to the caller's, and the return address
 * @OPROF_UNWIND_SIGNAL: a struct sigcontext lies cfa_offset above the stack pointer
 */
enum oprof_unwind_kind {
	OPROF_UNWIND_NONE		= 0,
	OPROF_UNWIND_OUTERMOST		= 1,
	OPROF_UNWIND_CFA		= 2,
	OPROF_UNWIND_FRAME_POINTER	= 3,
	OPROF_UNWIND_SIGNAL		= 4,
};

#define OPROF_UNWIND_INDIRECT		0x01	/* load the CFA from there, and add the addend */
#define OPROF_UNWIND_FP_FROM_BASE	0x02	/* fp_offset is from the base, and may be 0 */
#define OPROF_UNWIND_SPARE_FROM_BASE	0x04	/* likewise spare_offset */
#define OPROF_UNWIND_FP_LOST		0x08	/* the caller's is not known */
#define OPROF_UNWIND_SPARE_LOST		0x10	/* likewise */
#define OPROF_UNWIND_OTHER_STACK	0x20	/* the CFA may be below the stack pointer */
#define OPROF_UNWIND_AT_CALLS		0x40	/* the rule holds only where a call is made */

/**
 * struct oprof_unwind_rule - how to get from a frame to its caller's
 * @kind: an &enum oprof_unwind_kind
 * @flags: OPROF_UNWIND_*
 * @base: a register, by DWARF number
 * @link: the register that holds the return address, if @ra_offset is 0
 * @cfa_offset: @base plus this is the CFA, which is the caller's stack pointer
 * @ra_offset: where the return address is saved, from the CFA
 * @fp_offset: likewise the frame pointer; 0 if that is unchanged
 * @spare_offset: likewise the one other register that callers' rules can start from
 * @addend: see %OPROF_UNWIND_INDIRECT
 */
struct oprof_unwind_rule {
	__u8 kind;
	__u8 flags;
	__u8 base;
	__u8 link;
	__s32 cfa_offset;
	__s32 ra_offset;
	__s32 fp_offset;
	__s32 spare_offset;
	__s32 addend;
};

#define OPROF_PYTHON_VIA_CALL	0x01	/* a thread points to a call, and that to the frame */
#define OPROF_PYTHON_ENTRY_RUNS	0x02	/* an entry frame has code; its call is on the C stack */

/**
 * struct oprof_python - where a 64-bit CPython keeps its frames
 * @flags: OPROF_PYTHON_*
 * @evaluator: the offset in the file of _PyEval_EvalFrameDefault()
 * @runtime: the address of _PyRuntime, less that function's
 * @code_type: likewise of PyCode_Type
 * @string_type: and of PyUnicode_Type
 * @runtime_interpreter: this and the rest are offsets of members: the first interpreter
 * @interpreter_next: the next one
 * @interpreter_thread: its first thread
 * @thread_next: the next one
 * @thread_id: its id in its pid namespace
 * @thread_frame: its innermost frame
 * @call_frame: see %OPROF_PYTHON_VIA_CALL
 * @call_previous: the next call outwards
 * @frame_previous: the next frame outwards
 * @frame_code: its code object; the low two bits are not part of the address
 * @frame_instruction: points into that object's bytecode
 * @frame_mark: a byte that tells the entry frames, which C code has called
 * @entry_mark: no offset, but the least value of that byte in one of those
 * @code_name: its qualified name
 * @code_file: the name of its file
 * @code_first_line: of 32 bits
 * @code_lines: its co_linetable
 * @code_instructions: its bytecode
 * @string_state: a byte: the width of a character in bits 2-4, "compact" in 5, "ASCII" in 6
 * @string_ascii: the characters of an ASCII string
 * @string_wide: those of any other
 * @bytes_data: those of a bytes object
 */
struct oprof_python {
	__u32 flags;
	__u32 evaluator;
	__s32 runtime;
	__s32 code_type;
	__s32 string_type;
	__u32 runtime_interpreter;
	__u32 interpreter_next;
	__u32 interpreter_thread;
	__u32 thread_next;
	__u32 thread_id;
	__u32 thread_frame;
	__u32 call_frame;
	__u32 call_previous;
	__u32 frame_previous;
	__u32 frame_code;
	__u32 frame_instruction;
	__u32 frame_mark;
	__u32 entry_mark;
	__u32 code_name;
	__u32 code_file;
	__u32 code_first_line;
	__u32 code_lines;
	__u32 code_instructions;
	__u32 string_state;
	__u32 string_ascii;
	__u32 string_wide;
	__u32 bytes_data;
};

/**
 * struct oprof_unwind_table - how to find the caller from anywhere in one image
 * @magic: %OPROF_UNWIND_MAGIC
 * @version: %OPROF_UNWIND_VERSION
 * @machine: the image's ELF machine
 * @size: the length of the whole table
 * @checksum: of all that follows it
 * @nr_rules: the length of @rules
 * @first_block: the block of the file that the index starts with
 * @nr_blocks: the index follows @rules: for each block, and then for the end, a
 *	__u32 that says how many rows come before it
 * @nr_rows: these __u32s follow the index. Each holds until the next.
 * @file_size: the image's length
 * @mtime_sec: when it was last modified
 * @build_id: its GNU build ID
 * @build_id_size: bytes used in @build_id
 * @python_size: that of a &struct oprof_python, if one follows the rows; else 0
 * @name: the last part of its path, cut to fit; or "[vdso]" or "[vdso32]"
 * @rules: what the rows refer to
 */
struct oprof_unwind_table {
	__u32 magic;
	__u16 version;
	__u16 machine;
	__u32 size;
	__u32 checksum;
	__u32 nr_rules;
	__u32 first_block;
	__u32 nr_blocks;
	__u32 nr_rows;
	__u64 file_size;
	__s64 mtime_sec;
	__u8 build_id[OPROF_BUILD_ID_MAX];
	__u32 build_id_size;
	__u32 python_size;
	char name[OPROF_UNWIND_NAME_SIZE];
	struct oprof_unwind_rule rules[];
};

#endif /* _UAPI_LINUX_OPROF_H */
