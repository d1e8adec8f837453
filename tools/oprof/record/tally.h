/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's totals run from its last reset, while a recording may cover only a
 * part of that time, or begin with earlier samples. So it is given the increases.
 */
#ifndef OPROF_RECORD_TALLY_H
#define OPROF_RECORD_TALLY_H

#include "recording/profile.h"

/*
 * Add the growth from @before to @now to @profile's events and statistics.
 *
 * A running driver is always ahead of what has been read. So each event's samples
 * and weight are left for the caller to count, and the statistics follow those.
 */
void tally_add(struct profile *profile, const struct profile *before, const struct profile *now);

#endif
