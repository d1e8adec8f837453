/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of another process. Its memory may be locked, so some of these can wait. */
#ifndef OPROF_UTIL_PROCESS_H
#define OPROF_UTIL_PROCESS_H

#include "util/base.h"

#define PROCESS_GONE	(~0ULL)
#define CGROUP_MOUNT	"/sys/fs/cgroup"

/* In nanoseconds of CLOCK_BOOTTIME, to a clock tick; or PROCESS_GONE. */
u64 process_start_time(u32 pid);
/* All of /proc/PID/@name, to be freed; or NULL. @size may be NULL. */
char *process_read(u32 pid, const char *name, size_t *size);
/* The last number on a line of its "status", in @base; 0 if there is none. */
u64 process_status(u32 pid, const char *field, int base);
/* The path of a file that it has mapped, which ends in "/@name". To be freed; or NULL. */
char *process_mapped_file(u32 pid, const char *name);
/* Whether @word is one of the NUL-separated ones in its "cmdline" or "environ". */
bool process_has_word(u32 pid, const char *name, const char *word);

#endif
