// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/magic.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "store/build_id.h"
#include "store/feed.h"
#include "store/held.h"
#include "store/inspect.h"
#include "store/unwind_tables.h"

#define LOCK_TRIES	100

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
	    oprof_image_is_of(image, vma->vm_file))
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

static void read_build_id(const struct oprof_image *image, struct oprof_label *label)
{
	struct file *file = image->origin.file;
	unsigned long magic = file_inode(file)->i_sb->s_magic;

	/* The kernel cannot read the first; the second has page indexes of its own. */
	if (magic == SECRETMEM_MAGIC || magic == HUGETLBFS_MAGIC)
		return;

	label->build_id_size = oprof_build_id_find(read_page_cache, file, label->build_id);
	/* Rewritten since the sample: that was the ID of other code. */
	if (!oprof_image_is_of(image, file))
		label->build_id_size = 0;
}

static char *path_of(struct file *file, char buffer[PATH_MAX])
{
	static const char deleted[] = " (deleted)";
	const struct path *path = oprof_file_user_path(file);
	char *name = d_path(path, buffer, PATH_MAX);
	size_t length, suffix = strlen(deleted);

	if (IS_ERR(name))
		return kasprintf(GFP_KERNEL_ACCOUNT, ".../%pd", path->dentry);

	/* Deleting a program does not make it another one. */
	length = strlen(name);
	if (d_unlinked(path->dentry) && length > suffix &&
	    !strcmp(name + length - suffix, deleted))
		length -= suffix;
	return kstrndup(name, length, GFP_KERNEL_ACCOUNT);
}

static void inspect(struct oprof_store *store, struct oprof_image *image)
{
	struct oprof_labels *labels = &store->names->labels;
	struct oprof_origin *origin = &image->origin;
	char *name = NULL;

	if (origin->mm) {
		origin->file = find_mapped_file(image);
		mmput_async(origin->mm);
		origin->mm = NULL;
	}

	if (image->kind == OPROF_IMAGE_ANON) {
		name = kasprintf(GFP_KERNEL_ACCOUNT, "[anon:%llu]", image->identity.number);
	} else if (origin->file) {
		read_build_id(image, &labels->by_id[image->id]);
		name = path_of(origin->file, store->names->path);
	}

	if (name) {
		oprof_label_publish(labels, image->id, name);
		oprof_unwind_tables_match(store, image);
	} else {
		oprof_label_abandon(labels, image->id);
		/* It is still mapped, so the CPUs' caches would hold on to the failure. */
		if (origin->file || image->kind == OPROF_IMAGE_ANON)
			oprof_feeds_forget_images(store);
	}

	if (origin->file)
		oprof_held_add(store, image);
}

static void inspect_all(void *data)
{
	struct oprof_store *store = data;
	struct llist_node *pending = oprof_images_take_pending(&store->names->labels.images);
	struct mem_cgroup *memcg = set_active_memcg(store->memcg);
	struct oprof_image *image, *next;

	llist_for_each_entry_safe(image, next, pending, pending) {
		inspect(store, image);
		cond_resched();
	}
	set_active_memcg(memcg);
}

/* Label the images that samplers have added. */
void oprof_inspect_pending(struct oprof_store *store)
{
	if (!store->names || llist_empty(&store->names->labels.images.pending))
		return;
	/* d_path() goes by the caller's root: ours may be in a chroot, or exiting. */
	oprof_work_call(inspect_all, store);
	if (oprof_labels_unannounced(&store->names->labels))
		oprof_store_wake_reader(store);
}
