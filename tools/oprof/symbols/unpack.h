/* SPDX-License-Identifier: GPL-2.0 */
/* Plain ELF out of what is compressed, or lies inside another file. */
#ifndef OPROF_SYMBOLS_UNPACK_H
#define OPROF_SYMBOLS_UNPACK_H

#include <gelf.h>

#include "util/base.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* Some of a file's bytes. A zeroed one is the whole file. */
struct span {
	u64 offset;
	u64 size;
};

/* Each of these returns a descriptor, or -1 with errno set. */
int file_from_bytes(const void *bytes, size_t size);
/* Undoes what libdwfl cannot: zstd. Anything but a regular file is ENOEXEC. */
int unpack_file(const char *path, struct span span);
/* A copy of the plain ELF file @fd, which is closed, without zstd in its sections. */
int unpack_sections(int fd);

bool has_zstd_sections(Elf *elf);

/* The ELF files that can be mapped from inside an archive, such as a zip. To be freed. */
struct span *find_embedded_files(const char *path, u32 *count);

#endif
