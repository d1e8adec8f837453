// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/magic.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "buffer.h"
#include "build_id.h"
#include "image.h"
#include "label.h"
#include "sampler.h"
#include "worker.h"

/* Long enough for a busy reader; short enough not to get in the way of umount. */
#define HOLD_TIME	HZ
#define LOCK_TRIES	100

static LIST_HEAD(held);

static bool content_unchanged(const struct oprof_image *image, const struct file *file)
{
	struct oprof_image_identity now;

	oprof_identify_file(&now, file_inode(file));
	return now.object == image->identity.object && now.number == image->identity.number &&
	       now.generation == image->identity.generation &&
	       now.size == image->identity.size &&
	       now.mtime_sec == image->identity.mtime_sec &&
	       now.mtime_nsec == image->identity.mtime_nsec;
}

/* The sampler saw only a page. Accept what is mapped there now if it is that file. */
static struct file *find_mapped_file(const struct oprof_image *image)
{
	struct mm_struct *mm = image->origin.mm;
	unsigned int tries = LOCK_TRIES;
	struct vm_area_struct *vma;
	struct file *file = NULL;

	/* The lock's holder may be stuck in a filesystem for good. */
	while (!mmap_read_trylock(mm)) {
		if (!--tries)
			return NULL;
		usleep_range(50, 100);
	}
	vma = vma_lookup(mm, image->origin.address);
	if (vma && vma->vm_flags & VM_EXEC && vma->vm_file &&
	    content_unchanged(image, vma->vm_file))
		file = get_file(vma->vm_file);
	mmap_read_unlock(mm);
	return file;
}

static int read_page_cache(void *context, void *to, u64 offset, unsigned int size)
{
	struct file *file = context;
	u64 end = i_size_read(file_inode(file));
	struct folio *folio;
	unsigned int part;
	bool uptodate;

	if (offset > end || size > end - offset)
		return -EINVAL;

	for (; size; to += part, offset += part, size -= part) {
		pgoff_t index = offset >> PAGE_SHIFT;

		part = min_t(size_t, size, PAGE_SIZE - offset_in_page(offset));
		folio = filemap_get_folio(file->f_mapping, index);
		if (IS_ERR_OR_NULL(folio))
			return -ENODATA;
		uptodate = folio_test_uptodate(folio);
		if (uptodate)
			memcpy_from_page(to, folio_file_page(folio, index),
					 offset_in_page(offset), part);
		folio_put(folio);
		if (!uptodate)
			return -ENODATA;
	}
	return 0;
}

static void read_build_id(struct oprof_image *image, struct file *file)
{
	unsigned long magic = file_inode(file)->i_sb->s_magic;

	/* The kernel cannot read the first; the second has page indexes of its own. */
	if (magic == SECRETMEM_MAGIC || magic == HUGETLBFS_MAGIC)
		return;

	image->build_id_size = oprof_build_id_find(read_page_cache, file, image->build_id);
	/* Rewritten since the sample: that was the ID of other code. */
	if (!content_unchanged(image, file))
		image->build_id_size = 0;
}

static char *path_of(struct file *file)
{
	static const char deleted[] = " (deleted)";
	static char buffer[PATH_MAX];
	const struct path *path = oprof_file_user_path(file);
	char *name = d_path(path, buffer, sizeof(buffer));
	size_t length, suffix = strlen(deleted);

	if (IS_ERR(name))
		return kasprintf(GFP_KERNEL, ".../%pd", path->dentry);

	/* Deleting a program does not make it another one. */
	length = strlen(name);
	if (d_unlinked(path->dentry) && length > suffix &&
	    !strcmp(name + length - suffix, deleted))
		length -= suffix;
	return kstrndup(name, length, GFP_KERNEL);
}

static void drop_file(struct oprof_image *image)
{
	fput(image->origin.file);
	image->origin.file = NULL;
}

static void label(struct oprof_image *image)
{
	struct oprof_origin *origin = &image->origin;
	char *name = NULL;

	if (origin->mm) {
		origin->file = find_mapped_file(image);
		mmput_async(origin->mm);
		origin->mm = NULL;
	}

	if (image->kind == OPROF_IMAGE_ANON) {
		name = kasprintf(GFP_KERNEL, "[anon:%llu]", image->identity.number);
	} else if (origin->file) {
		read_build_id(image, origin->file);
		name = path_of(origin->file);
	}

	if (name) {
		oprof_image_publish(image, name);
	} else {
		oprof_image_abandon(image);
		/* It is still mapped, so the CPUs' caches would hold on to the failure. */
		if (origin->file || image->kind == OPROF_IMAGE_ANON)
			oprof_samplers_forget_images();
	}

	if (!origin->file)
		return;
	if (image->canonical != image->id || !oprof_buffer_has_reader()) {
		drop_file(image);
		return;
	}
	image->held_until = jiffies + HOLD_TIME;
	list_add_tail(&image->held, &held);
	oprof_worker_release(HOLD_TIME);
}

static void label_list(void *list)
{
	struct oprof_image *image, *next;

	llist_for_each_entry_safe(image, next, list, pending) {
		label(image);
		cond_resched();
	}
}

void oprof_label_pending(void)
{
	struct llist_node *pending = oprof_images_take_pending();

	if (!pending)
		return;
	/* d_path() goes by the caller's root: ours may be in a chroot, or exiting. */
	oprof_worker_call(label_list, pending);
	if (oprof_images_unannounced())
		oprof_buffer_wake();
}

void oprof_label_release_expired(void)
{
	struct oprof_image *image, *next;
	unsigned long now = jiffies;

	list_for_each_entry_safe(image, next, &held, held) {
		if (time_before(now, image->held_until)) {
			/* Round up, so that a stream of files is released in batches. */
			oprof_worker_release(image->held_until - now + HOLD_TIME / 8);
			break;
		}
		list_del(&image->held);
		drop_file(image);
	}
}

void oprof_label_release_all(void)
{
	struct oprof_image *image;

	list_for_each_entry(image, &held, held)
		drop_file(image);
	INIT_LIST_HEAD(&held);
}

/* Return a reference to the file, if it is still held and is still what was sampled. */
struct file *oprof_label_get_held(u64 cookie)
{
	struct oprof_image *image;

	list_for_each_entry_reverse(image, &held, held)
		if (image->cookie == cookie && content_unchanged(image, image->origin.file))
			return get_file(image->origin.file);
	return NULL;
}
