/* SPDX-License-Identifier: GPL-2.0 */
/* Recording in the foreground, for "oprof record" and operf. */
#ifndef OPROF_RECORD_RECORD_H
#define OPROF_RECORD_RECORD_H

#include "record/plan.h"

/*
 * Returns -1 if recording failed, or the command could not be started. Either way,
 * @command_status is as a shell would give it, or 0 without a command.
 */
int record_plan(const struct plan *wanted, int *command_status);

#endif
