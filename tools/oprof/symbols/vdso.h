/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_SYMBOLS_VDSO_H
#define OPROF_SYMBOLS_VDSO_H

#include <link.h>
#include <stddef.h>

typedef ElfW(Ehdr) native_ehdr_t;
typedef ElfW(Phdr) native_phdr_t;

/* This process's vDSO as an ELF file, if it is the image that the driver calls @name. */
const void *own_vdso(const char *name, size_t *size);

#endif
