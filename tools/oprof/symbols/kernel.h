/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver names kernel code by function and offset, so that no address leaves
 * the kernel. These find that code in vmlinux or in a module's file.
 */
#ifndef OPROF_SYMBOLS_KERNEL_H
#define OPROF_SYMBOLS_KERNEL_H

#include "recording/profile.h"
#include "symbols/binary.h"

/* Whether @file is a name like "snd-hda.ko.xz" for an @image like "[snd_hda]". */
bool kernel_is_module_file(const char *image, const char *file);

/* Whether vmlinux's banner or a module's vermagic gives this release, which may be NULL. */
bool kernel_is_release(const struct binary *binary, const char *release);

/* Every symbol of a kernel file, aliases too, by name. */
struct kernel_index {
	struct symbol_table symbols;
	struct hash_index names;
};

void kernel_index_read(struct kernel_index *index, struct binary *binary);
void kernel_index_free(struct kernel_index *index);

/* Returns NULL unless exactly one function has the name and a fitting length. */
const struct symbol *kernel_index_find(const struct kernel_index *index, struct binary *binary,
				       const struct profile_symbol *wanted);

#endif
