/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What became of each interval: an empty file with its name, in a folder for each
 * fate. Making one is atomic, so a kill at any moment leaves a sound ledger.
 */
#ifndef OPROF_PUSH_LEDGER_H
#define OPROF_PUSH_LEDGER_H

#include "util/base.h"

enum fate {
	FATE_DONE,	/* the server took or refused all of it */
	FATE_LATE,	/* too old to send, and said to be */
	FATE_UNUSABLE,	/* the next run tries again */
	NR_FATES
};

struct ledger {
	const char *path;
	int dir;
	int folders[NR_FATES];
};

/* Makes it if need be, and keeps other pushers out until the process ends. */
int ledger_open(struct ledger *ledger, const char *path);
bool ledger_has(const struct ledger *ledger, enum fate fate, const char *name);
/* Prints nothing, and leaves the cause in errno. */
int ledger_add(const struct ledger *ledger, enum fate fate, const char *name);
/* Forgets the intervals that are no longer in the same directory as @member. */
void ledger_prune(const struct ledger *ledger, const char *member);

#endif
