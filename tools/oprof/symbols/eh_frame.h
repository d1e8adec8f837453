/* SPDX-License-Identifier: GPL-2.0 */
/* The entries of .eh_frame, which stripping leaves in place, or of .debug_frame. */
#ifndef OPROF_SYMBOLS_EH_FRAME_H
#define OPROF_SYMBOLS_EH_FRAME_H

#include <elfutils/libdw.h>

#include "symbols/section.h"

struct frame_section {
	Elf *elf;
	struct section section;
	bool is_eh;
};

/* An FDE. Its @program starts with augmentation data, if the CIE says so. */
struct frame_entry {
	u64 start, end;
	const u8 *program, *program_end;
	Dwarf_Off cie;
};

bool frame_section_open(struct frame_section *frames, Elf *elf, bool is_eh);
bool frame_section_cie(const struct frame_section *frames, Dwarf_Off offset, Dwarf_CIE *cie);
/* In the section's order. To be freed. */
struct frame_entry *frame_section_entries(const struct frame_section *frames, size_t *count);

#endif
