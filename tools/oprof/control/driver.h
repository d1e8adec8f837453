/* SPDX-License-Identifier: GPL-2.0 */
/* Reaching oprofilefs. @fs is a descriptor of a session's directory. */
#ifndef OPROF_CONTROL_DRIVER_H
#define OPROF_CONTROL_DRIVER_H

#include <sys/types.h>

#include "util/base.h"

#define DRIVER_MOUNT "/dev/oprofile"

bool driver_is_loaded(void);
/* Loads the module and mounts oprofilefs if need be, and returns the root's @fs. */
int driver_open(void);
int driver_unload(void);
/* Report errno, with its likely mend, as the reason that @action failed on the mount. */
int driver_refuse(const char *action);
/* Whether we may only make sessions, for our own programs. */
bool driver_takes_us_for_member(int root);

/* The file's text, less its last newline. The caller frees it. */
char *driver_read(int fs, const char *file);
/* 0 if the file cannot be read. */
u64 driver_read_number(int fs, const char *file);
/* A refusal is reported in the words of error_log. */
int driver_write(int fs, const char *file, const char *value);
/* Prints nothing, and leaves the cause in errno. */
int driver_try_write(int fs, const char *file, const char *value);
/* Why @file has just been refused: from error_log, or else errno. The caller frees it. */
char *driver_reason(int fs, const char *file);
unsigned int driver_nr_counters(int fs);

/* Cut the next "key: value" line off @text. Returns the key, or NULL at the end. */
char *next_status_line(char **text, char **value);
/* One value from the "status" file, or NULL. The caller frees it. */
char *driver_status(int fs, const char *key);

#endif
