/* SPDX-License-Identifier: GPL-2.0 */
/* A session's unwind tables, and which image has which. They outlast a reset. */
#ifndef _OPROF_STORE_UNWIND_TABLES_H
#define _OPROF_STORE_UNWIND_TABLES_H

#include "catalog/why.h"
#include "store/store.h"

/**
 * struct oprof_loaded_table - an unwind table in the kernel
 * @link: in its store's list, newest first
 * @quota: what it counts against
 * @borrowed: it goes when the reader that has borrowed the session is done with it
 * @transient: its writer will load it again for a new image, so it can go when no image has it
 * @is_used: scratch space for finding that out
 * @table: as it was written
 */
struct oprof_loaded_table {
	struct list_head link;
	struct oprof_quota *quota;
	bool borrowed;
	bool transient;
	bool is_used;
	struct oprof_unwind_table table;
};

#ifdef CONFIG_OPROF_UNWIND_TABLES

/* These two need no lock. The first copies @header, and leaves room for the rest. */
struct oprof_loaded_table *oprof_unwind_table_alloc(const struct oprof_store *store,
						    const struct oprof_unwind_table *header,
						    struct oprof_why *why);
void oprof_unwind_table_free(struct oprof_loaded_table *loaded);

/* Take over a table that has been checked, unless this fails. */
int oprof_unwind_tables_add(struct oprof_store *store, struct oprof_loaded_table *loaded,
			    struct oprof_why *why);
void oprof_unwind_tables_drop(struct oprof_store *store, bool only_borrowed);
bool oprof_unwind_tables_crowded(struct oprof_store *store);
void oprof_unwind_tables_sweep(struct oprof_store *store);
void oprof_unwind_tables_match(struct oprof_store *store, struct oprof_image *image);
void oprof_unwind_tables_match_all(struct oprof_store *store);

#else

static inline void oprof_unwind_tables_drop(struct oprof_store *store, bool only_borrowed) {}
static inline bool oprof_unwind_tables_crowded(struct oprof_store *store) { return false; }
static inline void oprof_unwind_tables_sweep(struct oprof_store *store) {}
static inline void oprof_unwind_tables_match(struct oprof_store *store,
					     struct oprof_image *image) {}
static inline void oprof_unwind_tables_match_all(struct oprof_store *store) {}

#endif /* CONFIG_OPROF_UNWIND_TABLES */

#endif /* _OPROF_STORE_UNWIND_TABLES_H */
