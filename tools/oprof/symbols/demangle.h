/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_SYMBOLS_DEMANGLE_H
#define OPROF_SYMBOLS_DEMANGLE_H

/* A linker's name as its programmer wrote it, in C++, Rust or D. The caller frees it. */
char *demangle(const char *name);

#endif
