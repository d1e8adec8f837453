// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "image.h"
#include "worker.h"

#define CHAIN_MAX	64

struct oprof_image *oprof_images;

/* Samplers take this in hard interrupts, to change what follows. */
static DEFINE_RAW_SPINLOCK(registry_lock);
static DEFINE_HASHTABLE(by_identity, 10);
static DECLARE_BITMAP(allocated, OPROF_IMAGES_MAX);
static u64 last_cookie;
static LLIST_HEAD(pending);

/* Under oprof_store_lock. */
static DEFINE_HASHTABLE(by_name, 9);
static DECLARE_BITMAP(unannounced, OPROF_IMAGES_MAX);
static u64 cookie_at_last_recycle;

static u64 identity_hash(const struct oprof_image_identity *identity)
{
	return identity->object + identity->number + identity->ctime_nsec;
}

static bool same_identity(const struct oprof_image_identity *a,
			  const struct oprof_image_identity *b)
{
	return a->object == b->object && a->number == b->number &&
	       a->generation == b->generation && a->size == b->size &&
	       a->mtime_sec == b->mtime_sec && a->ctime_sec == b->ctime_sec &&
	       a->mtime_nsec == b->mtime_nsec && a->ctime_nsec == b->ctime_nsec;
}

/**
 * oprof_image_find() - look an image up
 * @identity: which
 *
 * Context: Interrupts off, NMI included.
 * Return: its id, or -ENOENT.
 */
int oprof_image_find(const struct oprof_image_identity *identity)
{
	unsigned int tries = CHAIN_MAX;
	struct oprof_image *image;

	hash_for_each_possible_rcu_notrace(by_identity, image, by_identity,
					   identity_hash(identity)) {
		if (same_identity(&image->identity, identity))
			return image->id;
		if (!--tries)
			break;
	}
	return -ENOENT;
}

static struct oprof_image *allocate(enum oprof_image_kind kind)
{
	unsigned int id = find_first_zero_bit(allocated, OPROF_IMAGES_MAX);

	lockdep_assert_held(&registry_lock);
	if (id == OPROF_IMAGES_MAX)
		return NULL;

	__set_bit(id, allocated);
	oprof_images[id].id = id;
	oprof_images[id].kind = kind;
	oprof_images[id].cookie = ++last_cookie;
	return &oprof_images[id];
}

/**
 * oprof_image_add() - add a file, or the current process's anonymous memory
 * @identity: which
 * @origin: references that the image takes over, unless this fails
 *
 * Two CPUs may add the same identity at once. The worker then finds that they
 * have the same content.
 *
 * Context: Interrupts off. Not NMI.
 * Return: its id, or -ENOSPC.
 */
int oprof_image_add(const struct oprof_image_identity *identity,
		    const struct oprof_origin *origin)
{
	struct oprof_image *image;

	raw_spin_lock(&registry_lock);
	image = allocate(identity->object ? OPROF_IMAGE_FILE : OPROF_IMAGE_ANON);
	if (image) {
		image->identity = *identity;
		image->origin = *origin;
		if (image->kind == OPROF_IMAGE_ANON)
			image->ns_pid = task_tgid_vnr(current);
		/* Whoever can find it can rely on the worker finding it too. */
		llist_add(&image->pending, &pending);
		hash_add_rcu(by_identity, &image->by_identity, identity_hash(identity));
	}
	raw_spin_unlock(&registry_lock);

	if (!image)
		return -ENOSPC;
	oprof_worker_label();
	return image->id;
}

struct llist_node *oprof_images_take_pending(void)
{
	struct llist_node *list;

	/* The lock keeps the worker from an image that is not yet hashed. */
	raw_spin_lock_irq(&registry_lock);
	list = llist_del_all(&pending);
	raw_spin_unlock_irq(&registry_lock);
	return llist_reverse_order(list);
}

static u32 name_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static bool same_content(const struct oprof_image *a, const struct oprof_image *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->kind != OPROF_IMAGE_FILE)
		return same_identity(&a->identity, &b->identity);
	if (a->identity.size != b->identity.size || a->build_id_size != b->build_id_size)
		return false;
	if (a->build_id_size)
		return !memcmp(a->build_id, b->build_id, a->build_id_size);
	return a->identity.mtime_sec == b->identity.mtime_sec &&
	       a->identity.mtime_nsec == b->identity.mtime_nsec;
}

/* Give @image its @name, which it then owns, and so settle its canonical id. */
void oprof_image_publish(struct oprof_image *image, const char *name)
{
	u32 hash = name_hash(name);
	struct oprof_image *other;

	image->name = name;
	image->twin = 1;
	hash_for_each_possible(by_name, other, by_name, hash) {
		if (strcmp(other->name, name))
			continue;
		if (same_content(other, image)) {
			image->canonical = other->id;
			return;
		}
		image->twin = max(image->twin, other->twin + 1);
	}
	image->canonical = image->id;
	hash_add(by_name, &image->by_name, hash);
	__set_bit(image->id, unannounced);
}

/* @image cannot be labelled: its samples are unknown, and the next one tries again. */
void oprof_image_abandon(struct oprof_image *image)
{
	image->name = "";
	image->canonical = OPROF_ID_UNKNOWN;
	raw_spin_lock_irq(&registry_lock);
	hash_del_rcu(&image->by_identity);
	raw_spin_unlock_irq(&registry_lock);
}

static int add_named(enum oprof_image_kind kind, const char *name)
{
	struct oprof_image *image;

	name = kstrdup(name, GFP_KERNEL);
	if (!name)
		return -ENOMEM;

	raw_spin_lock_irq(&registry_lock);
	image = allocate(kind);
	raw_spin_unlock_irq(&registry_lock);
	if (!image) {
		kfree(name);
		return -ENOSPC;
	}
	oprof_image_publish(image, name);
	return image->id;
}

