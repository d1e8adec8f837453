// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/demangle.h"
#include "util/alloc.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *demangle(const char *name)
{
	/* A symbol version, as in memcpy@@GLIBC_2.14, is no part of the name. */
	const char *version = name[0] ? strchrnul(name + 1, '@') : name;
	char *bare = xstrndup(name, version - name);
	/* Rust comes first, since its older names are valid C++ too. */
	char *readable = rust_demangle(bare, 0) ?: cplus_demangle_v3(bare, DMGL_PARAMS | DMGL_ANSI);

	if (!readable)
		return bare;
	free(bare);
	return readable;
}
