/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the driver's stack snapshots into frames, by the driver's own walker. Images
 * and frames are numbered as in the buffer. Not in the REPORT=0 build.
 */
#ifndef OPROF_UNWIND_UNWIND_H
#define OPROF_UNWIND_UNWIND_H

#include <linux/oprof.h>

#include "util/base.h"

struct unwinder;

struct unwinder *unwinder_new(void);
void unwinder_free(struct unwinder *unwinder);

/*
 * Call this for every IMAGE record, and again when more is known. The unwinder frees
 * @table. Without one it follows frame pointers if @has_no_rules, or else stops there.
 */
void unwinder_set_image(struct unwinder *unwinder, u32 id, struct oprof_unwind_table *table,
			bool has_no_rules);

/* The caller has checked that each of these records is as long as its fields say. */
void unwinder_set_mappings(struct unwinder *unwinder, const struct oprof_mappings_record *record);

/**
 * unwinder_unwind() - find a snapshot's whole stack
 * @unwinder: knows the images and mappings that came before @snapshot
 * @snapshot: the sample
 * @frames: gets the snapshot's own frames and then their callers
 * @max: the room in @frames
 * @truncated: set to whether the outermost frame was not reached
 *
 * Return: the number of frames.
 */
u32 unwinder_unwind(struct unwinder *unwinder, const struct oprof_snapshot_record *snapshot,
		    u64 *frames, u32 max, bool *truncated);

#endif
