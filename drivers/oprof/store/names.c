// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "store/names.h"

struct oprof_names *oprof_names_create(struct oprof_bell *bell)
{
	struct oprof_names *names = kvzalloc(sizeof(*names), GFP_KERNEL_ACCOUNT);

	if (!names)
		return NULL;
	kref_init(&names->ref);
	oprof_symbols_init(&names->symbols);
	if (oprof_labels_init(&names->labels, bell)) {
		oprof_names_put(names);
		return NULL;
	}
	return names;
}

static void release(struct kref *ref)
{
	struct oprof_names *names = container_of(ref, struct oprof_names, ref);

	oprof_symbols_destroy(&names->symbols);
	oprof_labels_destroy(&names->labels);
	kvfree(names);
}

void oprof_names_put(struct oprof_names *names)
{
	kref_put(&names->ref, release);
}

/* Keep @images from being recycled. */
void oprof_names_pin(struct oprof_names *names, const unsigned long *images)
{
	unsigned int id;

	kref_get(&names->ref);
	for_each_set_bit(id, images, OPROF_IMAGES_MAX)
		names->labels.by_id[id].pins++;
}

void oprof_names_unpin(struct oprof_names *names, const unsigned long *images)
{
	unsigned int id;

	for_each_set_bit(id, images, OPROF_IMAGES_MAX)
		names->labels.by_id[id].pins--;
	oprof_names_put(names);
}

void oprof_names_pin_symbols(struct oprof_names *names, const u64 *frames, unsigned int depth,
			     int change)
{
	while (depth--)
		if (oprof_frame_has_symbol(names, frames[depth]))
			oprof_symbol_pin(&names->symbols, frames[depth], change);
}

void oprof_names_mark(struct oprof_names *names, const u64 *frames, unsigned int depth)
{
	oprof_mark_frames(names->used, frames, depth);
	while (depth--)
		if (oprof_frame_has_symbol(names, frames[depth]))
			__set_bit(OPROF_FRAME_SYMBOL(frames[depth]), names->symbols.used);
}
