/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the recordings of a series as one. */
#ifndef OPROF_MODEL_INTERVALS_H
#define OPROF_MODEL_INTERVALS_H

#include "model/time_range.h"
#include "recording/series.h"

/* Load those of @members that @range touches, and say what is missing among them. */
int intervals_load(struct profile *profile, const struct series_member *members, size_t count,
		   struct time_range *range);

#define DATE_SIZE 32

/* A local date and time, to the millisecond, as --since takes it. */
const char *format_date(char text[DATE_SIZE], u64 time);

#endif
