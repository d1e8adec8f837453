// SPDX-License-Identifier: GPL-2.0
#include "unwind/image.h"
#include "unwind/unwind.h"
#include "util/alloc.h"

#define CPUS_MAX 65536

static const struct machine machines[] = {
	{ EM_X86_64,	.word_size = 8, .sp = 7,  .fp = 6,  .return_address = 16 },
	{ EM_386,	.word_size = 4, .sp = 4,  .fp = 5,  .return_address = 8 },
	{ EM_AARCH64,	.word_size = 8, .sp = 31, .fp = 29, .return_address = 30,
			.has_link_register = true },
};

struct address_space {
	struct oprof_mapping *mappings;
	u32 count;
};

struct unwinder {
	struct unwind_image **images;	/* by the driver's id */
	struct address_space *spaces;	/* by CPU */
	u32 nr_images, nr_spaces;
};

struct walk {
	struct frame_state state;
	const struct address_space *space;
	const struct oprof_mapping *mapping;	/* the last frame's */
	u64 pac_mask;
	u64 frame;
	bool was_interrupted;	/* so the pc is no return address */
	bool sp_is_vague;
};

enum step { STEP_TAKEN, STEP_OUTERMOST, STEP_STUCK };

struct unwinder *unwinder_new(void)
{
	return xcalloc(1, sizeof(struct unwinder));
}

void unwinder_free(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	for (u32 i = 0; i < unwinder->nr_images; i++)
		unwind_image_free(unwinder->images[i]);
	for (u32 i = 0; i < unwinder->nr_spaces; i++)
		free(unwinder->spaces[i].mappings);
	free(unwinder->images);
	free(unwinder->spaces);
	free(unwinder);
}

void unwinder_set_image(struct unwinder *unwinder, u32 id, struct unwind_image *image)
{
	while (unwinder->nr_images <= id)
		array_push(unwinder->images, unwinder->nr_images);
	unwind_image_free(unwinder->images[id]);
	unwinder->images[id] = image;
}

void unwinder_add_image(struct unwinder *unwinder, const struct oprof_image_record *image, int fd)
{
	unwinder_set_image(unwinder, image->id, unwind_image_new(image, fd));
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
	u32 low = 0, high = space->count;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (address < space->mappings[middle].start)
			high = middle;
		else if (address >= space->mappings[middle].end)
			low = middle + 1;
		else
			return &space->mappings[middle];
	}
	return NULL;
}

/* Sets the walk's frame from its pc, which must be in executable memory. */
static bool place_pc(struct walk *walk)
{
	u64 address = walk->state.pc - !walk->was_interrupted;
	const struct oprof_mapping *mapping = walk->mapping;

	if (!mapping || address < mapping->start || address >= mapping->end)
		mapping = find_mapping(walk->space, address);
	if (!mapping)
		return false;
	walk->mapping = mapping;
	walk->frame = mapping->frame + (address - mapping->start);
	return true;
}

/* For JIT code and languages that write no .eh_frame, which keep frame pointers instead. */
static enum step follow_frame_pointer(struct walk *walk)
{
	struct frame_state *state = &walk->state;
	const struct machine *machine = state->machine;
	u64 record = state->regs[machine->fp];

	if (!record && !walk->was_interrupted)
		return STEP_OUTERMOST;
	if (record < state->regs[machine->sp] || record % machine->word_size ||
	    !read_stack(state, record, &state->regs[machine->fp]) ||
	    !read_stack(state, record + machine->word_size, &state->pc))
		return STEP_STUCK;

	/* On arm64 the record can be anywhere in its frame, so CFI is no use from here on. */
	state->regs[machine->sp] = record + 2ULL * machine->word_size;
	walk->sp_is_vague = machine->has_link_register;
	walk->was_interrupted = false;
	return STEP_TAKEN;
}

static enum step follow_rule(struct walk *walk, const struct rule *rule)
{
	struct frame_state *state = &walk->state;
	u64 sp = state->regs[state->machine->sp];

	if (!rule_apply(rule, state))
		return STEP_STUCK;
	/* Only a function that has made no call can share its caller's stack pointer. */
	if (state->regs[state->machine->sp] < sp + !walk->was_interrupted)
		return STEP_STUCK;
	walk->was_interrupted = rule->is_signal_frame;
	return STEP_TAKEN;
}

static enum step step(struct unwinder *unwinder, struct walk *walk)
{
	u32 id = OPROF_FRAME_IMAGE(walk->frame);
	const struct rule *rule;
	enum step result;

	if (id >= unwinder->nr_images || !unwinder->images[id])
		return STEP_STUCK;
	rule = unwind_image_rule(unwinder->images[id], OPROF_FRAME_OFFSET(walk->frame),
				 walk->state.machine);
	if (rule && rule->is_outermost)
		return STEP_OUTERMOST;

	result = rule && !walk->sp_is_vague ? follow_rule(walk, rule) : follow_frame_pointer(walk);
	if (result != STEP_TAKEN)
		return result;
	walk->state.pc &= ~walk->pac_mask;
	return place_pc(walk) ? STEP_TAKEN : STEP_STUCK;
}

static bool start_walk(const struct unwinder *unwinder,
		       const struct oprof_snapshot_record *snapshot, struct walk *walk)
{
	struct frame_state *state = &walk->state;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (machines[i].elf_machine == snapshot->machine)
			state->machine = &machines[i];
	if (!state->machine || snapshot->key.cpu >= unwinder->nr_spaces)
		return false;

	memcpy(state->regs, snapshot->regs, sizeof(state->regs));
	state->regs[state->machine->sp] = snapshot->sp;
	state->pc = snapshot->pc;
	state->stack = (const u8 *)&snapshot->frames[snapshot->key.depth];
	state->stack_start = snapshot->sp;
	state->stack_size = snapshot->stack_size;
	walk->space = &unwinder->spaces[snapshot->key.cpu];
	walk->pac_mask = snapshot->pac_mask;
	walk->was_interrupted = true;
	return place_pc(walk);
}

u32 unwinder_unwind(struct unwinder *unwinder, const struct oprof_snapshot_record *snapshot,
		    u64 *frames, u32 max, bool *truncated)
{
	u32 depth = min(snapshot->key.depth, max);
	enum step result = STEP_STUCK;
	struct walk walk = {};

	memcpy(frames, snapshot->frames, depth * sizeof(*frames));
	if (depth == snapshot->key.depth && start_walk(unwinder, snapshot, &walk))
		while ((result = step(unwinder, &walk)) == STEP_TAKEN && depth < max)
			frames[depth++] = walk.frame;
	*truncated = result != STEP_OUTERMOST;
	return depth;
}
