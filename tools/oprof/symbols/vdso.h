/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_SYMBOLS_VDSO_H
#define OPROF_SYMBOLS_VDSO_H

#include <link.h>
#include <stddef.h>

typedef ElfW(Ehdr) native_ehdr_t;
typedef ElfW(Phdr) native_phdr_t;

/* The running kernel's vDSO that the driver calls @name, as an ELF file; or NULL. */
const void *own_vdso(const char *name, size_t *size);

#endif
