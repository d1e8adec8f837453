// SPDX-License-Identifier: GPL-2.0
#include "sample/unwind/machine.h"

/* A signal handler returns to this code, with the interrupted registers that far up. */
#define SIGRETURN(first, second, any, bytes, context) {				\
	.code = { first, second }, .ignored = any, .length = bytes,		\
	.rule = { .kind = OPROF_UNWIND_SIGNAL, .cfa_offset = (context) },	\
}

/* x86 code with @bytes on the stack, the return address among them. */
#define PUSHED(first, second, any, sp, bytes, ra, fp) {				\
	.code = { first, second }, .ignored = any, .length = 1,			\
	.rule = { OPROF_UNWIND_CFA, .base = (sp), .cfa_offset = (bytes),	\
		  .ra_offset = (ra), .fp_offset = (fp) },			\
}

const struct oprof_machine oprof_x86_64 = {
	.name = "x86-64", .elf_machine = EM_X86_64, .word = 8, .nr_regs = 16,
	.sp = 7, .fp = 6, .spare = 3, .link = OPROF_NO_REGISTER, .has_chain = true,
	.context_pc = 16,
	.context_order = (const __u8[]) { 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7 },
	.idioms = (const struct oprof_idiom[]) {
		SIGRETURN(0x0fc0c748, 0x0f000000, 0, 9, 40),
		{}
	},
};

const struct oprof_machine oprof_i386 = {
	.name = "i386", .elf_machine = EM_386, .word = 4, .nr_regs = 8,
	.sp = 4, .fp = 5, .spare = 3, .link = OPROF_NO_REGISTER, .has_chain = true,
	.context_pc = 14,
	.context_order = (const __u8[]) { 11, 10, 9, 8, 7, 6, 5, 4 },
	.idioms = (const struct oprof_idiom[]) {
		SIGRETURN(0x0077b858, 0x80cd0000, 0, 1, 4),
		SIGRETURN(0x0000adb8, 0x0080cd00, 0xff000000, 7, 160),
		/* The vDSO's system call comes back to: pop ebp, edx and ecx; ret. */
		PUSHED(0xc3595a5d, 0, ~0U, 4, 16, -4, -16),
		{}
	},
};

const struct oprof_machine oprof_arm64 = {
	.name = "arm64", .elf_machine = EM_AARCH64, .word = 8, .nr_regs = 32,
	.sp = 31, .fp = 29, .spare = OPROF_NO_REGISTER, .link = 30, .has_chain = true,
	.context_pc = 33, .context_first = 1, .context_stride = 1, .signal_frame = 4688,
	.idioms = (const struct oprof_idiom[]) {
		SIGRETURN(0xd2801168, 0xd4000001, 0, 8, 304),
		{}
	},
};

/* Thumb code keeps its frame in r7, and Arm code in r11. They agree on no layout. */
const struct oprof_machine oprof_arm = {
	.name = "32-bit Arm", .elf_machine = EM_ARM, .word = 4, .nr_regs = 16,
	.sp = 13, .fp = 7, .spare = 11, .link = 14,
	.context_pc = 18, .context_first = 3, .context_stride = 1,
	.idioms = (const struct oprof_idiom[]) {
		SIGRETURN(0xe3a07077, 0xef000000, 0x00ffffff, 8, 20),
		SIGRETURN(0xe3a070ad, 0xef000000, 0x00ffffff, 8, 148),
		SIGRETURN(0x0777f04f, 0x0000df00, 0xffff0000, 6, 20),
		SIGRETURN(0x07adf04f, 0x0000df00, 0xffff0000, 6, 148),
		SIGRETURN(0xdf002777, 0, ~0U, 4, 20),
		SIGRETURN(0xdf0027ad, 0, ~0U, 4, 148),
		{}
	},
};

/* Even under o32, the context has 64 bits for each register. */
#define LOW_HALF	(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

const struct oprof_machine oprof_mips = {
	.name = "MIPS o32", .elf_machine = EM_MIPS, .word = 4, .nr_regs = 32,
	.sp = 29, .fp = 30, .spare = OPROF_NO_REGISTER, .link = 31,
	.context_pc = 2 + LOW_HALF, .context_first = 4 + LOW_HALF, .context_stride = 2,
	.idioms = (const struct oprof_idiom[]) {
		SIGRETURN(0x24021017, 0x0000000c, 0, 8, 24),
		SIGRETURN(0x24021061, 0x0000000c, 0, 8, 176),
		{}
	},
};

const struct oprof_machine *oprof_machine_find(unsigned int elf_machine)
{
	static const struct oprof_machine *const machines[] = {
		&oprof_x86_64, &oprof_i386, &oprof_arm64, &oprof_arm, &oprof_mips, NULL
	};
	const struct oprof_machine *const *machine = machines;

	while (*machine && (*machine)->elf_machine != elf_machine)
		machine++;
	return *machine;
}

const struct oprof_idiom *oprof_idiom_find(const struct oprof_machine *machine,
					   const __u32 code[2])
{
	const struct oprof_idiom *idiom;

	for (idiom = machine->idioms; idiom->length; idiom++)
		if (code[0] == idiom->code[0] && (code[1] & ~idiom->ignored) == idiom->code[1])
			return idiom;
	return NULL;
}
