/* SPDX-License-Identifier: GPL-2.0 */
/* Making a plan's command ready to be sampled. */
#ifndef OPROF_RECORD_COMMAND_H
#define OPROF_RECORD_COMMAND_H

#include "record/child.h"
#include "record/plan.h"

/* child_prepare(), with the runtimes set up and @plan aimed at it. setup_end() is to follow. */
int command_prepare(struct plan *plan, struct child *child, const sigset_t *mask);

#endif
