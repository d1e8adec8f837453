/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recordings PATH.DATE-TIME that --rotate makes. Clocks go back, so their order
 * is that of the serial numbers in them, and only then that of their names.
 */
#ifndef OPROF_RECORDING_SERIES_H
#define OPROF_RECORDING_SERIES_H

#include "util/base.h"

/* After PATH: where a series with a budget has its copies of files, laid out as an archive. */
#define SERIES_COPIES ".copies"

/* The numbers are 0 if they cannot be read, as is @duration until the recording is finished. */
struct series_member {
	char *path;
	u64 serial;
	u64 start_time;
	u64 duration;
};

/* Those of the series PATH, oldest first; or, failing any, all in the directory PATH. */
struct series_member *series_list(const char *path, size_t *count);
/* Only the former. */
struct series_member *series_list_own(const char *path, size_t *count);
void series_free(struct series_member *members, size_t count);
/* The PATH of @member's series. The caller frees it. */
char *series_path(const struct series_member *member);

#endif
