/* SPDX-License-Identifier: GPL-2.0 */
/* An event's weight as people read it: "12.3ms" or "4.56M". */
#ifndef OPROF_VIEWS_AMOUNT_H
#define OPROF_VIEWS_AMOUNT_H

#include "recording/profile.h"

struct amount_text {
	char text[32];
};

/* To three digits, and without a space. */
struct amount_text amount_text(const struct profile_event *event, double weight);
/* The heading of a column of them. */
const char *amount_title(const struct profile_event *event);

#endif
