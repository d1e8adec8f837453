// SPDX-License-Identifier: GPL-2.0
#include "sample/layout.h"
#include "sample/unwind/arch.h"

/* A stack's words point into few places: itself, the heap, and the code. */
#define RECENT		8
#define WINDOW_SIZE	256

struct search {
	struct oprof_lookup *lookup;
	struct oprof_mappings_record *list;
	unsigned long address_mask;
	unsigned int visits;
	struct oprof_range recent[RECENT];
};

/* Keep @list in order, and without overlaps: the mappings may be changing. */
static void insert(struct oprof_mappings_record *list, const struct oprof_range *range)
{
	struct oprof_mapping *end = list->mappings + list->count, *at = end;

	while (at > list->mappings && at[-1].start >= (u64)range->start + range->size)
		at--;
	if (at > list->mappings && at[-1].end > range->start)
		return;

	memmove(at + 1, at, (end - at) * sizeof(*at));
	*at = (struct oprof_mapping) {
		.start = range->start,
		.end = (u64)range->start + range->size,
		.frame = range->start + range->bias,
	};
	list->count++;
}

static int visit(struct oprof_lookup *lookup, struct oprof_mappings_record *list,
		 unsigned long address, struct oprof_range *range)
{
	int ret = oprof_lookup_extent(lookup, address, range);

	if (ret > 0)
		insert(list, range);
	return min(ret, 0);
}

int oprof_layout_list_all(struct oprof_lookup *lookup, struct oprof_mappings_record *list)
{
	unsigned int visits = 0;
	unsigned long address = 0;
	struct oprof_range range;
	int err;

	list->count = 0;
	do {
		err = visit(lookup, list, address, &range);
		if (err)
			return err;
		address = range.start + range.size;
	} while (address && ++visits < OPROF_LAYOUT_MAX);
	return 0;
}

static int consider(struct search *search, unsigned long word)
{
	unsigned long address = word & search->address_mask;
	unsigned int i;

	for (i = 0; i < RECENT; i++)
		if (address - search->recent[i].start < search->recent[i].size)
			return 0;
	if (search->visits == OPROF_LAYOUT_MAX)
		return 0;
	return visit(search->lookup, search->list, address,
		     &search->recent[search->visits++ % RECENT]);
}

static int consider_all(struct search *search, const void *words, size_t size, unsigned int width)
{
	const void *end = words + size;
	int err = 0;

	for (; !err && words + width <= end; words += width)
		err = consider(search, oprof_read_word(words, width));
	return err;
}

int oprof_layout_list_used(struct oprof_lookup *lookup, struct oprof_mappings_record *list,
			   struct pt_regs *regs, unsigned long size)
{
	unsigned int width = oprof_arch_machine(regs)->word;
	unsigned long at = user_stack_pointer(regs), end = at + size, part;
	struct search search = { lookup, list, oprof_arch_address_mask(regs) };
	u8 window[WINDOW_SIZE] __aligned(8);
	int err;

	list->count = 0;
	err = consider_all(&search, regs, sizeof(*regs), sizeof(long));
	for (; !err && at < end; at += part) {
		/* Aligned, a window lies in one page, which is there or is not. */
		part = min(WINDOW_SIZE - at % WINDOW_SIZE, end - at);
		if (!oprof_arch_read_user(window, at, part))
			err = consider_all(&search, window, part, width);
	}
	return err;
}
