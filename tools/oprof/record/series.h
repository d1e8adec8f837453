/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recordings PATH.DATE-TIME that --rotate makes. Clocks go back, so their order
 * is that of the serial numbers in them, and only then that of their names.
 */
#ifndef OPROF_RECORD_SERIES_H
#define OPROF_RECORD_SERIES_H

#include "util/base.h"

/* 0 if there is none. */
u64 series_last_serial(const char *path);
/* Remove the oldest, leaving @keep. @newest is always among those. Returns the last serial. */
u64 series_prune(const char *path, const char *newest, u64 keep);

#endif
