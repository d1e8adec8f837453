// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <string.h>
#endif

#include "build_id.h"

#define NOTE_GNU_BUILD_ID	3

/* Anyone can map any file, so its counts must not set the amount of work. */
#define SEGMENTS_MAX		64
#define NOTES_MAX		32

struct segment {
	__u32 type;
	__u64 offset;
	__u64 size;
	__u64 align;
};

static __u64 padded(__u64 size, __u64 align)
{
	return (size + align - 1) & ~(align - 1);
}

static unsigned int search_notes(oprof_read_fn read, void *file,
				 const struct segment *segment, __u8 *id)
{
	__u64 align = segment->align == 8 ? 8 : 4;
	__u64 at = 0, desc;
	unsigned int i;
	struct {
		struct elf32_note head;
		char name[4];
	} note;

	for (i = 0; i < NOTES_MAX && at + sizeof(note) <= segment->size; i++) {
		if (read(file, &note, segment->offset + at, sizeof(note)))
			return 0;
		desc = padded(at + sizeof(note.head) + note.head.n_namesz, align);
		if (desc + note.head.n_descsz > segment->size)
			return 0;

		if (note.head.n_type == NOTE_GNU_BUILD_ID &&
		    note.head.n_namesz == sizeof(note.name) &&
		    !memcmp(note.name, "GNU", sizeof(note.name))) {
			if (note.head.n_descsz > OPROF_BUILD_ID_MAX ||
			    read(file, id, segment->offset + desc, note.head.n_descsz))
				return 0;
			return note.head.n_descsz;
		}
		at = padded(desc + note.head.n_descsz, align);
	}
	return 0;
}

static int read_segment(oprof_read_fn read, void *file, int class, __u64 table,
			unsigned int index, struct segment *segment)
{
	struct elf32_phdr narrow;
	struct elf64_phdr wide;

	if (class == ELFCLASS64) {
		if (read(file, &wide, table + index * sizeof(wide), sizeof(wide)))
			return -1;
		*segment = (struct segment) {
			wide.p_type, wide.p_offset, wide.p_filesz, wide.p_align
		};
	} else {
		if (read(file, &narrow, table + index * sizeof(narrow), sizeof(narrow)))
			return -1;
		*segment = (struct segment) {
			narrow.p_type, narrow.p_offset, narrow.p_filesz, narrow.p_align
		};
	}
	return 0;
}

/* Code that runs here has our byte order; in any other, nothing is found. */
unsigned int oprof_build_id_find(oprof_read_fn read, void *file,
				 __u8 id[OPROF_BUILD_ID_MAX])
{
	unsigned int i, count, size = 0;
	struct segment segment;
	__u64 table;
	int class;
	union {
		struct elf32_hdr narrow;
		struct elf64_hdr wide;
	} elf;

	if (read(file, &elf, 0, sizeof(elf)) || memcmp(elf.wide.e_ident, ELFMAG, SELFMAG))
		return 0;

	class = elf.wide.e_ident[EI_CLASS];
	if (class == ELFCLASS64 && elf.wide.e_phentsize == sizeof(struct elf64_phdr)) {
		table = elf.wide.e_phoff;
		count = elf.wide.e_phnum;
	} else if (class == ELFCLASS32 && elf.narrow.e_phentsize == sizeof(struct elf32_phdr)) {
		table = elf.narrow.e_phoff;
		count = elf.narrow.e_phnum;
	} else {
		return 0;
	}

	for (i = 0; i < count && i < SEGMENTS_MAX && !size; i++) {
		if (read_segment(read, file, class, table, i, &segment))
			return 0;
		if (segment.type == PT_NOTE)
			size = search_notes(read, file, &segment, id);
	}
	return size;
}
