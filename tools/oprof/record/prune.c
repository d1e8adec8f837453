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
/* This part of a budget is left free for what comes until the next pruning. */
#define HEADROOM_FRACTION 16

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

/* Returns the last serial. */
static u64 remove_oldest(const struct pruner *pruner, const char *newest, u64 used)
{
	size_t count;
	struct series_member *members = series_list_own(pruner->path, &count);
	u64 last = members ? members[count - 1].serial : 0, kept = 1;

	for (size_t i = count; members && i--;) {
		if (!strcmp(members[i].path, newest) || !output_is_recording(members[i].path))
			continue;
		if (pruner->budget)
			used += disk_usage(members[i].path);
		if ((pruner->keep && ++kept > pruner->keep) || used > pruner->budget)
			output_remove(members[i].path);
	}
	series_free(members, count);
	return last;
}

u64 pruner_init(struct pruner *pruner, const char *path, u64 keep, u64 budget)
{
	char *cache = xasprintf("%s" SERIES_COPIES "/" ARCHIVE_DIRECTORY, path);
	size_t count;
	struct series_member *members = series_list_own(path, &count);
	u64 last = members ? members[count - 1].serial : 0;

	/* What is there already has yet to be measured. */
	*pruner = (struct pruner){ .path = path, .keep = keep, .budget = budget, .added = budget };
	if (budget)
		keep_use_cache(cache, budget / 2);
	series_free(members, count);
	free(cache);
	return last;
}

static u64 room_for_copies(const struct pruner *pruner)
{
	char *copies = xasprintf("%s" SERIES_COPIES, pruner->path);
	u64 size = disk_usage(copies);

	free(copies);
	/* They are about to be trimmed. */
	return min(size, pruner->budget / 2);
}

u64 pruner_add(struct pruner *pruner, const char *newest)
{
	u64 size, headroom = pruner->budget / HEADROOM_FRACTION;

	if (!pruner->budget)
		return pruner->keep ? remove_oldest(pruner, newest, 0) : 0;

	/* A series can be too long to go through at each rotation. */
	size = disk_usage(newest);
	pruner->added += size + keep_take_growth();
	if (!pruner->keep && pruner->added < headroom / 2)
		return 0;

	pruner->added = 0;
	/* The next will be about as large as the newest. */
	return remove_oldest(pruner, newest, room_for_copies(pruner) + 2 * size + headroom);
}
