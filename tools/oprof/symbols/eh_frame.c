// SPDX-License-Identifier: GPL-2.0
/* libdw splits the section into entries, but leaves each one's range encoded. */
#include <dwarf.h>

#include "symbols/eh_frame.h"
#include "symbols/readers.h"
#include "util/alloc.h"

#define ENCODING_FORMAT	0x0f
#define ENCODING_BASE	0xf0

static const unsigned char *ident(const struct frame_section *frames)
{
	return (const unsigned char *)elf_getident(frames->elf, NULL);
}

bool frame_section_open(struct frame_section *frames, Elf *elf, bool is_eh)
{
	*frames = (struct frame_section){ .elf = elf, .is_eh = is_eh };
	return section_by_name(elf, is_eh ? ".eh_frame" : ".debug_frame", &frames->section);
}

bool frame_section_cie(const struct frame_section *frames, Dwarf_Off offset, Dwarf_CIE *cie)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	if (dwarf_next_cfi(ident(frames), frames->section.data, frames->is_eh, offset, &next,
			   &entry) || !dwarf_cfi_cie_p(&entry))
		return false;
	*cie = entry.cie;
	return true;
}

/* Returns 0 for the variable-length formats, which no linker uses for addresses. */
static unsigned int encoded_size(const struct frame_section *frames, u8 encoding)
{
	switch (encoding & ENCODING_FORMAT & ~DW_EH_PE_signed) {
	case DW_EH_PE_absptr:
		return ident(frames)[EI_CLASS] == ELFCLASS64 ? 8 : 4;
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
static u8 address_encoding(const struct frame_section *frames, Dwarf_Off offset)
{
	Dwarf_CIE cie;
	size_t at = 0;

	if (!frame_section_cie(frames, offset, &cie))
		return DW_EH_PE_omit;

	for (const char *letter = cie.augmentation; *letter; letter++) {
		if (*letter != 'R' && *letter != 'L' && *letter != 'P')
			continue;
		if (at >= cie.augmentation_data_size)
			return DW_EH_PE_omit;
		if (*letter == 'R')
			return cie.augmentation_data[at];
		if (*letter == 'P')
			at += encoded_size(frames, cie.augmentation_data[at]);
		at++;
	}
	return DW_EH_PE_absptr;
}

static bool decode(const struct frame_section *frames, const Dwarf_FDE *fde, u8 encoding,
		   struct frame_entry *entry)
{
	size_t size = encoded_size(frames, encoding);
	u64 start;

	if (!size || (size_t)(fde->end - fde->start) < 2 * size)
		return false;

	start = elf_number(frames->elf, fde->start, size);
	if ((encoding & DW_EH_PE_signed) && size < 8 && start >> (size * 8 - 1))
		start |= UINT64_MAX << (size * 8);

	if ((encoding & ENCODING_BASE) == DW_EH_PE_pcrel)
		start += frames->section.header.sh_addr +
			 (fde->start - (const u8 *)frames->section.data->d_buf);
	else if (encoding & ENCODING_BASE)
		return false;

	if (ident(frames)[EI_CLASS] == ELFCLASS32)
		start &= UINT32_MAX;
	*entry = (struct frame_entry){
		start, start + elf_number(frames->elf, fde->start + size, size),
		fde->start + 2 * size, fde->end, fde->CIE_pointer
	};
	/* The linker leaves those of discarded functions at 0. */
	return start && entry->end > start;
}

struct frame_entry *frame_section_entries(const struct frame_section *frames, size_t *count)
{
	struct frame_entry *entries = NULL, entry;
	Dwarf_Off offset = 0, cie = -1;
	u8 encoding = DW_EH_PE_omit;
	Dwarf_CFI_Entry raw;

	*count = 0;
	while (!dwarf_next_cfi(ident(frames), frames->section.data, frames->is_eh, offset, &offset,
			       &raw)) {
		if (dwarf_cfi_cie_p(&raw))
			continue;
		if (raw.fde.CIE_pointer != cie) {
			cie = raw.fde.CIE_pointer;
			encoding = address_encoding(frames, cie);
		}
		if (decode(frames, &raw.fde, encoding, &entry))
			*array_push(entries, *count) = entry;
	}
	return entries;
}

void read_eh_frame(Elf *elf, struct symbol_table *table)
{
	struct frame_section frames;
	struct frame_entry *entries;
	size_t count;

	if (!frame_section_open(&frames, elf, true))
		return;
	entries = frame_section_entries(&frames, &count);
	for (size_t i = 0; i < count; i++)
		symbol_table_add(table, &(struct symbol){ .start = entries[i].start,
							  .end = entries[i].end });
	free(entries);
}
