// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>

#include "sample/image.h"

#define CHAIN_MAX	64

/* For all sessions, so that a cookie outlasts a reset. */
static atomic64_t last_cookie;

void oprof_images_init(struct oprof_images *images, struct oprof_bell *bell)
{
	raw_spin_lock_init(&images->lock);
	images->bell = bell;
}

static u64 identity_hash(const struct oprof_image_identity *identity)
{
	return identity->object + identity->number + identity->ctime_nsec;
}

/**
 * oprof_image_find() - look an image up
 * @images: where
 * @identity: which
 *
 * Context: Interrupts off, NMI included.
 * Return: its id, or -ENOENT.
 */
int oprof_image_find(const struct oprof_images *images,
		     const struct oprof_image_identity *identity)
{
	unsigned int tries = CHAIN_MAX;
	struct oprof_image *image;

	hash_for_each_possible_rcu_notrace(images->by_identity, image, by_identity,
					   identity_hash(identity)) {
		if (oprof_same_identity(&image->identity, identity))
			return image->id;
		if (!--tries)
			break;
	}
	return -ENOENT;
}

/* Whether @file still has the content that was sampled. */
bool oprof_image_is_of(const struct oprof_image *image, const struct file *file)
{
	struct oprof_image_identity now;

	oprof_identify_file(&now, file_inode(file));
	return now.object == image->identity.object && now.number == image->identity.number &&
	       now.generation == image->identity.generation &&
	       now.size == image->identity.size &&
	       now.mtime_sec == image->identity.mtime_sec &&
	       now.mtime_nsec == image->identity.mtime_nsec;
}

static struct oprof_image *allocate(struct oprof_images *images, enum oprof_image_kind kind)
{
	unsigned int id = find_first_zero_bit(images->allocated, OPROF_IMAGES_MAX);
	struct oprof_image *image;

	lockdep_assert_held(&images->lock);
	if (id == OPROF_IMAGES_MAX)
		return NULL;

	__set_bit(id, images->allocated);
	images->grown = true;
	image = &images->by_id[id];
	image->id = id;
	image->kind = kind;
	image->cookie = atomic64_inc_return(&last_cookie);
	return image;
}

/**
 * oprof_image_add() - add a file, or a process's anonymous memory
 * @images: where
 * @identity: which
 * @origin: references that the image takes over, unless this fails
 *
 * Two CPUs may add the same identity at once. The worker then finds that they
 * have the same content.
 *
 * Context: Interrupts off. Not NMI.
 * Return: its id, or -ENOSPC.
 */
int oprof_image_add(struct oprof_images *images, const struct oprof_image_identity *identity,
		    const struct oprof_origin *origin)
{
	struct oprof_image *image;

	raw_spin_lock(&images->lock);
	image = allocate(images, identity->object ? OPROF_IMAGE_FILE : OPROF_IMAGE_ANON);
	if (image) {
		image->identity = *identity;
		image->origin = *origin;
		/* Whoever can find it can rely on the worker finding it too. */
		llist_add(&image->pending, &images->pending);
		hash_add_rcu(images->by_identity, &image->by_identity, identity_hash(identity));
	}
	raw_spin_unlock(&images->lock);

	if (!image)
		return -ENOSPC;
	oprof_bell_ring(images->bell);
	return image->id;
}

struct llist_node *oprof_images_take_pending(struct oprof_images *images)
{
	struct llist_node *list;

	/* The lock keeps the worker from an image that is not yet hashed. */
	raw_spin_lock_irq(&images->lock);
	list = llist_del_all(&images->pending);
	raw_spin_unlock_irq(&images->lock);
	return llist_reverse_order(list);
}

/* Whether it is time to recycle: room is short, and trying may now give more. */
bool oprof_images_crowded(struct oprof_images *images)
{
	unsigned int count;
	bool crowded;

	raw_spin_lock_irq(&images->lock);
	count = bitmap_weight(images->allocated, OPROF_IMAGES_MAX);
	crowded = count == OPROF_IMAGES_MAX || (images->grown && count > OPROF_IMAGES_MAX / 2);
	if (crowded)
		images->grown = false;
	raw_spin_unlock_irq(&images->lock);
	return crowded;
}

/* Add an image that samplers do not look up. Return NULL if there is no room. */
struct oprof_image *oprof_image_reserve(struct oprof_images *images, enum oprof_image_kind kind)
{
	struct oprof_image *image;

	raw_spin_lock_irq(&images->lock);
	image = allocate(images, kind);
	raw_spin_unlock_irq(&images->lock);
	return image;
}

/* Samplers no longer find @image, though they may still have its id cached. */
void oprof_image_hide(struct oprof_images *images, struct oprof_image *image)
{
	raw_spin_lock_irq(&images->lock);
	hash_del_rcu(&image->by_identity);
	raw_spin_unlock_irq(&images->lock);
}

/* @image is hidden, and no CPU refers to it. */
void oprof_image_free(struct oprof_images *images, struct oprof_image *image)
{
	unsigned int id = image->id;

	memset(image, 0, sizeof(*image));
	raw_spin_lock_irq(&images->lock);
	__clear_bit(id, images->allocated);
	raw_spin_unlock_irq(&images->lock);
}
