// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "sample/unwind/step.h"
#include "unwind/unwind.h"
#include "util/alloc.h"

#define CPUS_MAX 65536

struct unwind_image {
	struct oprof_unwind_table *table;
	bool has_no_rules;
};

struct address_space {
	struct oprof_mapping *mappings;
	u32 count;
};

struct unwinder {
	struct unwind_image *images;	/* by the driver's id */
	struct address_space *spaces;	/* by CPU */
	u32 nr_images, nr_spaces;
	struct oprof_steps steps;
};

struct oprof_task {
	const struct unwinder *unwinder;
	const struct oprof_snapshot_record *snapshot;
	const struct address_space *space;
};

#include "sample/unwind/walk.h"

struct unwinder *unwinder_new(void)
{
	return xcalloc(1, sizeof(struct unwinder));
}

void unwinder_free(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	for (u32 i = 0; i < unwinder->nr_images; i++)
		free(unwinder->images[i].table);
	for (u32 i = 0; i < unwinder->nr_spaces; i++)
		free(unwinder->spaces[i].mappings);
	free(unwinder->images);
	free(unwinder->spaces);
	free(unwinder);
}

void unwinder_set_image(struct unwinder *unwinder, u32 id, struct oprof_unwind_table *table,
			bool has_no_rules)
{
	struct unwind_image *image;

	while (unwinder->nr_images <= id)
		array_push(unwinder->images, unwinder->nr_images);
	image = &unwinder->images[id];
	if (image->table || image->has_no_rules)
		memset(&unwinder->steps, 0, sizeof(unwinder->steps));
	free(image->table);
	*image = (struct unwind_image){ table, has_no_rules };
}

void unwinder_set_mappings(struct unwinder *unwinder, const struct oprof_mappings_record *record)
{
	struct address_space *space;

	if (record->cpu >= CPUS_MAX)
		return;
	while (unwinder->nr_spaces <= record->cpu)
		array_push(unwinder->spaces, unwinder->nr_spaces);
	space = &unwinder->spaces[record->cpu];
	space->count = record->count;
	space->mappings = xreallocarray(space->mappings, space->count + 1, sizeof(*space->mappings));
	memcpy(space->mappings, record->mappings, space->count * sizeof(*space->mappings));
}

static const struct oprof_mapping *find_mapping(const struct address_space *space, u64 address)
{
	size_t at = count_before(i, space->count, space->mappings[i].end <= address);

	return at < space->count && space->mappings[at].start <= address ? &space->mappings[at] : NULL;
}

static __always_inline bool oprof_task_read(struct oprof_task *task, u64 address, unsigned int word,
					    u64 *value)
{
	const struct oprof_snapshot_record *snapshot = task->snapshot;
	const u8 *stack = (const u8 *)&snapshot->frames[snapshot->key.depth];
	u64 offset = address - snapshot->sp;

	if (snapshot->stack_size < word || offset > snapshot->stack_size - word)
		return false;
	/* The machines that take snapshots are little-endian. */
	*value = 0;
	memcpy(value, stack + offset, word);
	return true;
}

/* A snapshot has none. */
static bool oprof_task_read_code(void *to, u64 from, unsigned int size)
{
	return false;
}

static bool oprof_task_register(struct oprof_task *task, unsigned int number, u64 *value)
{
	*value = task->snapshot->regs[number];
	return true;
}

static __always_inline enum oprof_walk_end oprof_task_range(struct oprof_task *task, u64 address,
							    struct oprof_range *range)
{
	const struct oprof_mapping *mapping = find_mapping(task->space, address);

	if (!mapping)
		return OPROF_WALK_BAD_STACK;
	*range = (struct oprof_range){ mapping->start, mapping->end - mapping->start,
				       mapping->frame - mapping->start };
	return OPROF_WALK_GOES_ON;
}

static __always_inline void oprof_task_note_frame(__u64 *slot, oprof_addr_t sp)
{
}

static struct oprof_guide oprof_task_guide(struct oprof_task *task, unsigned int id)
{
	const struct unwind_image *images = task->unwinder->images;

	if (id >= task->unwinder->nr_images)
		return (struct oprof_guide){};
	return (struct oprof_guide){
		.table = images[id].table,
		.by_frame_pointer = !images[id].table && images[id].has_no_rules,
	};
}

u32 unwinder_unwind(struct unwinder *unwinder, const struct oprof_snapshot_record *snapshot,
		    u64 *frames, u32 max, bool *truncated)
{
	const struct oprof_machine *machine = oprof_machine_find(snapshot->machine);
	struct oprof_task task = { .unwinder = unwinder, .snapshot = snapshot };
	u32 depth = min_t(u32, snapshot->key.depth, max);
	struct oprof_walk walk = {
		.task = &task,
		.machine = machine,
		.steps = &unwinder->steps,
		.address_mask = ~snapshot->pac_mask,
		.pc = snapshot->pc,
		.next = frames + depth,
		.end = frames + max,
	};
	enum oprof_walk_end end;

	memcpy(frames, snapshot->frames, depth * sizeof(*frames));
	*truncated = true;
	if (!machine || !depth || depth < snapshot->key.depth ||
	    snapshot->key.cpu >= unwinder->nr_spaces)
		return depth;

	task.space = &unwinder->spaces[snapshot->key.cpu];
	walk.sp = snapshot->regs[machine->sp];
	walk.fp = snapshot->regs[machine->fp];
	end = oprof_walk(&walk, machine->word, machine == &oprof_arm64);
	*truncated = end != OPROF_WALK_WHOLE;
	return walk.next - frames;
}
