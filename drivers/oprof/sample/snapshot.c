// SPDX-License-Identifier: GPL-2.0
#include "sample/layout.h"
#include "sample/snapshot.h"

/* Everything here runs with interrupts off, NMI included. */

static u32 bytes_to_copy(const struct oprof_sampler *sampler, struct pt_regs *regs,
			 unsigned long top)
{
	return round_down(min_t(u64, top - user_stack_pointer(regs),
				sampler->sampling.user_stack_size), 4);
}

static int describe_mappings(struct oprof_sampler *sampler, struct oprof_lookup *lookup,
			     struct pt_regs *regs, unsigned long top)
{
	struct oprof_snapshots *snapshots = sampler->snapshots;
	struct oprof_mappings_record *record;
	bool whole = oprof_layout_is_small();
	int err;

	if (oprof_space_is_valid(&snapshots->described))
		return 0;

	record = oprof_ring_reserve(&snapshots->ring,
				    struct_size(record, mappings, OPROF_LAYOUT_MAX));
	if (!record)
		return -ENOBUFS;
	err = whole ? oprof_layout_list_all(lookup, record) :
		      oprof_layout_list_used(lookup, record, regs,
					     bytes_to_copy(sampler, regs, top));
	if (err)
		return err;

	record->cpu = sampler->cpu;
	oprof_ring_publish(&snapshots->ring, OPROF_RECORD_MAPPINGS,
			   struct_size(record, mappings, record->count));
	snapshots->described.task = lookup->space->task;
	snapshots->described.seq = lookup->space->seq;
	if (!whole)
		oprof_space_invalidate(&snapshots->described);
	return 0;
}

/* A function's locals can span pages that it has never touched. Go on past those. */
static void copy_stack(u8 *to, unsigned long from, unsigned long size)
{
	unsigned long left, hole;

	while ((left = oprof_arch_read_user(to, from, size))) {
		to += size - left;
		from += size - left;
		hole = min_t(unsigned long, left, PAGE_SIZE - offset_in_page(from));
		memset(to, 0, hole);
		to += hole;
		from += hole;
		size = left - hole;
	}
}

static int write_snapshot(struct oprof_sampler *sampler, const struct oprof_sample *sample,
			  struct pt_regs *regs, unsigned long top)
{
	unsigned long sp = user_stack_pointer(regs);
	u32 stack_size = bytes_to_copy(sampler, regs, top);
	unsigned int depth = sample->key.field.depth;
	struct oprof_snapshot_record *record;
	u32 size = ALIGN(struct_size(record, frames, depth) + stack_size, 8);

	record = oprof_ring_reserve(&sampler->snapshots->ring, size);
	if (!record)
		return -ENOBUFS;

	memset(record, 0, sizeof(*record));
	if (!oprof_arch_save_regs(regs, record))
		return -EOPNOTSUPP;
	record->weight = sample->weight;
	record->key = sample->key.field;
	if (sampler->sampling.by_cgroup)
		OPROF_SNAPSHOT_CGROUP(record) = sample->key.field.cpu;
	record->key.cpu = sampler->cpu;
	if (top - sp > sampler->sampling.user_stack_size)
		record->key.flags |= OPROF_SAMPLE_TRUNCATED;
	record->stack_size = stack_size;
	record->pc = instruction_pointer(regs);
	record->sp = sp;

	/* The alignment at the end must not show what was there before. */
	memset((void *)record + size - 8, 0, 8);
	memcpy(record->frames, sample->frames, depth * sizeof(u64));
	copy_stack((u8 *)(record->frames + depth), sp, stack_size);
	oprof_ring_publish(&sampler->snapshots->ring, OPROF_RECORD_SNAPSHOT, size);
	return 0;
}

/**
 * oprof_snapshot_take() - send a sample to the reader with its user stack
 * @sampler: this CPU's, which takes snapshots
 * @lookup: from oprof_lookup_begin()
 * @sample: ends with the frame of the user pc
 * @regs: the user registers
 *
 * Context: Interrupts off, NMI included.
 * Return: 0 if it was sent, -EAGAIN if it cannot be from NMI, -ENOBUFS if the ring is
 * full, or another error.
 */
int oprof_snapshot_take(struct oprof_sampler *sampler, struct oprof_lookup *lookup,
			const struct oprof_sample *sample, struct pt_regs *regs)
{
	struct oprof_snapshots *snapshots = sampler->snapshots;
	struct oprof_ring *ring = &snapshots->ring;
	unsigned long top;
	int err;

	if (READ_ONCE(snapshots->busy))
		return -EAGAIN;
	WRITE_ONCE(snapshots->busy, true);
	/* The other writer is this CPU's NMI, so only the compiler can reorder. */
	barrier();

	err = oprof_lookup_stack_top(lookup, user_stack_pointer(regs), &top) ?:
	      describe_mappings(sampler, lookup, regs, top) ?:
	      write_snapshot(sampler, sample, regs, top);

	if (ring->head - snapshots->called > ring->size / 8) {
		snapshots->called = ring->head;
		oprof_bell_ring(sampler->flush);
	}
	barrier();
	WRITE_ONCE(snapshots->busy, false);
	return err;
}
