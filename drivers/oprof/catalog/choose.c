// SPDX-License-Identifier: GPL-2.0
/* The rules by which a request picks an event's unit mask. */
#include "names.h"
#include "why.h"

/* Refusals list no more masks than this. */
#define MASKS_QUOTED 12

static void add_valid_masks(const struct oprof_event_table *table,
			    const struct oprof_event_def *event, struct oprof_why *why)
{
	bool combine = event->group.type == OPROF_MASK_BITMASK;
	const struct oprof_mask *mask;
	unsigned int quoted = 0;

	oprof_for_each_mask(mask, table, event) {
		if (mask->refused)
			continue;
		if (quoted == MASKS_QUOTED) {
			oprof_why_add(why, " and more");
			return;
		}
		oprof_why_add(why, "%s", quoted++ ? ", " :
			      combine ? "; it takes a union of " : "; it takes ");
		if (mask->name)
			oprof_why_add(why, "%s", oprof_string(table, mask->name));
		else
			oprof_why_add(why, "0x%x", mask->value);
	}
}

/* Entries without names have no flags either, so they cannot be told apart. */
static int check_unique(const struct oprof_event_table *table, const struct oprof_event_def *event,
			__u32 value, struct oprof_why *why)
{
	unsigned int sharing = 0, named = 0;
	const struct oprof_mask *mask;

	oprof_for_each_mask(mask, table, event) {
		sharing += mask->value == value;
		named += mask->value == value && mask->name;
	}
	if (sharing < 2 || !named)
		return 0;

	oprof_why_set(why, "unit mask 0x%x of %s is not unique; name one of", value,
		      oprof_string(table, event->name));
	named = 0;
	oprof_for_each_mask(mask, table, event) {
		if (mask->value == value && mask->name)
			oprof_why_add(why, "%s %s", named++ ? "," : ":",
				      oprof_string(table, mask->name));
	}
	return -EINVAL;
}

static bool is_part_of(const struct oprof_mask *mask, __u32 value)
{
	return mask->value && !(mask->value & ~value);
}

/* Which bits of the choice whole entries account for. */
static int cover(const struct oprof_event_table *table, const struct oprof_choice *choice,
		 __u32 *covered, struct oprof_why *why)
{
	const struct oprof_mask *mask;

	oprof_for_each_mask(mask, table, choice->event) {
		if (!is_part_of(mask, choice->mask_value))
			continue;
		if (check_unique(table, choice->event, mask->value, why))
			return -EINVAL;
		/* Flags would apply to the other entries too. */
		if (!oprof_mask_has_flags(mask))
			*covered |= mask->value;
	}
	return 0;
}

static int choose_by_value(const struct oprof_event_table *table, struct oprof_choice *choice,
			   struct oprof_why *why)
{
	const struct oprof_event_def *event = choice->event;
	__u32 value = choice->mask_value, covered = 0;
	const struct oprof_mask *mask;

	oprof_for_each_mask(mask, table, event) {
		if (mask->value == value) {
			choice->mask = mask;
			return check_unique(table, event, value, why);
		}
	}
	if (event->group.type == OPROF_MASK_BITMASK && cover(table, choice, &covered, why))
		return -EINVAL;
	if (value ? covered == value : !event->group.nr)
		return 0;

	oprof_why_set(why, "%s has no unit mask 0x%x", oprof_string(table, event->name), value);
	add_valid_masks(table, event, why);
	return -EINVAL;
}

static int choose_mask(const struct oprof_event_table *table, const char *text,
		       struct oprof_choice *choice, struct oprof_why *why)
{
	__u64 value;

	if (!*text) {
		*choice = oprof_default_choice(table, choice->event);
		return 0;
	}
	if (oprof_is_number(text, 0, &value)) {
		choice->mask_value = value;
		choice->mask_in_name = value != choice->event->group.default_value;
		return choose_by_value(table, choice, why);
	}

	choice->mask = oprof_find_mask(table, choice->event, text);
	if (!choice->mask) {
		oprof_why_set(why, "%s has no unit mask %s",
			      oprof_string(table, choice->event->name), text);
		add_valid_masks(table, choice->event, why);
		return -ENOENT;
	}
	choice->mask_value = choice->mask->value;
	choice->mask_in_name = true;
	return 0;
}

/*
 * Of events that share a name, the first whose masks fit is meant. A mask's
 * name also settles which of inst_retired and INST_RETIRED is.
 */
static int choose_among_namesakes(const struct oprof_event_table *table, const char *text,
				  struct oprof_choice *choice, struct oprof_why *why)
{
	const struct oprof_event_def *first = choice->event, *event;
	const char *name = oprof_string(table, first->name);
	int err = choose_mask(table, text, choice, why);

	if (!err)
		return 0;
	oprof_for_each_event(event, table) {
		if (!oprof_same_name(oprof_string(table, event->name), name,
				     err == -ENOENT ? OPROF_SPELLING_ANY_CASE :
						      OPROF_SPELLING_EXACT))
			continue;
		*choice = (struct oprof_choice){ .event = event };
		if (!choose_mask(table, text, choice, why))
			return 0;
	}
	*choice = (struct oprof_choice){ .event = first };
	return choose_mask(table, text, choice, why);
}

/* After EVENT.MASK the mask field may agree, or hold a spec's place with 0. */
static int confirm_mask(const struct oprof_event_table *table, const struct oprof_request *request,
			struct oprof_choice *choice, struct oprof_why *why)
{
	const char *text = request->unit_mask;
	__u64 value;

	choice->mask_value = choice->mask->value;
	if (!*text || oprof_find_mask(table, choice->event, text) == choice->mask)
		return 0;
	if (oprof_is_number(text, 0, &value) && (!value || value == choice->mask_value))
		return 0;
	return oprof_invalid(why, "%s names its unit mask already: leave out the mask %s",
			     request->event, text);
}

static int check_not_refused(const struct oprof_event_table *table,
			     const struct oprof_choice *choice, struct oprof_why *why)
{
	const struct oprof_mask *mask;

	oprof_for_each_mask(mask, table, choice->event) {
		if (!mask->refused)
			continue;
		if (choice->mask ? mask == choice->mask : is_part_of(mask, choice->mask_value))
			return oprof_invalid(why, "%s cannot be counted with unit mask 0x%x: %s",
					     oprof_string(table, choice->event->name), mask->value,
					     oprof_string(table, mask->text));
	}
	return 0;
}

static int take_mask_literally(const struct oprof_request *request, struct oprof_choice *choice,
			       struct oprof_why *why)
{
	__u64 value = 0;

	if (*request->unit_mask && !oprof_is_number(request->unit_mask, 0, &value))
		return oprof_invalid(why, "%s has no named unit masks, so not %s", request->event,
				     request->unit_mask);
	choice->mask_value = value;
	return 0;
}

int oprof_choose(const struct oprof_pmu *pmu, const struct oprof_request *request,
		 struct oprof_choice *choice, struct oprof_why *why)
{
	const struct oprof_event_table *table = pmu->table;
	int err = oprof_find_event(table, request->event, choice, why);

	if (err)
		return err;
	if (!choice->event)
		return take_mask_literally(request, choice, why);
	if (choice->mask)
		err = confirm_mask(table, request, choice, why);
	else
		err = choose_among_namesakes(table, request->unit_mask, choice, why);
	return err ?: check_not_refused(table, choice, why);
}
