/* SPDX-License-Identifier: GPL-2.0 */
/* What unwinding needs to know of each ABI. Registers go by DWARF number. */
#ifndef _OPROF_SAMPLE_UNWIND_MACHINE_H
#define _OPROF_SAMPLE_UNWIND_MACHINE_H

#include "sample/unwind/env.h"

#define OPROF_NO_REGISTER	0xff
/* How much code oprof_idiom_find() looks at. */
#define OPROF_IDIOM_SIZE	8

/**
 * struct oprof_idiom - code whose rule is known from its bytes
 * @code: its start
 * @ignored: the bits of @code[1] that may differ
 * @length: how many bytes the rule holds for; 0 ends a list
 * @rule: the rule
 */
struct oprof_idiom {
	__u32 code[2];
	__u32 ignored;
	__u32 length;
	struct oprof_unwind_rule rule;
};

/**
 * struct oprof_machine - an ABI
 * @name: for messages
 * @elf_machine: its number
 * @word: the bytes in a pointer
 * @nr_regs: how many general registers it has
 * @sp: the stack pointer
 * @fp: the frame pointer
 * @spare: one more register that a walk keeps track of, if any
 * @link: where a call leaves its return address, if not on the stack
 * @has_chain: frame pointers point to a pair of the caller's and a return address
 * @context_pc: the pc's place in a struct sigcontext, in words
 * @context_first: likewise that of register 0
 * @context_stride: the words from one register to the next
 * @signal_frame: how far below the kernel's own frame record a signal frame starts, as a rule
 * @context_order: the registers' places, if they are out of order
 * @idioms: code to know without a table
 */
struct oprof_machine {
	const char *name;
	__u16 elf_machine;
	__u8 word;
	__u8 nr_regs;
	__u8 sp;
	__u8 fp;
	__u8 spare;
	__u8 link;
	bool has_chain;
	__u8 context_pc;
	__u8 context_first;
	__u8 context_stride;
	__u16 signal_frame;
	const __u8 *context_order;
	const struct oprof_idiom *idioms;
};

extern const struct oprof_machine oprof_x86_64, oprof_i386, oprof_arm64, oprof_arm, oprof_mips;

/* NULL if there is no unwinding it. */
const struct oprof_machine *oprof_machine_find(unsigned int elf_machine);
/* The idiom that starts with @code, or NULL. */
const struct oprof_idiom *oprof_idiom_find(const struct oprof_machine *machine,
					   const __u32 code[2]);

/* The rule for code that has not touched the stack since it was called. */
static inline struct oprof_unwind_rule oprof_rule_at_entry(const struct oprof_machine *machine)
{
	struct oprof_unwind_rule rule = { .kind = OPROF_UNWIND_CFA, .base = machine->sp };

	if (machine->link == OPROF_NO_REGISTER) {
		rule.cfa_offset = machine->word;
		rule.ra_offset = -rule.cfa_offset;
	} else {
		rule.link = machine->link;
	}
	return rule;
}

#endif /* _OPROF_SAMPLE_UNWIND_MACHINE_H */
