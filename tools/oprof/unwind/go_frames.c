// SPDX-License-Identifier: GPL-2.0
/* Rules from the table that Go's runtime unwinds by. */
#include <string.h>

#include "symbols/go.h"
#include "unwind/sources.h"
#include "util/alloc.h"

/* These run a function on a stack of its own, which begins with them. */
static bool begins_a_stack(const char *function)
{
	static const char *const names[] = {
		"runtime.clone", "runtime.mcall", "runtime.morestack", "runtime.systemstack",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(function, names[i]))
			return true;
	return false;
}

static struct oprof_unwind_rule rule_for(const struct oprof_machine *machine,
					 const struct go_frame *frame)
{
	struct oprof_unwind_rule rule = oprof_rule_at_entry(machine), none = {};
	bool has_record = machine == &oprof_x86_64 && frame->size;
	bool has_link = machine->link != OPROF_NO_REGISTER;

	if (frame->is_outermost || (frame->sets_sp && begins_a_stack(frame->function)))
		return (struct oprof_unwind_rule){ .kind = OPROF_UNWIND_OUTERMOST };
	/* The call of this one is made up by a signal handler, which moves the stack pointer. */
	if (has_link && !strcmp(frame->function, "runtime.asyncPreempt"))
		return none;
	if (frame->size < 0 || frame->size > INT32_MAX / 2 || (frame->sets_sp && !has_record))
		return none;

	rule.cfa_offset += frame->size;
	if (has_link && frame->size) {
		rule.link = 0;
		rule.ra_offset = -frame->size;
	}
	if (has_record)
		rule.fp_offset = -2 * machine->word;
	if (frame->sets_sp) {
		rule.flags = OPROF_UNWIND_OTHER_STACK | OPROF_UNWIND_AT_CALLS;
		rule.base = machine->fp;
		rule.cfa_offset = 2 * machine->word;
	}
	return rule;
}

static void add_frame(void *data, const struct go_frame *frame)
{
	struct sketch *sketch = data;
	struct oprof_unwind_rule rule = rule_for(sketch->machine, frame);

	sketch_add(sketch, frame->start, frame->end, &rule);
}

void sketch_from_go(struct sketch *sketch)
{
	struct go_table *go = go_table_open(sketch->elf);

	if (go)
		go_read_frames(go, add_frame, sketch);
	free(go);
	sketch_commit(sketch);
}
