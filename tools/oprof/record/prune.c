// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>
#include <string.h>

#include "record/output.h"
#include "record/prune.h"
#include "recording/series.h"
#include "symbols/cache.h"
#include "symbols/keep.h"
#include "util/alloc.h"

#define BLOCK_SIZE	512
#define DESCRIPTORS	8

/* nftw() passes nothing on. */
static u64 bytes_seen;

static int add_blocks(const char *path, const struct stat *status, int type, struct FTW *at)
{
	if (type != FTW_NS)
		bytes_seen += (u64)status->st_blocks * BLOCK_SIZE;
	return 0;
}

static u64 disk_usage(const char *path)
{
	bytes_seen = 0;
	nftw(path, add_blocks, DESCRIPTORS, FTW_PHYS);
	return bytes_seen;
}

void series_keep_copies(const char *path, u64 budget)
{
	char *copies = xasprintf("%s" SERIES_COPIES "/" ARCHIVE_DIRECTORY, path);

	keep_use_cache(copies, budget / 2);
	free(copies);
}

u64 series_prune(const char *path, const char *newest, u64 keep, u64 budget)
{
	char *copies = xasprintf("%s" SERIES_COPIES, path);
	size_t count;
	struct series_member *members = series_list_own(path, &count);
	u64 last = members ? members[count - 1].serial : 0, kept = 1;
	u64 used = 0;

	/* The copies are about to be trimmed, and the next will be about as large as the newest. */
	if (budget)
		used = min_t(u64, disk_usage(copies), budget / 2) + 2 * disk_usage(newest);

	for (size_t i = count; members && i--;) {
		if (!strcmp(members[i].path, newest) || !output_is_recording(members[i].path))
			continue;
		if (budget)
			used += disk_usage(members[i].path);
		if ((keep && ++kept > keep) || used > budget)
			output_remove(members[i].path);
	}
	series_free(members, count);
	free(copies);
	return last;
}

u64 series_last_serial(const char *path)
{
	return series_prune(path, "", 0, 0);
}
