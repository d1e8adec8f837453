// SPDX-License-Identifier: GPL-2.0
/*
 * Function boundaries from .eh_frame, which stripping leaves in place. libdw
 * splits the section into entries, but leaves each one's range encoded.
 */
#include <dwarf.h>

#include "symbols/readers.h"
#include "symbols/section.h"

#define ENCODING_FORMAT	0x0f
#define ENCODING_BASE	0xf0

struct eh_frame {
	Elf *elf;
	const unsigned char *ident;
	struct section section;
};

/* Returns 0 for the variable-length formats, which no linker uses for addresses. */
static unsigned int encoded_size(const struct eh_frame *eh, u8 encoding)
{
	switch (encoding & ENCODING_FORMAT & ~DW_EH_PE_signed) {
	case DW_EH_PE_absptr:
		return eh->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	case DW_EH_PE_udata2:
		return 2;
	case DW_EH_PE_udata4:
		return 4;
	case DW_EH_PE_udata8:
		return 8;
	default:
		return 0;
	}
}

/* How the FDEs of the CIE at @offset write addresses; DW_EH_PE_omit if that is unclear. */
static u8 address_encoding(const struct eh_frame *eh, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;
	size_t at = 0;

	if (dwarf_next_cfi(eh->ident, eh->section.data, true, offset, &next, &entry) ||
	    !dwarf_cfi_cie_p(&entry))
		return DW_EH_PE_omit;

	for (const char *letter = entry.cie.augmentation; *letter; letter++) {
		if (*letter != 'R' && *letter != 'L' && *letter != 'P')
			continue;
		if (at >= entry.cie.augmentation_data_size)
			return DW_EH_PE_omit;
		if (*letter == 'R')
			return entry.cie.augmentation_data[at];
		if (*letter == 'P')
			at += encoded_size(eh, entry.cie.augmentation_data[at]);
		at++;
	}
	return DW_EH_PE_absptr;
}

static void add_range(const struct eh_frame *eh, const Dwarf_FDE *fde, struct symbol_table *table)
{
	u8 encoding = address_encoding(eh, fde->CIE_pointer);
	size_t size = encoded_size(eh, encoding);
	struct symbol range = {};

	if (!size || (size_t)(fde->end - fde->start) < 2 * size)
		return;

	range.start = elf_number(eh->elf, fde->start, size);
	if ((encoding & DW_EH_PE_signed) && size < 8 && range.start >> (size * 8 - 1))
		range.start |= UINT64_MAX << (size * 8);

	if ((encoding & ENCODING_BASE) == DW_EH_PE_pcrel)
		range.start += eh->section.header.sh_addr +
			       (fde->start - (const u8 *)eh->section.data->d_buf);
	else if (encoding & ENCODING_BASE)
		return;

	if (eh->ident[EI_CLASS] == ELFCLASS32)
		range.start &= UINT32_MAX;
	range.end = range.start + elf_number(eh->elf, fde->start + size, size);
	if (range.end > range.start)
		symbol_table_add(table, &range);
}

void read_eh_frame(Elf *elf, struct symbol_table *table)
{
	struct eh_frame eh = { elf, .ident = (const unsigned char *)elf_getident(elf, NULL) };
	Dwarf_CFI_Entry entry;
	Dwarf_Off offset = 0;

	if (!section_by_name(elf, ".eh_frame", &eh.section))
		return;
	while (!dwarf_next_cfi(eh.ident, eh.section.data, true, offset, &offset, &entry))
		if (!dwarf_cfi_cie_p(&entry))
			add_range(&eh, &entry.fde, table);
}
