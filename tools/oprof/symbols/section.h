/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file's sections and segments. */
#ifndef OPROF_SYMBOLS_SECTION_H
#define OPROF_SYMBOLS_SECTION_H

#include <gelf.h>

#include "util/base.h"

struct section {
	GElf_Shdr header;
	Elf_Data *data;
};

/* Fails unless the section exists and has contents in this file. */
bool section_by_name(Elf *elf, const char *name, struct section *section);

/* "" if it has none. */
const char *section_name(Elf *elf, Elf_Scn *scn);

/* A number of @size bytes, in the file's byte order. */
u64 elf_number(Elf *elf, const u8 *bytes, unsigned int size);
/* The pointer at @address, if the file were loaded where it was linked; or 0. */
u64 elf_pointer_at(Elf *elf, u64 address);

/* Where the loadable segments lie in the file and, as linked, in memory. */
struct segments {
	GElf_Phdr *headers;
	size_t count;
};

void segments_read(struct segments *segments, Elf *elf);
bool segments_address(const struct segments *segments, u64 offset, u64 *address);
bool segments_offset(const struct segments *segments, u64 address, u64 *offset);
void segments_free(struct segments *segments);

#endif
