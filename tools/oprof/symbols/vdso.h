/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_SYMBOLS_VDSO_H
#define OPROF_SYMBOLS_VDSO_H

#include <stddef.h>

/* This process's vDSO as an ELF file, if it is the image that the driver calls @name. */
const void *own_vdso(const char *name, size_t *size);

#endif
