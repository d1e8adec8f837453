/* SPDX-License-Identifier: GPL-2.0 */
/* What other processes have done to a session since its reader came. */
#ifndef OPROF_CONTROL_MEDDLING_H
#define OPROF_CONTROL_MEDDLING_H

#include "util/base.h"

struct meddling {
	u64 stops;
	u64 resets;
	u64 discarded;		/* samples that those took from the reader */
};

/* The first release's driver does not say, which gives zeroes. */
struct meddling meddling_read(int fs);

#endif
