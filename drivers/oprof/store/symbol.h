/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions of the kernel and its modules that were sampled. An address is
 * named as soon as it leaves its CPU, because the code there may be replaced, and
 * so that no address is ever stored or shown. Python's functions are here too.
 *
 * Those that nothing refers to are recycled: mark the others, and then sweep.
 *
 * All but oprof_symbol_name() need the store's lock.
 */
#ifndef _OPROF_STORE_SYMBOL_H
#define _OPROF_STORE_SYMBOL_H

#include <linux/kallsyms.h>
#include <linux/maple_tree.h>
#include <linux/sizes.h>
#include <linux/xarray.h>

#include "store/label.h"

/* Id 0 stands for nameless code. */
#define OPROF_SYMBOL_IDS	SZ_64K

/**
 * struct oprof_symbols - the functions that one session has sampled
 * @by_id: all
 * @by_address: what kallsyms has said, as it takes thousands of instructions to answer
 * @count: how many there are
 * @grown: one has been added since the last sweep
 * @ran_out: a function has gone without its name; for the caller to clear
 * @memory: the bytes that they take
 * @used: by id, those that the next sweep is to leave
 * @by_name: all
 * @text: room for an answer from kallsyms
 */
struct oprof_symbols {
	struct xarray by_id;
	struct maple_tree by_address;
	u32 count;
	bool grown;
	bool ran_out;
	size_t memory;
	DECLARE_BITMAP(used, OPROF_SYMBOL_IDS);
	DECLARE_HASHTABLE(by_name, 10);
	char text[KSYM_SYMBOL_LEN];
};

/* @symbols is zeroed. */
void oprof_symbols_init(struct oprof_symbols *symbols);
void oprof_symbols_destroy(struct oprof_symbols *symbols);
void oprof_symbols_forget_addresses(struct oprof_symbols *symbols);

u64 oprof_symbol_frame(struct oprof_symbols *symbols, struct oprof_labels *labels,
		       unsigned long address);
u32 oprof_symbol_add_python(struct oprof_symbols *symbols, unsigned int image, const char *name,
			    u16 lines_size, u32 first_line);
const char *oprof_symbol_name(struct oprof_symbols *symbols, u64 frame);
void oprof_symbol_pin(struct oprof_symbols *symbols, u64 frame, int change);

bool oprof_symbols_crowded(const struct oprof_symbols *symbols);
void oprof_symbols_sweep(struct oprof_symbols *symbols);
void oprof_symbols_mark_modules(struct oprof_symbols *symbols, unsigned long *images);

void oprof_symbols_announce_all(struct oprof_symbols *symbols);
size_t oprof_symbol_emit(struct oprof_symbols *symbols, void *to);

#endif /* _OPROF_STORE_SYMBOL_H */
