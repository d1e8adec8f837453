// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "symbols/vdso.h"

const void *own_vdso(const char *name, size_t *size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes it as a number */
	const native_ehdr_t *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	const char *own_name = "[vdso]";
	struct utsname system;

	if (sizeof(long) == 4 && !uname(&system) && strstr(system.machine, "64"))
		own_name = "[vdso32]";
	if (!header || strcmp(name, own_name) != 0)
		return NULL;
	*size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	return header;
}
