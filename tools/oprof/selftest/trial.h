/* SPDX-License-Identifier: GPL-2.0 */
/* One short run of counter 0 in the session @fs, and what the driver's text files say of it. */
#ifndef OPROF_SELFTEST_TRIAL_H
#define OPROF_SELFTEST_TRIAL_H

#include "selftest/work.h"

/* Sums of weights. */
struct trial_profile {
	u64 all, kernel, late, first_loop, second_loop;
};

struct trial_stacks {
	u64 all;	/* of those that end in descend() */
	u64 whole;
	unsigned int deepest;
};

/*
 * Forget the last run, and start one of @spec, or of the default event if that is
 * NULL. Returns NULL, or why not, for the caller to free, with the cause in errno.
 */
char *trial_start(int fs, const char *spec, bool kernel, bool user);
void trial_stop(int fs);

/* A value from the counter's status, or "". The caller frees it. */
char *trial_status(int fs, const char *key);
u64 trial_number(int fs, const char *key);
struct trial_profile trial_read_profile(int fs);
struct trial_stacks trial_read_stacks(int fs, unsigned int depth);

#endif
