/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a runtime is given to load. They are part of this program. */
#ifndef OPROF_RUNTIMES_HELPER_H
#define OPROF_RUNTIMES_HELPER_H

#include "util/base.h"

#define HELPER_PATH_SIZE	sizeof("/tmp/oprof-XXXXXX.cjs")
#define NO_AGENT		"this build of oprof has no agent for the JVM"

enum helper { HELPER_JVM_AGENT, HELPER_NODE_SCRIPT };

bool helper_exists(enum helper helper);
/* Writes it to a new file, which the caller removes. Leaves the cause of a failure in errno. */
int helper_write(enum helper helper, char path[HELPER_PATH_SIZE]);

#endif
