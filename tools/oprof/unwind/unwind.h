/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the driver's stack snapshots into frames, by .eh_frame. Images and frames
 * are numbered as in the buffer. Not in the REPORT=0 build.
 */
#ifndef OPROF_UNWIND_UNWIND_H
#define OPROF_UNWIND_UNWIND_H

#include <linux/oprof.h>

#include "util/base.h"

struct unwinder;

struct unwinder *unwinder_new(void);
void unwinder_free(struct unwinder *unwinder);

/*
 * Call this for every IMAGE record. @fd is the image's file, or -1. What is needed
 * is read at once: the caller closes @fd, and its filesystem can be unmounted.
 */
void unwinder_add_image(struct unwinder *unwinder, const struct oprof_image_record *image, int fd);

/*
 * The same in two steps, of which any thread may take the first. That gives NULL for
 * code that may have CFI, but whose file cannot be read.
 */
struct unwind_image *unwind_image_new(const struct oprof_image_record *record, int fd);
void unwinder_set_image(struct unwinder *unwinder, u32 id, struct unwind_image *image);
void unwind_image_free(struct unwind_image *image);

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
