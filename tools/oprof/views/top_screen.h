/* SPDX-License-Identifier: GPL-2.0 */
/* What "oprof top" shows, and the keys that change it. */
#ifndef OPROF_VIEWS_TOP_SCREEN_H
#define OPROF_VIEWS_TOP_SCREEN_H

#include "views/ranking.h"

/* A zeroed one has the defaults. */
struct screen {
	bool has_stacks;
	bool accumulates;
	bool paused;
	bool quits;

	/* private */
	enum order order;
	unsigned int grouping;
	u32 first_event;
	int scroll;
	bool shows_idle;
	bool typing;
	char filter[128];
};

/* Fails if standard input and output are not a terminal that curses knows. */
int screen_open(void);
void screen_close(void);

/* Acts on every key that is waiting. Returns whether there were any. */
bool screen_read_keys(struct screen *screen);
/* @span is the nanoseconds that the model's counts cover. */
void screen_draw(struct screen *screen, struct model *model, u64 span);

#endif
