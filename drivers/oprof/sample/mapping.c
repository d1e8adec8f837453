// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/pagemap.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>

#include "sample/image.h"
#include "sample/mapping.h"
#include "sample/page.h"
#include "sample/program_file.h"
#include "sample/unwind/arch.h"

/* A copy of what matters in a VMA, which may change under us. */
struct area {
	struct vm_area_struct *vma;
	unsigned long start;
	unsigned long end;
	unsigned long pgoff;
	struct file *file;
	struct inode *inode;
	bool executable;
	bool shared;
};

static bool writer_active(unsigned int seq)
{
	return OPROF_MM_SEQ_SHOWS_WRITER && seq & 1;
}

/**
 * oprof_space_renew() - empty a slot of the cache, and give it to the current task
 * @space: the slot
 *
 * Context: Interrupts off, NMI included.
 */
void oprof_space_renew(struct oprof_space *space)
{
	space->task = oprof_current_id();
	space->seq = oprof_mm_seq(current->mm);
	/* Pairs with the mmap lock's release: see the VMAs that go with @seq. */
	smp_rmb();
	space->filled = 0;
	space->ranges[0].size = 0;
	/* What we learn during a write is good for this sample only. */
	if (writer_active(space->seq))
		oprof_space_invalidate(space);
}

/* Make it safe to walk the tree of VMAs. */
static int enter_tree(struct oprof_lookup *lookup)
{
	if (OPROF_LOCKLESS_VMAS || lookup->locked)
		return 0;
	if (in_nmi())
		return -EAGAIN;
	/* Unlocking may wake a task and, on PREEMPT_RT, turn interrupts on. */
	if (!lookup->may_lock || IS_ENABLED(CONFIG_PREEMPT_RT))
		return -EBUSY;

	lookup->locked = mmap_read_trylock(current->mm);
	return lookup->locked ? 0 : -EBUSY;
}

/*
 * Return the VMA at @address, if any, and the extent of it or of the gap.
 *
 * This is the only way that we may read the tree. From the root down, no node is
 * ever dead for long. Stepping to a neighbour, as mas_find() does, goes through
 * parents that stay dead until the writer is done, and we may have interrupted it.
 */
static struct vm_area_struct *walk_to(unsigned long address, unsigned long *first,
				      unsigned long *last)
{
	MA_STATE(mas, &current->mm->mm_mt, address, address);
	struct vm_area_struct *vma = mas_walk(&mas);

	*first = mas.index;
	*last = mas.last;
	return vma;
}

static int read_area(unsigned long address, struct area *area)
{
	unsigned long first, last;
	struct vm_area_struct *vma = walk_to(address, &first, &last);

	if (!vma)
		return -ENOENT;

	*area = (struct area) {
		.vma = vma,
		.start = READ_ONCE(vma->vm_start),
		.end = READ_ONCE(vma->vm_end),
		.pgoff = READ_ONCE(vma->vm_pgoff),
		.file = READ_ONCE(vma->vm_file),
		.executable = READ_ONCE(vma->vm_flags) & VM_EXEC,
		.shared = READ_ONCE(vma->vm_flags) & VM_MAYSHARE,
	};
	/* A VMA that is being split or merged disagrees with the tree. */
	if (area->start != first || area->end != last + 1)
		return -EBUSY;
	/* The file may have been freed just now. The caller will notice. */
	if (area->file && get_kernel_nofault(area->inode, &area->file->f_inode))
		return -EBUSY;
	return 0;
}

/*
 * If the VMA is still in the tree after it was read, then it held its file all
 * along, and RCU keeps the inode from here on.
 */
static int read_stable_area(struct oprof_lookup *lookup, unsigned long address,
			    struct area *area)
{
	unsigned int seq = lookup->space->seq;
	int err = read_area(address, area);
	struct area again;

	if (!OPROF_LOCKLESS_VMAS)
		return err;

	/* Pairs with the writer's barriers around the count and in the tree. */
	smp_rmb();
	if (OPROF_MM_SEQ_SHOWS_WRITER && !writer_active(seq) &&
	    seq == oprof_mm_seq(current->mm))
		return err;

