/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names are any bytes but NUL. On the way out, control characters (C1 too), bytes
 * that are not UTF-8, and the ASCII characters in @also become "\ooo".
 */
#ifndef OPROF_UTIL_ESCAPE_H
#define OPROF_UTIL_ESCAPE_H

#include <stdio.h>

#include "util/base.h"

void fputs_escaped(const char *text, const char *also, FILE *out);
/* The caller frees the result. */
char *escape(const char *text, const char *also);
/* Turn each "\ooo" back into its byte, in place. */
void unescape(char *text);

/* A quoted JSON string. A byte that is not UTF-8 shows as "\ooo"; '<' is "\u003c". */
void fputs_json(const char *text, FILE *out);

/* @hex needs room for 2 * @size + 1 characters. Returns @hex. */
char *format_hex(char *hex, const u8 *bytes, size_t size);

#endif
