/* SPDX-License-Identifier: GPL-2.0 */
/* The page for two profiles, which "oprof diff --html" writes. */
#ifndef OPROF_EXPORT_COMPARISON_H
#define OPROF_EXPORT_COMPARISON_H

#include "model/pairs.h"
#include "views/header.h"

/* The arrays are by age. */
struct comparison {
	const char *const *paths;
	struct model *models;
	const u32 *events;
	double old_scale;	/* as in struct pairs */
	bool absolute;		/* what the page compares at first */
	struct notes notes;
};

int export_comparison(const struct comparison *comparison, const char *output);

#endif
