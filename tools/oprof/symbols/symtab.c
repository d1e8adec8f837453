// SPDX-License-Identifier: GPL-2.0
/* Function names from symbol tables, which libdwfl finds and relocates. */
#include <string.h>

#include "symbols/readers.h"

/*
 * Prefers the name that a programmer calls: read, not __libc_read or __GI___read;
 * and an indirect function's, not its resolver's.
 */
static unsigned int rank_of(const GElf_Sym *sym, const char *name)
{
	unsigned int underscores = min(strspn(name, "_"), 3U);
	unsigned int is_local = GELF_ST_BIND(sym->st_info) == STB_LOCAL;
	unsigned int is_direct = GELF_ST_TYPE(sym->st_info) != STT_GNU_IFUNC;
	unsigned int length = min(strcspn(name, "@"), 255U);

	return is_direct << 11 | is_local << 10 | underscores << 8 | length;
}

static bool may_name_code(const GElf_Sym *sym, const char *name)
{
	switch (GELF_ST_TYPE(sym->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
		return name[0];
	case STT_NOTYPE:
		/* Assembly labels, but not Arm's $x and $d or the compiler's .L12. */
		return name[0] && name[0] != '$' && name[0] != '.';
	default:
		return false;
	}
}

/* A label reaches at most to the end of its section, which must hold code. */
static u64 room_after_label(Elf *elf, GElf_Word section, u64 address)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, section), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR) || address - header.sh_addr >= header.sh_size)
		return 0;
	return header.sh_addr + header.sh_size - address;
}

bool read_symtab(struct Dwfl_Module *module, struct symbol_table *table)
{
	int count = dwfl_module_getsymtab(module);
	bool has_locals = false;

	for (int i = 1; i < count; i++) {
		struct symbol symbol = {};
		GElf_Addr address;
		GElf_Word section;
		Dwarf_Addr bias;
		u64 size;
		GElf_Sym sym;
		Elf *elf;

		symbol.name = dwfl_module_getsym_info(module, i, &sym, &address, &section, &elf,
						      &bias);
		if (!symbol.name || section == SHN_UNDEF || !may_name_code(&sym, symbol.name))
			continue;
		symbol.start = address - bias;
		symbol.is_label = !sym.st_size;
		size = sym.st_size ?: room_after_label(elf, section, symbol.start);
		if (!size)
			continue;
		symbol.end = symbol.start + size;
		symbol.rank = rank_of(&sym, symbol.name);
		symbol_table_add(table, &symbol);
		has_locals |= GELF_ST_BIND(sym.st_info) == STB_LOCAL;
	}
	return has_locals;
}
