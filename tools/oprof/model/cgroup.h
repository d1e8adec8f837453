/* SPDX-License-Identifier: GPL-2.0 */
/* What a cgroup's path says of whose it is. The caller frees each name. */
#ifndef OPROF_MODEL_CGROUP_H
#define OPROF_MODEL_CGROUP_H

#define CGROUP_NO_UNIT		"[no unit]"
#define CGROUP_NO_CONTAINER	"[host]"
#define CGROUP_SHORT_ID_DIGITS	12

/* The innermost service or scope of systemd's. */
char *cgroup_unit(const char *path);
/* The first 12 digits of a container's id, as Docker and its like show it; or else its name. */
char *cgroup_container(const char *path);

#endif
