/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_CONTROL_TOTALS_H
#define OPROF_CONTROL_TOTALS_H

#include "recording/profile.h"

/* Fill an empty profile with stats/ and the status of the first @nr_counters counters. */
int totals_read(int fs, unsigned int nr_counters, struct profile *totals);

#endif
