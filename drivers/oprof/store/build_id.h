/* SPDX-License-Identifier: GPL-2.0 */
/* Finding an ELF file's build ID. Freestanding, so that it can be fuzzed. */
#ifndef _OPROF_STORE_BUILD_ID_H
#define _OPROF_STORE_BUILD_ID_H

#include <linux/oprof.h>

/* Read exactly @size bytes at @offset and return 0, or else fail. */
typedef int (*oprof_read_fn)(void *file, void *to, __u64 offset, unsigned int size);

/* Return the length of the ID left in @id, or 0 if there is none to be read. */
unsigned int oprof_build_id_find(oprof_read_fn read, void *file,
				 __u8 id[OPROF_BUILD_ID_MAX]);

#endif /* _OPROF_STORE_BUILD_ID_H */
