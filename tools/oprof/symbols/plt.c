// SPDX-License-Identifier: GPL-2.0
/*
 * PLT stubs have no symbols, and their order differs from linker to linker. So
 * decode which GOT slot each one jumps through, and take the name from the
 * relocation that fills the slot.
 */
#include <endian.h>
#include <string.h>

#include "symbols/readers.h"
#include "symbols/section.h"

#define STUB_SIZE_MAX	24

/**
 * struct stub - one possible PLT entry
 * @code: its bytes, padded with zeroes at the end of the section
 * @address: where it is
 * @got: the address of the GOT, which i386 stubs count from
 * @slot: set by the decoder: the address that it loads its target from
 * @size: set by the decoder: its length
 */
struct stub {
	u8 code[STUB_SIZE_MAX];
	u64 address;
	u64 got;
	u64 slot;
	unsigned int size;
};

static u32 word_at(const struct stub *stub, unsigned int at)
{
	u32 word;

	memcpy(&word, stub->code + at, sizeof(word));
	return le32toh(word);
}

/* [endbr] [bnd] jmp *slot [push index; jmp resolver] */
static bool decode_x86(struct stub *stub, bool is_64bit)
{
	const u32 endbr = is_64bit ? 0xfa1e0ff3 : 0xfb1e0ff3;
	const u8 bnd = 0xf2, jmp = 0xff, direct = 0x25, from_ebx = 0xa3, push = 0x68;
	bool has_endbr = word_at(stub, 0) == endbr;
	unsigned int at = has_endbr ? 4 : 0;
	s32 operand;

	at += stub->code[at] == bnd;
	if (stub->code[at] != jmp)
		return false;
	operand = (s32)word_at(stub, at + 2);
	if (stub->code[at + 1] == direct)
		stub->slot = is_64bit ? stub->address + at + 6 + operand : (u32)operand;
	else if (stub->code[at + 1] == from_ebx && !is_64bit)
		stub->slot = stub->got + operand;
	else
		return false;
	stub->size = has_endbr || stub->code[at + 6] == push ? 16 : 8;
	return true;
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset]; add; [autia1716] br x17 */
static bool decode_arm64(struct stub *stub)
{
	const u32 bti_c = 0xd503245f, br_x17 = 0xd61f0220;
	unsigned int at = word_at(stub, 0) == bti_c ? 4 : 0;
	u32 adrp = word_at(stub, at), ldr = word_at(stub, at + 4);
	s64 pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);

	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return false;
	if (pages >> 20)
		pages -= 1 << 21;
	stub->slot = ((stub->address + at) & ~0xfffULL) + pages * 4096 + (ldr >> 10 & 0xfff) * 8ULL;
	stub->size = at + (word_at(stub, at + 12) == br_x17 ? 16 : 20);
	return true;
}

static bool decode_stub(struct stub *stub, unsigned int machine)
{
	if (machine == EM_X86_64 || machine == EM_386)
		return !(stub->address % 8) && decode_x86(stub, machine == EM_X86_64);
	return machine == EM_AARCH64 && decode_arm64(stub);
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ .r_offset = rel.r_offset, .r_info = rel.r_info };
	return true;
}

/*
 * Adds each slot that the section fills with the address of a symbol. A slot for
 * one of the file's own indirect functions gives just the address of the resolver,
 * to look up in @resolvers.
 */
static void read_slots(Elf *elf, const char *name, const struct symbol_table *resolvers,
		       struct symbol_table *slots)
{
	struct section relocations;
	GElf_Shdr dynsym_header;
	Elf_Scn *dynsym;
	GElf_Rela rela;

	if (!section_by_name(elf, name, &relocations))
		return;
	dynsym = elf_getscn(elf, relocations.header.sh_link);
	if (!gelf_getshdr(dynsym, &dynsym_header))
		return;

	for (int i = 0; get_relocation(relocations.data, i, &rela); i++) {
		struct symbol slot = { .start = rela.r_offset, .end = rela.r_offset + 1 };
		int index = (int)GELF_R_SYM(rela.r_info);
		GElf_Sym sym;

		if (index && gelf_getsym(elf_getdata(dynsym, NULL), index, &sym)) {
			slot.name = elf_strptr(elf, dynsym_header.sh_link, sym.st_name);
		} else if (!index && resolvers) {
			const struct symbol *resolver = symbol_table_find(resolvers, rela.r_addend);

			if (resolver && resolver->start == (u64)rela.r_addend)
				slot.name = resolver->name;
		}
		if (slot.name)
			symbol_table_add(slots, &slot);
	}
}

static void read_stubs(Elf *elf, const char *name, const struct symbol_table *slots,
		       struct symbol_table *table)
{
	struct section plt, got;
	struct stub stub = {};
	GElf_Ehdr ehdr;

	if (!gelf_getehdr(elf, &ehdr) || !section_by_name(elf, name, &plt))
		return;
	if (section_by_name(elf, ".got.plt", &got) || section_by_name(elf, ".got", &got))
		stub.got = got.header.sh_addr;

	/* What cannot be decoded goes by the name of its section. */
	symbol_table_add(table, &(struct symbol){
		.start = plt.header.sh_addr,
		.end = plt.header.sh_addr + plt.header.sh_size,
		.name = name,
		.rank = UINT32_MAX,
	});

	for (size_t at = 0; at < plt.data->d_size; at += stub.size) {
		const struct symbol *slot;

		memset(stub.code, 0, STUB_SIZE_MAX);
		memcpy(stub.code, (char *)plt.data->d_buf + at,
		       min(plt.data->d_size - at, sizeof(stub.code)));
		stub.address = plt.header.sh_addr + at;
		stub.size = 4;
		if (!decode_stub(&stub, ehdr.e_machine))
			continue;
		slot = symbol_table_find(slots, stub.slot);
		if (slot)
			symbol_table_add(table, &(struct symbol){
				.start = stub.address,
				.end = stub.address + stub.size,
				.name = slot->name,
				.is_stub = true,
			});
	}
}

void read_plt(Elf *elf, const struct symbol_table *functions, struct symbol_table *table)
{
	struct symbol_table slots = {};

	read_slots(elf, ".rela.plt", functions, &slots);
	read_slots(elf, ".rela.dyn", NULL, &slots);
	read_slots(elf, ".rel.plt", functions, &slots);
	read_slots(elf, ".rel.dyn", NULL, &slots);
	symbol_table_sort(&slots);

	read_stubs(elf, ".plt", &slots, table);
	read_stubs(elf, ".plt.sec", &slots, table);
	read_stubs(elf, ".plt.got", &slots, table);
	symbol_table_free(&slots);
}
