/* SPDX-License-Identifier: GPL-2.0 */
/* Loading the agent into a JVM that is running, by HotSpot's attach protocol. */
#ifndef OPROF_RUNTIMES_ATTACH_H
#define OPROF_RUNTIMES_ATTACH_H

#include "util/base.h"

/*
 * Returns NULL, or why it could not be done. It is done by a child process that has
 * the JVM's user and root, and within a time limit. Any thread may call this. A JVM
 * that @will_listen has been told to, and gets no signal.
 */
const char *attach_agent(u32 pid, bool will_listen);

#endif
