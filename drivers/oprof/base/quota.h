/* SPDX-License-Identifier: GPL-2.0 */
/* A limit on memory that several sessions share. */
#ifndef _OPROF_BASE_QUOTA_H
#define _OPROF_BASE_QUOTA_H

#include <linux/atomic.h>

/**
 * struct oprof_quota - bytes in use, and how many there may be
 * @used: so far
 * @mib: a module parameter, with the limit in MiB
 * @parameter: its name
 * @error: what to refuse with
 */
struct oprof_quota {
	atomic64_t used;
	const unsigned int *mib;
	const char *parameter;
	int error;
};

static inline void oprof_quota_give_back(struct oprof_quota *quota, size_t bytes)
{
	atomic64_sub(bytes, &quota->used);
}

static inline bool oprof_quota_take(struct oprof_quota *quota, size_t bytes)
{
	if (atomic64_add_return(bytes, &quota->used) <= (u64)READ_ONCE(*quota->mib) << 20)
		return true;
	oprof_quota_give_back(quota, bytes);
	return false;
}

#endif /* _OPROF_BASE_QUOTA_H */
