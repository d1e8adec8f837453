/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping a series within its bounds. */
#ifndef OPROF_RECORD_PRUNE_H
#define OPROF_RECORD_PRUNE_H

#include "util/base.h"

/* 0 if there is none. */
u64 series_last_serial(const char *path);
/* Put the copies of sampled files beside the series, in their part of @budget. */
void series_keep_copies(const char *path, u64 budget);
/*
 * Remove the oldest, leaving @keep and no more than fit in @budget bytes; either may be 0
 * for no limit. @newest is always left. Returns the last serial.
 */
u64 series_prune(const char *path, const char *newest, u64 keep, u64 budget);

#endif
