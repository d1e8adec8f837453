/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Switching on a runtime's own support for profilers, in a command that is about to
 * be run. Some of that goes by this process's environment, so there is one setup.
 */
#ifndef OPROF_RUNTIMES_SETUP_H
#define OPROF_RUNTIMES_SETUP_H

#include "util/base.h"

enum runtime_setup { SETUP_COMMAND, SETUP_ALL, SETUP_NONE };

/* Returns what to run in place of @command, which may be just that. It lasts until setup_end(). */
char **setup_begin(char **command, enum runtime_setup reach, bool wants_stacks);
/* The command has been forked. */
void setup_set_command(u32 pid);
/* Process @pid has run code that it has made. This may take long, and any thread may call it. */
void setup_notice(u32 pid);
/* The command has ended, and its names have been kept. */
void setup_end(void);

#endif
