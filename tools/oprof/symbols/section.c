// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/section.h"
#include "util/alloc.h"

bool section_by_name(Elf *elf, const char *name, struct section *section)
{
	Elf_Scn *scn = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &section->header)) {
		const char *found = elf_strptr(elf, names, section->header.sh_name);

		if (!found || strcmp(found, name) != 0)
			continue;
		section->data = elf_getdata(scn, NULL);
		return section->data && section->data->d_buf;
	}
	return false;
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