int oprof_image_of_module(const char *module)
{
	struct oprof_image *image;

	hash_for_each_possible(by_name, image, by_name, name_hash(module))
		if (image->kind == OPROF_IMAGE_MODULE && !strcmp(image->name, module))
			return image->id;
	return add_named(OPROF_IMAGE_MODULE, module);
}

static void release(struct oprof_image *image)
{
	unsigned int id = image->id;

	hash_del(&image->by_name);
	__clear_bit(id, unannounced);
	if (*image->name)
		kfree(image->name);
	memset(image, 0, sizeof(*image));

	raw_spin_lock_irq(&registry_lock);
	__clear_bit(id, allocated);
	raw_spin_unlock_irq(&registry_lock);
}

int oprof_images_create(void)
{
	static const struct {
		enum oprof_image_kind kind;
		const char *name;
	} fixed[OPROF_ID_FIRST_DYNAMIC] = {
		[OPROF_ID_UNKNOWN]	= { OPROF_IMAGE_UNKNOWN, "[unknown]" },
		[OPROF_ID_KERNEL]	= { OPROF_IMAGE_KERNEL, "[kernel]" },
		[OPROF_ID_VDSO]		= { OPROF_IMAGE_VDSO, "[vdso]" },
		[OPROF_ID_VDSO32]	= { OPROF_IMAGE_VDSO, "[vdso32]" },
	};
	unsigned int id;

	if (oprof_images)
		return 0;
	oprof_images = kvcalloc(OPROF_IMAGES_MAX, sizeof(*oprof_images), GFP_KERNEL);
	if (!oprof_images)
		return -ENOMEM;

	for (id = 0; id < ARRAY_SIZE(fixed); id++) {
		if (add_named(fixed[id].kind, fixed[id].name) < 0) {
			oprof_images_destroy();
			return -ENOMEM;
		}
	}
	return 0;
}

/* Nothing may be sampling, pending or held. */
void oprof_images_destroy(void)
{
	unsigned int id;

	hash_init(by_identity);
	for_each_set_bit(id, allocated, OPROF_IMAGES_MAX)
		release(&oprof_images[id]);
	kvfree(oprof_images);
	oprof_images = NULL;
}

/* Whether it is time to recycle: room is short, and trying may now give more. */
bool oprof_images_crowded(void)
{
	unsigned int count;
	bool changed;

	raw_spin_lock_irq(&registry_lock);
	count = bitmap_weight(allocated, OPROF_IMAGES_MAX);
	changed = last_cookie != cookie_at_last_recycle;
	raw_spin_unlock_irq(&registry_lock);

	return count == OPROF_IMAGES_MAX || (changed && count > OPROF_IMAGES_MAX / 2);
}

/* Hide from the samplers the images that are not @used, and list them in @retired. */
void oprof_images_retire(const unsigned long *used, unsigned long *retired)
{
	struct oprof_image *image;
	unsigned int id;

	for (id = OPROF_ID_FIRST_DYNAMIC; id < OPROF_IMAGES_MAX; id++) {
		image = &oprof_images[id];
		/* Symbols refer to modules. */
		if (test_bit(id, used) || !image->name || image->origin.file ||
		    image->kind == OPROF_IMAGE_MODULE)
			continue;

		raw_spin_lock_irq(&registry_lock);
		hash_del_rcu(&image->by_identity);
		raw_spin_unlock_irq(&registry_lock);
		__set_bit(id, retired);
	}
}

/*
 * Free the @retired images, which no CPU refers to any more. Those that became
 * @used meanwhile stay; should they be sampled again, it is through an alias.
 */
void oprof_images_recycle(unsigned long *used, const unsigned long *retired)
{
	unsigned int id;

	for (id = OPROF_ID_FIRST_DYNAMIC; id < OPROF_IMAGES_MAX; id++)
		if (oprof_images[id].name && !test_bit(id, retired))
			__set_bit(oprof_images[id].canonical, used);

	for_each_andnot_bit(id, retired, used, OPROF_IMAGES_MAX)
		release(&oprof_images[id]);

	raw_spin_lock_irq(&registry_lock);
	cookie_at_last_recycle = last_cookie;
	raw_spin_unlock_irq(&registry_lock);
}

void oprof_images_announce_all(void)
{
	struct oprof_image *image;
	unsigned int bucket;

	hash_for_each(by_name, bucket, image, by_name)
		__set_bit(image->id, unannounced);
}

bool oprof_images_unannounced(void)
{
	return !bitmap_empty(unannounced, OPROF_IMAGES_MAX);
}

size_t oprof_image_emit(void *to)
{
	unsigned int id = find_first_bit(unannounced, OPROF_IMAGES_MAX);
	struct oprof_image_record *record = to;
	const struct oprof_image *image;
	size_t length, size;

	if (id == OPROF_IMAGES_MAX)
		return 0;
	__clear_bit(id, unannounced);
	image = &oprof_images[id];
	length = strlen(image->name);
	size = ALIGN(struct_size(record, name, length + 1), 8);

	memset(to, 0, size);
	record->record = (struct oprof_record) { OPROF_RECORD_IMAGE, size };
	record->id = id;
	record->kind = image->kind;
	record->cookie = image->cookie;
	record->file_size = image->identity.size;
	record->mtime_sec = image->identity.mtime_sec;
	record->mtime_nsec = image->identity.mtime_nsec;
	if (image->kind == OPROF_IMAGE_ANON) {
		record->pid = image->identity.number;
		record->ns_pid = image->ns_pid;
	}
	record->build_id_size = image->build_id_size;
	memcpy(record->build_id, image->build_id, image->build_id_size);
	memcpy(record->name, image->name, length);
	return size;
}
