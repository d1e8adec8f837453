/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An errand is work on files that may be slow, or whose filesystem may never
 * answer. It has a thread of its own, and nobody waits for it without a limit.
 * Times are nanoseconds of CLOCK_MONOTONIC.
 */
#ifndef OPROF_UTIL_ERRAND_H
#define OPROF_UTIL_ERRAND_H

#include "util/base.h"

struct errand;

/*
 * @purpose is for warnings, as in "gave up @purpose", and is freed. Returns NULL,
 * and does not call @run, if there is no thread to be had.
 */
struct errand *errand_start(char *purpose, void (*run)(void *data), void *data);
/* Returns whether it has ended by @deadline, which may have passed. */
bool errand_wait(struct errand *errand, u64 deadline);
/* It goes on, if it has not ended. @errand may be NULL. */
void errand_put(struct errand *errand);

/* An errand that takes long calls this to show that it is not stuck. Others may too. */
void errand_progress(void);
/* Waits for all that are not stuck, and names those that are. */
void errands_finish(void);

#endif
