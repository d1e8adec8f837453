// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/section.h"
#include "util/alloc.h"

const char *section_name(Elf *elf, Elf_Scn *scn)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(scn, &header))
		return "";
	return elf_strptr(elf, names, header.sh_name) ?: "";
}

bool section_by_name(Elf *elf, const char *name, struct section *section)
{
	Elf_Scn *scn = NULL;

	while ((scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &section->header)) {
		if (strcmp(section_name(elf, scn), name) != 0)
			continue;
		section->data = elf_getdata(scn, NULL);
		return section->data && section->data->d_buf;
	}
	return false;
}

u64 elf_number(Elf *elf, const u8 *bytes, unsigned int size)
{
	bool big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
	u64 value = 0;

	for (unsigned int i = 0; i < size; i++)
		value = value << 8 | bytes[big_endian ? i : size - 1 - i];
	return value;
}

u64 elf_pointer_at(Elf *elf, u64 address)
{
	size_t size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
	Elf_Scn *scn = NULL;
	GElf_Shdr header;
	GElf_Rela rela;
	u64 stored = 0;

	while ((scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header)) {
		u64 at = address - header.sh_addr;
		Elf_Data *data = header.sh_flags & SHF_ALLOC ? elf_getdata(scn, NULL) : NULL;

		if (!data || !data->d_buf)
			continue;
		for (int i = 0; header.sh_type == SHT_RELA && gelf_getrela(data, i, &rela); i++)
			if (rela.r_offset == address && !GELF_R_SYM(rela.r_info))
				return rela.r_addend;
		if (at < data->d_size && size <= data->d_size - at)
			stored = elf_number(elf, (const u8 *)data->d_buf + at, size);
	}
	return stored;
}

void segments_read(struct segments *segments, Elf *elf)
{
	GElf_Phdr header;

	*segments = (struct segments){};
	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			*array_push(segments->headers, segments->count) = header;
}

bool segments_address(const struct segments *segments, u64 offset, u64 *address)
{
	for (size_t i = 0; i < segments->count; i++) {
		const GElf_Phdr *header = &segments->headers[i];

		if (offset >= header->p_offset && offset - header->p_offset < header->p_filesz) {
			*address = offset - header->p_offset + header->p_vaddr;
			return true;
		}
	}
	return false;
}

bool segments_offset(const struct segments *segments, u64 address, u64 *offset)
{
	for (size_t i = 0; i < segments->count; i++) {
		const GElf_Phdr *header = &segments->headers[i];

		if (address >= header->p_vaddr && address - header->p_vaddr < header->p_filesz) {
			*offset = address - header->p_vaddr + header->p_offset;
			return true;
		}
	}
	return false;
}

void segments_free(struct segments *segments)
{
	free(segments->headers);
	*segments = (struct segments){};
}
