// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/cgroup.h"
#include "util/alloc.h"

#define ID_DIGITS	64

/* What @part has between @prefix and @suffix, if that is something. */
static char *between(const char *part, const char *prefix, const char *suffix)
{
	size_t length = strlen(part), around = strlen(prefix) + strlen(suffix);

	if (length <= around || strncmp(part, prefix, strlen(prefix)) != 0 ||
	    strcmp(part + length - strlen(suffix), suffix) != 0)
		return NULL;
	return xasprintf("%.*s", (int)(length - around), part + strlen(prefix));
}

static char *unit_of(const char *part)
{
	const char *type = strrchr(part, '.') ?: "";

	return !strcmp(type, ".service") || !strcmp(type, ".scope") ? xstrdup(part) : NULL;
}

static char *container_of_part(const char *part)
{
	const char *id = strrchr(part, '-') ? strrchr(part, '-') + 1 : part;

	/* Podman's and CRI-O's monitor has the id too, but runs outside. */
	if (strspn(id, "0123456789abcdef") == ID_DIGITS && !strstr(part, "conmon"))
		return xasprintf("%.*s", CGROUP_SHORT_ID_DIGITS, id);
	return between(part, "lxc.payload.", "") ?: between(part, "systemd-nspawn@", ".service") ?:
	       between(part, "machine-", ".scope");
}

static char *innermost(const char *path, char *(*name_of)(const char *part), const char *otherwise)
{
	char *copy, *slash, *name = NULL;

	/* One that was gone before it could be named may have been anything. */
	if (*path != '/')
		return xstrdup(path);
	copy = xstrdup(path);
	while (!name && (slash = strrchr(copy, '/'))) {
		name = name_of(slash + 1);
		*slash = '\0';
	}
	free(copy);
	return name ?: xstrdup(otherwise);
}

char *cgroup_unit(const char *path)
{
	return innermost(path, unit_of, CGROUP_NO_UNIT);
}

char *cgroup_container(const char *path)
{
	return innermost(path, container_of_part, CGROUP_NO_CONTAINER);
}