	if (read_area(address, &again) != err)
		return -EBUSY;
	if (!err && (again.vma != area->vma || again.start != area->start ||
		     again.pgoff != area->pgoff || again.inode != area->inode))
		return -EBUSY;
	return err;
}

/* Add a file without touching it. The worker will ask the VMA at @address, and compare. */
static int add_by_address(struct oprof_images *images,
			  const struct oprof_image_identity *identity, unsigned long address)
{
	struct oprof_origin origin = { .mm = current->mm, .address = address };
	int id;

	mmget(origin.mm);
	id = oprof_image_add(images, identity, &origin);
	/* Never the last reference: the current task has one. */
	if (id < 0)
		mmput_async(origin.mm);
	return id;
}

static int file_image(struct oprof_lookup *lookup, const struct area *area)
{
	struct oprof_origin origin = {};
	struct oprof_image_identity identity;
	int id;

	oprof_identify_file(&identity, area->inode);
	id = oprof_image_find(lookup->images, &identity);
	if (id >= 0)
		return id;
	if (in_nmi())
		return -EAGAIN;
	/* Putting a file may wake a task. */
	if (!lookup->may_lock)
		return add_by_address(lookup->images, &identity, area->start);

	origin.file = oprof_get_vma_file(area->vma);
	if (!origin.file)
		return -EBUSY;
	if (file_inode(origin.file) == area->inode)
		id = oprof_image_add(lookup->images, &identity, &origin);
	else
		id = -EBUSY;
	if (id < 0)
		fput(origin.file);
	return id;
}

static int anonymous_image(struct oprof_images *images, struct task_struct *task)
{
	const struct oprof_image_identity identity = {
		.number = task->tgid,
		.generation = task->self_exec_id,
		.ctime_sec = task->group_leader->start_time,
	};
	int id = oprof_image_find(images, &identity);
	struct oprof_origin origin = {};

	if (id >= 0)
		return id;
	if (in_nmi())
		return -EAGAIN;
	origin.ns_pid = task_tgid_nr_ns(task, task_active_pid_ns(task));
	return oprof_image_add(images, &identity, &origin);
}

static int vdso_image(struct task_struct *task)
{
	return oprof_arch_task_is_compat(task) ? OPROF_ID_VDSO32 : OPROF_ID_VDSO;
}

static int make_range(struct oprof_range *range, unsigned long start, unsigned long size,
		      int id, u64 offset)
{
	if (id < 0)
		return id;
	if (offset > OPROF_OFFSET_MAX || size - 1 > OPROF_OFFSET_MAX - offset)
		return -ENOENT;

	*range = (struct oprof_range) { start, size, oprof_frame(id, offset) - start };
	return 0;
}

static int range_by_vma(struct oprof_lookup *lookup, unsigned long address,
			struct oprof_range *range)
{
	struct area area;
	u64 offset;
	int id, err;

	err = enter_tree(lookup) ?: read_stable_area(lookup, address, &area);
	if (err)
		return err;
	lookup->stats[OPROF_LOCKLESS_VMAS ? OPROF_STAT_PATH_LOCKLESS : OPROF_STAT_PATH_LOCKED]++;
	if (!area.executable)
		return -ENOENT;

	if (area.inode && oprof_is_program_file(area.inode, area.shared)) {
		id = file_image(lookup, &area);
		offset = (u64)area.pgoff << PAGE_SHIFT;
	} else if (area.start == oprof_arch_vdso(current->mm)) {
		id = vdso_image(lookup->task);
		offset = 0;
	} else {
		id = anonymous_image(lookup->images, lookup->task);
		offset = area.start;
	}
	return make_range(range, area.start, area.end - area.start, id, offset);
}

/* *@offset is that of the page in its file, unless this changes it. */
static int page_image(struct oprof_lookup *lookup, struct folio *folio, unsigned long address,
		      u64 *offset)
{
	struct address_space *mapping = folio_mapping(folio);
	struct oprof_images *images = lookup->images;
	struct oprof_image_identity identity;
	int id;

	if (!mapping || folio_test_anon(folio) || folio_test_hugetlb(folio) ||
	    !mapping->host || !S_ISREG(mapping->host->i_mode))
		return -EBUSY;
	if (!oprof_is_program_file(mapping->host, false)) {
		*offset = address;
		return anonymous_image(images, lookup->task);
	}

	oprof_identify_file(&identity, mapping->host);
	id = oprof_image_find(images, &identity);
	return id >= 0 ? id : add_by_address(images, &identity, address);
}

