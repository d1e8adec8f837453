/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sources of a member's run: perf events on one task, which its threads and children
 * inherit. Each is bound to one CPU, so all the copies of it share one sampler.
 */
#ifndef _OPROF_SOURCE_FOLLOWER_H
#define _OPROF_SOURCE_FOLLOWER_H

#include "source/source.h"

#ifdef CONFIG_OPROF_MEMBERS
const struct oprof_source_ops *oprof_follower_ops(void);
#else
static inline const struct oprof_source_ops *oprof_follower_ops(void)
{
	return NULL;
}
#endif

#endif /* _OPROF_SOURCE_FOLLOWER_H */
