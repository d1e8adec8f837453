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

/* lld's -z retpolineplt: mov slot,%r11; and a call, or with -z now a jump */
static bool decode_retpoline(struct stub *stub)
{
	const u8 call = 0xe8;

	if (memcmp(stub->code, "\x4c\x8b\x1d", 3) != 0)
		return false;
	stub->slot = stub->address + 7 + (s32)word_at(stub, 3);
	stub->size = stub->code[7] == call ? 32 : 16;
	return true;
}

/* [endbr] [mov index,register] [bnd] jmp *slot [push index; jmp resolver] */
static bool decode_x86(struct stub *stub, bool is_64bit)
{
	const u32 endbr = is_64bit ? 0xfa1e0ff3 : 0xfb1e0ff3;
	const u8 bnd = 0xf2, jmp = 0xff, direct = 0x25, from_ebx = 0xa3, push = 0x68;
	const char *mov = is_64bit ? "\x41\xbb" : "\xb9";
	unsigned int at = word_at(stub, 0) == endbr ? 4 : 0;
	bool has_prologue;
	s32 operand;

	if (!memcmp(stub->code + at, mov, strlen(mov)))
		at += strlen(mov) + sizeof(u32);
	has_prologue = at;
	at += stub->code[at] == bnd;
	if (stub->code[at] != jmp)
		return is_64bit && decode_retpoline(stub);
	operand = (s32)word_at(stub, at + 2);
	if (stub->code[at + 1] == direct)
		stub->slot = is_64bit ? stub->address + at + 6 + operand : (u32)operand;
	else if (stub->code[at + 1] == from_ebx && !is_64bit)
		stub->slot = stub->got + operand;
	else
		return false;
	stub->size = has_prologue || stub->code[at + 6] == push ? 16 : 8;
	return true;
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset]; [add] [autia1716] br x17 */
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
	stub->size = at + (word_at(stub, at + 8) == br_x17 || word_at(stub, at + 12) == br_x17 ?
			   16 : 20);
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

static bool is_indirect(const GElf_Rela *rela, unsigned int machine)
{
	return GELF_R_TYPE(rela->r_info) == (machine == EM_AARCH64 ? R_AARCH64_IRELATIVE :
					     machine == EM_386 ? R_386_IRELATIVE : R_X86_64_IRELATIVE);
}

/*
 * Adds each slot that the section fills with the address of a symbol. A slot for
 * one of the file's own indirect functions gives just the address of the resolver,
 * to look up in @functions.
 */
static void read_slots(Elf *elf, Elf_Scn *relocations, const struct symbol_table *functions,
		       struct symbol_table *slots)
{
	GElf_Shdr header, dynsym_header;
	Elf_Scn *dynsym;
	GElf_Ehdr ehdr;
	GElf_Rela rela;
	Elf_Data *data;

	if (!gelf_getehdr(elf, &ehdr) || !gelf_getshdr(relocations, &header) ||
	    !(header.sh_flags & SHF_ALLOC) || (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
		return;
	data = elf_getdata(relocations, NULL);
	dynsym = elf_getscn(elf, header.sh_link);
	if (!data || !gelf_getshdr(dynsym, &dynsym_header))
		return;

	for (int i = 0; get_relocation(data, i, &rela); i++) {
		struct symbol slot = { .start = rela.r_offset, .end = rela.r_offset + 1 };
		int index = (int)GELF_R_SYM(rela.r_info);
		GElf_Sym sym;

		if (is_indirect(&rela, ehdr.e_machine)) {
			u64 address = header.sh_type == SHT_RELA ? (u64)rela.r_addend :
								   elf_pointer_at(elf, rela.r_offset);
			const struct symbol *resolver = symbol_table_find(functions, address);

			if (resolver && resolver->start == address)
				slot.name = resolver->name;
		} else if (index && gelf_getsym(elf_getdata(dynsym, NULL), index, &sym)) {
			slot.name = elf_strptr(elf, dynsym_header.sh_link, sym.st_name);
		}
		if (slot.name)
			symbol_table_add(slots, &slot);
	}
}

/* Where i386 stubs count from. mold's header shows it: lea .got.plt+4(%ebx),%ecx */
static u64 got_base(Elf *elf)
{
	static const char mold_header[] = "\xf3\x0f\x1e\xfb\x51\x8d\x8b";
	size_t length = strlen(mold_header);
	struct section got, plt;

	if (!section_by_name(elf, ".got.plt", &got) && !section_by_name(elf, ".got", &got))
		return 0;
	if (!section_by_name(elf, ".plt", &plt) || plt.data->d_size < length + 4 ||
	    memcmp(plt.data->d_buf, mold_header, length) != 0)
		return got.header.sh_addr;
	return got.header.sh_addr + 4 - (s32)elf_number(elf, (u8 *)plt.data->d_buf + length, 4);
}

static void read_stubs(Elf *elf, const char *name, const struct symbol_table *functions,
		       const struct symbol_table *slots, struct symbol_table *table)
{
	struct stub stub = { .got = got_base(elf) };
	struct section plt;
	GElf_Ehdr ehdr;

	if (!gelf_getehdr(elf, &ehdr) || !section_by_name(elf, name, &plt))
		return;

	/* What cannot be decoded goes by the name of its section. */
	symbol_table_add(table, &(struct symbol){
		.start = plt.header.sh_addr,
		.end = plt.header.sh_addr + plt.header.sh_size,
		.name = name,
		.rank = UINT32_MAX,
	});

	for (size_t at = 0; at < plt.data->d_size; at += stub.size) {
		const struct symbol *slot, *own;

		memset(stub.code, 0, STUB_SIZE_MAX);
		memcpy(stub.code, (char *)plt.data->d_buf + at,
		       min(plt.data->d_size - at, sizeof(stub.code)));
		stub.address = plt.header.sh_addr + at;
		stub.size = 4;
		if (!decode_stub(&stub, ehdr.e_machine))
			continue;
		slot = symbol_table_find(slots, stub.slot);
		/* lld may move an indirect function's symbol from its resolver to its stub. */
		own = strcmp(name, ".iplt") ? NULL : symbol_table_find(functions, stub.address);
		if (own && own->start == stub.address)
			slot = own;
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
	static const char *const sections[] = {
		".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt", ".MIPS.stubs", ".glink",
	};
	struct symbol_table slots = {};

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));)
		read_slots(elf, scn, functions, &slots);
	symbol_table_sort(&slots);

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		read_stubs(elf, sections[i], functions, &slots, table);
	symbol_table_free(&slots);
}
