/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_EVENTS_CHECK_H
#define OPROF_EVENTS_CHECK_H

#include "util/base.h"

/*
 * Check a set of specs against this machine's tables, without the driver. Says
 * why and returns -1 if it is refused. A build without tables accepts any set.
 */
int events_check(const char *const *specs, unsigned int nr, bool stacks);

#endif
