// SPDX-License-Identifier: GPL-2.0
#include "ring.h"
#include "settings.h"
#include "snapshot.h"

#define MAPPINGS_MAX	1024

/* Everything here runs with interrupts off, NMI included. */

static void publish(struct oprof_ring *ring, struct oprof_record *record, u32 type, u32 size)
{
	*record = (struct oprof_record) { type, size };
	/* Pairs with the acquire in oprof_snapshots_collect(). */
	smp_store_release(&ring->head, ring->head + size);
}

/* Return room for a record of up to @size bytes, or NULL. */
static void *reserve(struct oprof_ring *ring, u32 size)
{
	/* Pairs with the release in take_record(). */
	u32 free = ring->size - (ring->head - smp_load_acquire(&ring->tail));
	u32 before_end = ring->size - (ring->head & (ring->size - 1));

	if (size > before_end) {
		if (before_end + size > free)
			return NULL;
		publish(ring, oprof_ring_at(ring, ring->head), OPROF_RECORD_PADDING, before_end);
	} else if (size > free) {
		return NULL;
	}
	return oprof_ring_at(ring, ring->head);
}

static int describe_mappings(struct oprof_sampler *sampler, struct oprof_lookup *lookup)
{
	struct oprof_ring *ring = sampler->ring;
	struct oprof_mappings_record *record;
	int count;

	if (oprof_space_is_valid(&ring->described))
		return 0;

	record = reserve(ring, struct_size(record, mappings, MAPPINGS_MAX));
	if (!record)
		return -ENOSPC;
	count = oprof_lookup_all(lookup, record->mappings, MAPPINGS_MAX);
	if (count < 0)
		return count;

	record->cpu = sampler->cpu;
	record->count = count;
	publish(ring, &record->record, OPROF_RECORD_MAPPINGS, struct_size(record, mappings, count));
	ring->described.task = lookup->space->task;
	ring->described.seq = lookup->space->seq;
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
	u32 stack_size = round_down(min_t(u64, top - sp, oprof_settings.user_stack_size), 4);
	unsigned int depth = sample->key.field.depth;
	struct oprof_snapshot_record *record;
	u32 size = ALIGN(struct_size(record, frames, depth) + stack_size, 8);

	record = reserve(sampler->ring, size);
	if (!record)
		return -ENOSPC;

	memset(record, 0, sizeof(*record));
	if (!oprof_arch_save_regs(regs, record))
		return -EOPNOTSUPP;
	record->weight = sample->weight;
	record->key = sample->key.field;
	record->key.cpu = sampler->cpu;
	if (top - sp > oprof_settings.user_stack_size)
		record->key.flags |= OPROF_SAMPLE_TRUNCATED;
	record->stack_size = stack_size;
	record->pc = instruction_pointer(regs);
	record->sp = sp;

	/* The alignment at the end must not show what was there before. */
	memset((void *)record + size - 8, 0, 8);
	memcpy(record->frames, sample->frames, depth * sizeof(u64));
	copy_stack((u8 *)(record->frames + depth), sp, stack_size);
	publish(sampler->ring, &record->record, OPROF_RECORD_SNAPSHOT, size);
	return 0;
}

/**
 * oprof_snapshot_take() - send a sample to the reader with its user stack
 * @sampler: this CPU's, which has a ring
 * @lookup: from oprof_lookup_begin()
 * @sample: ends with the frame of the user pc
 * @regs: the user registers
 *
 * Context: Interrupts off, NMI included.
 * Return: 0 if it was sent, -EAGAIN if it cannot be from NMI, or another error.
 */
int oprof_snapshot_take(struct oprof_sampler *sampler, struct oprof_lookup *lookup,
			const struct oprof_sample *sample, struct pt_regs *regs)
{
	struct oprof_ring *ring = sampler->ring;
	unsigned long top;
	int err;

	if (READ_ONCE(ring->busy))
		return -EAGAIN;
	WRITE_ONCE(ring->busy, true);
	/* The other writer is this CPU's NMI, so only the compiler can reorder. */
	barrier();

	err = oprof_lookup_stack_top(lookup, user_stack_pointer(regs), &top) ?:
	      describe_mappings(sampler, lookup) ?:
	      write_snapshot(sampler, sample, regs, top);

	if (ring->head - ring->called > ring->size / 8) {
		ring->called = ring->head;
		irq_work_queue(&sampler->call_worker);
	}
	barrier();
	WRITE_ONCE(ring->busy, false);
	return err;
}