static int range_by_page(struct oprof_lookup *lookup, unsigned long address,
			 struct oprof_range *range)
{
	struct folio *folio;
	struct page *page;
	u64 offset;
	int id;

	/* Ours could turn out to be the page's last reference. */
	if (in_nmi())
		return -EAGAIN;

	address &= PAGE_MASK;
	page = oprof_get_user_page(address);
	if (!page)
		return -EBUSY;
	lookup->stats[OPROF_STAT_PATH_PAGE]++;

	folio = page_folio(page);
	offset = address - oprof_arch_vdso(current->mm);
	if (oprof_is_vdso_page(page, offset)) {
		id = vdso_image(lookup->task);
	} else {
		offset = (u64)(folio->index + folio_page_idx(folio, page)) << PAGE_SHIFT;
		id = page_image(lookup, folio, address, &offset);
	}
	folio_put(folio);
	return make_range(range, address, PAGE_SIZE, id, offset);
}

/**
 * oprof_lookup_uncached() - find the code around a user address, and cache it
 * @lookup: from oprof_lookup_begin()
 * @address: in the current task
 *
 * Context: Interrupts off, NMI included.
 * Return: the range, good until the next call; or an ERR_PTR: -ENOENT if there is
 * no code there, -EBUSY if there is no telling, -ENOSPC if there are too many
 * images, -EAGAIN if it cannot be done from NMI.
 */
const struct oprof_range *oprof_lookup_uncached(struct oprof_lookup *lookup,
						unsigned long address)
{
	struct oprof_space *space = lookup->space;
	struct oprof_range *range = &space->ranges[space->filled % OPROF_SPACE_RANGES];
	int err = range_by_vma(lookup, address, range);

	if (err == -EBUSY)
		err = range_by_page(lookup, address, range);
	if (err)
		return ERR_PTR(err);

	/* An empty range ends the list, until it wraps. */
	if (++space->filled < OPROF_SPACE_RANGES)
		range[1].size = 0;
	return range;
}

/**
 * oprof_lookup_extent() - find the mapping or the gap around a user address
 * @lookup: from oprof_lookup_begin()
 * @address: in the current task
 * @range: the result
 *
 * Context: Interrupts off, NMI included.
 * Return: 1 if it is code; 0 if it is not, or has no name, and so only the start and
 * size of @range are set; or an error as from oprof_lookup_uncached().
 */
int oprof_lookup_extent(struct oprof_lookup *lookup, unsigned long address,
			struct oprof_range *range)
{
	struct vm_area_struct *vma;
	unsigned long first, last;
	int err = enter_tree(lookup);

	if (err)
		return err;
	vma = walk_to(address, &first, &last);
	*range = (struct oprof_range) { first, last - first + 1 };
	if (!vma || !(READ_ONCE(vma->vm_flags) & VM_EXEC))
		return 0;

	err = range_by_vma(lookup, address, range);
	return err == -EAGAIN ? err : !err;
}

/**
 * oprof_lookup_stack_top() - find where the used part of a user stack ends
 * @lookup: from oprof_lookup_begin()
 * @sp: the stack pointer, which may be below memory that has yet to grow
 * @top: the result
 *
 * Context: Interrupts off, NMI included.
 * Return: 0, or an error as from oprof_lookup_uncached().
 */
int oprof_lookup_stack_top(struct oprof_lookup *lookup, unsigned long sp,
			   unsigned long *top)
{
	unsigned long first, last, main_top = current->mm->start_stack;
	int err = enter_tree(lookup);

	if (err)
		return err;
	if (!walk_to(sp, &first, &last) && (last == ULONG_MAX || !walk_to(last + 1, &first, &last)))
		return -ENOENT;

	/* Above the main thread's first frame lie its arguments and environment. */
	*top = sp <= main_top && main_top <= last ? main_top : last + 1;
	return 0;
}
