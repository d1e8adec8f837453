/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_SYMBOLS_VDSO_H
#define OPROF_SYMBOLS_VDSO_H

#include <stddef.h>

/* The running kernel's vDSO that the driver calls @name, as an ELF file; or NULL. */
const void *own_vdso(const char *name, size_t *size);
/* Its segment of notes, whatever its word size; or NULL. */
const char *vdso_notes(const char *vdso, size_t *size);

#endif
