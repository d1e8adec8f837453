/* SPDX-License-Identifier: GPL-2.0 */
/* Whether an unwind table can be trusted not to lead a search astray, and whose it is. */
#ifndef _OPROF_SAMPLE_UNWIND_CHECK_H
#define _OPROF_SAMPLE_UNWIND_CHECK_H

#include "catalog/why.h"
#include "sample/unwind/env.h"

/* An image, as far as it is known. */
struct oprof_unwind_owner {
	const char *path;
	const __u8 *build_id;
	unsigned int build_id_size;
	__u64 file_size;
	__s64 mtime_sec;
};

/* These return 0, or a negative errno and a sentence. The first needs only @length bytes. */
int oprof_unwind_check_start(const struct oprof_unwind_table *table, size_t length,
			     struct oprof_why *why);
int oprof_unwind_check_rest(const struct oprof_unwind_table *table, struct oprof_why *why);

__u32 oprof_unwind_checksum(const struct oprof_unwind_table *table);
bool oprof_unwind_is_for(const struct oprof_unwind_table *table,
			 const struct oprof_unwind_owner *owner);

static inline struct oprof_unwind_owner oprof_unwind_owner(const struct oprof_unwind_table *table)
{
	return (struct oprof_unwind_owner) {
		table->name, table->build_id, table->build_id_size, table->file_size,
		table->mtime_sec
	};
}

#endif /* _OPROF_SAMPLE_UNWIND_CHECK_H */
