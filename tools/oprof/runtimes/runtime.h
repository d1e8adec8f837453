/* SPDX-License-Identifier: GPL-2.0 */
/* Telling which runtime a program is. CPython needs nothing of us, and so is none. */
#ifndef OPROF_RUNTIMES_RUNTIME_H
#define OPROF_RUNTIMES_RUNTIME_H

#include "util/base.h"

enum runtime { RUNTIME_NONE, RUNTIME_JVM, RUNTIME_NODE, RUNTIME_DOTNET, NR_RUNTIMES };

/* @command is looked up as a shell would. Its name alone never makes it a runtime. */
enum runtime runtime_of_command(const char *command);
enum runtime runtime_of_process(u32 pid);

#endif
