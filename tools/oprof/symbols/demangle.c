// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <string.h>

#include "symbols/demangle.h"
#include "util/alloc.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* libiberty needs stack in proportion to a name's length, so a long name gets its own. */
#define SHORT_NAME_MAX	1024
#define STACK_BASE	(2 << 20)
#define STACK_PER_BYTE	1024

/* Rust comes first, since its older names are valid C++ too. */
static void *demangle_any(void *name)
{
	return rust_demangle(name, 0) ?:
	       cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT) ?:
	       dlang_demangle(name, 0);
}

static char *demangle_long(const char *name)
{
	pthread_attr_t attributes;
	void *readable = NULL;
	pthread_t thread;

	pthread_attr_init(&attributes);
	if (!pthread_attr_setstacksize(&attributes, STACK_BASE + STACK_PER_BYTE * strlen(name)) &&
	    !pthread_create(&thread, &attributes, demangle_any, (void *)name))
		pthread_join(thread, &readable);
	pthread_attr_destroy(&attributes);
	return readable;
}

char *demangle(const char *name)
{
	char *readable = strlen(name) > SHORT_NAME_MAX ? demangle_long(name) :
							 demangle_any((void *)name);

	return readable ?: xstrdup(name);
}
