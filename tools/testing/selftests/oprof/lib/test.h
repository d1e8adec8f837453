/* SPDX-License-Identifier: GPL-2.0 */
/* What each of the driver's tests includes. */
#ifndef OPROF_TEST_TEST_H
#define OPROF_TEST_TEST_H

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>

#include "kselftest_harness.h"

#include "code.h"
#include "oprofilefs.h"
#include "profile.h"
#include "work.h"

/* Only a hang should time out, however slow the emulator is. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

/* The command of a test's own samples. */
#define SELF "under_test"

static inline int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *at)
{
	return remove(path);
}

/* For a fixture's set-up. Its tear-down calls restore_defaults(). */
static inline void begin_test(void)
{
	restore_defaults();
	limit_sample_rate(100000);
	nftw(SCRATCH, remove_entry, 32, FTW_DEPTH | FTW_PHYS);
	if (mkdir(SCRATCH, 0755))
		err(KSFT_FAIL, SCRATCH);
	turns_per_ms();
	set_command(SELF);
}

#define EXPECT_CONTAINS(text, part)	EXPECT_TRUE(contains(text, part))

static inline bool contains(const char *text, const char *part)
{
	if (text && strstr(text, part))
		return true;
	fprintf(stderr, "# '%s' is not in '%.600s'\n", part, text ?: "(nothing)");
	return false;
}

#endif /* OPROF_TEST_TEST_H */
