// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>

#include "record/output.h"
#include "record/prune.h"
#include "recording/series.h"
#include "symbols/cache.h"
#include "symbols/keep.h"
#include "util/alloc.h"
#include "util/errand.h"

#define BLOCK_SIZE	512
#define DESCRIPTORS	8
/* This part of a budget is left free for what comes until the next pruning. */
#define HEADROOM_FRACTION 16

/* Going through a long series takes seconds, so it is an errand. This is its own. */
struct pruning {
	char *path;
	u64 keep, budget;
	u64 newest_serial, newest_size;
	u64 last_serial;		/* the result */
};

/* nftw() passes nothing on. */
static __thread u64 bytes_seen;

static int add_blocks(const char *path, const struct stat *status, int type, struct FTW *at)
{
	if (type != FTW_NS)
		bytes_seen += (u64)status->st_blocks * BLOCK_SIZE;
	errand_progress();
	return 0;
}

static u64 disk_usage(const char *path)
{
	bytes_seen = 0;
	nftw(path, add_blocks, DESCRIPTORS, FTW_PHYS);
	return bytes_seen;
}

/* What the budget must hold besides the older recordings. */
static u64 room_to_leave(const struct pruning *pruning)
{
	char *copies = xasprintf("%s" SERIES_COPIES, pruning->path);
	u64 size = disk_usage(copies);

	free(copies);
	/* The copies are about to be trimmed, and the next will be about as large as the newest. */
	return min(size, pruning->budget / 2) + 2 * pruning->newest_size +
	       pruning->budget / HEADROOM_FRACTION;
}

static void remove_oldest(void *data)
{
	struct pruning *pruning = data;
	u64 used = pruning->budget ? room_to_leave(pruning) : 0, kept = 1;
	size_t count;
	struct series_member *members = series_list_own(pruning->path, &count);

	for (size_t i = count; members && i--;) {
		errand_progress();
		if (members[i].serial >= pruning->newest_serial ||
		    !output_is_recording(members[i].path))
			continue;
		if (pruning->budget)
			used += disk_usage(members[i].path);
		if ((pruning->keep && ++kept > pruning->keep) || used > pruning->budget)
			output_remove(members[i].path);
	}
	pruning->last_serial = members ? members[count - 1].serial : 0;
	series_free(members, count);
}

void pruner_init(struct pruner *pruner, const char *path, u64 keep, u64 budget)
{
	char *cache = xasprintf("%s" SERIES_COPIES "/" ARCHIVE_DIRECTORY, path);
	size_t count;
	struct series_member *members = series_list_own(path, &count);

	*pruner = (struct pruner){
		.path = path,
		.keep = keep,
		.budget = budget,
		/* What is there already has yet to be measured. */
		.added = budget,
		.last_serial = members ? members[count - 1].serial : 0,
	};
	if (budget)
		keep_use_cache(cache, budget / 2);
	series_free(members, count);
	free(cache);
}

static void forget_pruning(struct pruner *pruner)
{
	errand_put(pruner->errand);
	pruner->errand = NULL;
	free(pruner->pruning->path);
	free(pruner->pruning);
	pruner->pruning = NULL;
}

/* Returns whether no errand is at work. */
static bool settle(struct pruner *pruner)
{
	if (pruner->errand && errand_wait(pruner->errand, 0)) {
		pruner->last_serial = pruner->pruning->last_serial;
		forget_pruning(pruner);
	}
	return !pruner->errand;
}

void pruner_add(struct pruner *pruner, const char *newest, u64 serial)
{
	u64 size = pruner->budget ? disk_usage(newest) : 0;

	pruner->added += size + keep_take_growth();
	if (!settle(pruner))
		return;
	if (!pruner->keep &&
	    (!pruner->budget || pruner->added < pruner->budget / HEADROOM_FRACTION / 2))
		return;

	pruner->added = 0;
	pruner->pruning = xmalloc(sizeof(*pruner->pruning));
	*pruner->pruning = (struct pruning){
		.path = xstrdup(pruner->path),
		.keep = pruner->keep,
		.budget = pruner->budget,
		.newest_serial = serial,
		.newest_size = size,
	};
	pruner->errand = errand_start(xstrdup("removing old recordings"), remove_oldest,
				      pruner->pruning);
	if (!pruner->errand)
		forget_pruning(pruner);
}

void pruner_wait(struct pruner *pruner)
{
	if (pruner->errand)
		errands_finish();
	settle(pruner);
}
