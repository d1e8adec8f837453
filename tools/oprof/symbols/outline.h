/* SPDX-License-Identifier: GPL-2.0 */
/* Shorter forms of the names of C++ and Rust functions. The caller frees each result. */
#ifndef OPROF_SYMBOLS_OUTLINE_H
#define OPROF_SYMBOLS_OUTLINE_H

#include "util/base.h"

/* Stands for what was left out. */
#define ELISION ".."

/*
 * @name without a template's return type or a compiler's tags, and with only @depth
 * levels of lists of arguments. At 0, "void sort<int>(int*)" is "sort<..>(..)".
 */
char *name_outline(const char *name, unsigned int depth);
/* With no lists at all: "sort". */
char *name_stem(const char *name);
/* As much as fits in @size bytes, losing lists and then scopes. It may still be too long. */
char *name_shorten(const char *name, size_t size);

#endif
