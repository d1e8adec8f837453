/* SPDX-License-Identifier: GPL-2.0 */
/* From the names that runtimes give their code to those that its author would use. */
#ifndef OPROF_SYMBOLS_LANGUAGE_H
#define OPROF_SYMBOLS_LANGUAGE_H

#include "util/base.h"

/* Both are to be freed. */
struct plain_name {
	char *shown;	/* "module.function" or "Class.method" */
	char *identity;	/* the same in all tiers of a function, but not in its namesakes */
};

/* Fails for a name in no form that is known, such as those of a runtime's own stubs. */
bool plain_jit_name(const char *raw, struct plain_name *name);
/* Of the driver's "FILE:NAME". To be freed. */
char *plain_python_name(const char *symbol);

#endif
