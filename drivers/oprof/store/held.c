// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>

#include "store/held.h"

/* Long enough for a busy reader; short enough not to get in the way of umount. */
#define HOLD_TIME	HZ

static void drop_file(struct oprof_image *image)
{
	fput(image->origin.file);
	image->origin.file = NULL;
}

static void release(struct oprof_store *store, struct oprof_label *label)
{
	list_del(&label->held);
	drop_file(oprof_label_image(&store->names->labels, label));
}

static void release_expired(struct work_struct *work)
{
	struct oprof_store *store = container_of(work, struct oprof_store, release.work);
	struct oprof_label *label, *next;
	unsigned long now;

	mutex_lock(&store->lock);
	now = jiffies;
	list_for_each_entry_safe(label, next, &store->held, held) {
		if (time_before(now, label->held_until)) {
			/* Round up, so that a stream of files is released in batches. */
			queue_delayed_work(oprof_queue, &store->release,
					   label->held_until - now + HOLD_TIME / 8);
			break;
		}
		release(store, label);
	}
	mutex_unlock(&store->lock);
}

void oprof_held_init(struct oprof_store *store)
{
	INIT_LIST_HEAD(&store->held);
	INIT_DELAYED_WORK(&store->release, release_expired);
}

/* Take over the file of @image, which has just been labelled. */
void oprof_held_add(struct oprof_store *store, struct oprof_image *image)
{
	struct oprof_label *label = &store->names->labels.by_id[image->id];

	if (label->canonical != image->id || !store->has_reader) {
		drop_file(image);
		return;
	}
	label->held_until = jiffies + HOLD_TIME;
	list_add_tail(&label->held, &store->held);
	/* If a release is due already, that one will ask for the next. */
	queue_delayed_work(oprof_queue, &store->release, HOLD_TIME);
}

void oprof_held_release_all(struct oprof_store *store)
{
	struct oprof_label *label, *next;

	list_for_each_entry_safe(label, next, &store->held, held)
		release(store, label);
}

/* Return a reference to the file, if it is still held and is still what was sampled. */
struct file *oprof_held_get(struct oprof_store *store, u64 cookie)
{
	const struct oprof_image *image;
	struct oprof_label *label;

	list_for_each_entry_reverse(label, &store->held, held) {
		image = oprof_label_image(&store->names->labels, label);
		if (image->cookie == cookie && oprof_image_is_of(image, image->origin.file))
			return get_file(image->origin.file);
	}
	return NULL;
}
