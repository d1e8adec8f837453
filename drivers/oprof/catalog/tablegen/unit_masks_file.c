// SPDX-License-Identifier: GPL-2.0
/* The file "unit_masks": groups, each a header line and its entries. */
#include <strings.h>

#include "parser.h"

#define GROUPS_MAX	8192
#define ENTRIES_MAX	4096
#define MASKS_MAX	65536

enum { TAG_NAME, TAG_TYPE, TAG_DEFAULT };
static const char *const tags[] = { "name", "type", "default" };

static const char *const types[] = {
	[OPROF_MASK_MANDATORY] = "mandatory",
	[OPROF_MASK_EXCLUSIVE] = "exclusive",
	[OPROF_MASK_BITMASK] = "bitmask",
};

/* Those from CMASK on take a value. */
enum { EDGE, INV, ANY, PEBS, REFUSED, CMASK, CONFIG1, EVENT, COUNTERS };
static const char *const flags[] = {
	"edge", "inv", "any", "pebs", "refused", "cmask", "config1", "event", "counters",
};

static struct named_group *find_group(const struct parser *p, const char *name)
{
	struct named_group *groups = p->groups.items;

	for (size_t i = 0; i < p->groups.nr; i++) {
		if (!strcmp(groups[i].name, name))
			return &groups[i];
	}
	return NULL;
}

static const struct oprof_mask *entry(const struct parser *p, const struct oprof_group *group,
				      unsigned int index)
{
	return (const struct oprof_mask *)p->masks.items + group->first + index;
}

/* Of several entries with the default's value, the first without flags is meant. */
static void find_default_value(const struct parser *p, struct oprof_group *group)
{
	group->default_entry = 0;
	for (unsigned int i = 0; i < group->nr; i++) {
		if (entry(p, group, i)->value != group->default_value)
			continue;
		if (!oprof_mask_has_flags(entry(p, group, i))) {
			group->default_entry = i + 1;
			return;
		}
		if (!group->default_entry)
			group->default_entry = i + 1;
	}
}

static bool find_default_name(const struct parser *p, struct oprof_group *group, const char *name)
{
	for (unsigned int i = 0; i < group->nr; i++) {
		if (!strcmp((const char *)p->strings.items + entry(p, group, i)->name, name)) {
			group->default_entry = i + 1;
			group->default_value = entry(p, group, i)->value;
			group->default_by_name = true;
			return true;
		}
	}
	return false;
}

static int settle_default(struct parser *p, struct named_group *named)
{
	struct oprof_group *group = &named->group;
	const char *text = named->default_text;
	__u32 bits = 0;
	__u64 value;

	if (find_default_name(p, group, text))
		return 0;
	if (group->type == OPROF_MASK_MANDATORY)
		value = entry(p, group, 0)->value;
	else if (!oprof_is_number(text, 0, &value) || value >> 32)
		return parser_fail(p, "the default '%.60s' names no entry of %s", text, named->name);

	group->default_value = value;
	find_default_value(p, group);
	if (group->type != OPROF_MASK_BITMASK && !group->default_entry)
		return parser_fail(p, "the default %s is no entry of %s", text, named->name);

	for (unsigned int i = 0; i < group->nr; i++)
		bits |= entry(p, group, i)->value;
	if (value & ~bits)
		return parser_fail(p, "the default %s has bits that no entry of %s has", text,
				   named->name);
	return 0;
}

static int close_group(struct parser *p)
{
	struct named_group *named = p->open_group;
	struct position here = p->position;

	if (!named)
		return 0;
	p->open_group = NULL;
	p->position = named->position;
	if (named->group.type == OPROF_MASK_MANDATORY && named->group.nr != 1)
		return parser_fail(p, "the mandatory group %s needs exactly one entry, not %u",
				   named->name, named->group.nr);
	if (settle_default(p, named))
		return -1;
	p->position = here;
	return 0;
}

static int parse_header(struct parser *p, char *line)
{
	char *values[ARRAY_SIZE(tags)] = {};
	const struct named_group *earlier;
	struct named_group named;
	char *word;
	int type;

	while ((word = next_word(&line))) {
		if (parse_tag(p, word, tags, ARRAY_SIZE(tags), values))
			return -1;
	}
	if (!values[TAG_NAME] || !values[TAG_TYPE])
		return parser_fail(p, "a group needs name: and type:");
	type = parse_keyword(p, "type", values[TAG_TYPE], types, ARRAY_SIZE(types));
	if (type < 0 || close_group(p))
		return -1;
	earlier = find_group(p, values[TAG_NAME]);
	if (earlier)
		return parser_fail(p, "the group %s is defined twice, first at %s:%u", earlier->name,
				   earlier->position.file, earlier->position.line);
	if (p->groups.nr == GROUPS_MAX)
		return parser_fail(p, "a table has at most %d groups", GROUPS_MAX);

	named = (struct named_group){
		.group.first = p->masks.nr,
		.group.type = type,
		.group.unlisted = !strcmp(values[TAG_NAME], "zero"),
		.position = p->position,
		.name = values[TAG_NAME],
		.default_text = values[TAG_DEFAULT] ?: "0x0",
		.needs_user = !p->depth,
	};
	p->open_group = pool_add(&p->groups, &named, 1, sizeof(named));
	return 0;
}

static int parse_flag(struct parser *p, int flag, const char *value, struct oprof_mask *mask)
{
	__u64 number;

	if (flag < CMASK ? !!value : !value)
		return parser_fail(p, "%s takes %s value", flags[flag], value ? "no" : "a");

	switch (flag) {
	case CMASK:
		if (parse_number(p, "cmask", value, 16, 0xff, &number))
			return -1;
		mask->cmask = number;
		return 0;
	case EVENT:
		if (parse_number(p, "the event code", value, 16, 0xffff, &number))
			return -1;
		mask->code = number;
		return 0;
	case CONFIG1:
		return parse_number(p, "config1", value, 16, ~0ULL, &mask->config1);
	case COUNTERS:
		return parse_counter(p, value, &mask->counters);
	default:
		return 0;
	}
}

static int parse_extra(struct parser *p, char *list, struct oprof_mask *mask)
{
	unsigned int seen = 0;
	int flag = -1;

	while (list && *list) {
		char *value = strsep(&list, ",");

		/* A list of counters runs on over the commas. */
		if (flag != COUNTERS || !(isdigit((unsigned char)*value) ||
					  !strncmp(value, "fixed", strlen("fixed")))) {
			flag = parse_keyword(p, "flag", strsep(&value, "="), flags,
					     ARRAY_SIZE(flags));
			if (flag < 0)
				return -1;
			if (seen & 1U << flag)
				return parser_fail(p, "%s is given twice", flags[flag]);
			seen |= 1U << flag;
		}
		if (parse_flag(p, flag, value, mask))
			return -1;
	}
	mask->edge = seen & 1U << EDGE;
	mask->inv = seen & 1U << INV;
	mask->any = seen & 1U << ANY;
	mask->precise = seen & 1U << PEBS;
	mask->refused = seen & 1U << REFUSED;
	mask->has_code = seen & 1U << EVENT;
	return 0;
}

static int append_entry(struct parser *p, struct oprof_group *group, struct oprof_mask mask)
{
	if (group->nr == ENTRIES_MAX || p->masks.nr == MASKS_MAX)
		return parser_fail(p, "a group has at most %d entries, and a table %d", ENTRIES_MAX,
				   MASKS_MAX);
	pool_add(&p->masks, &mask, 1, sizeof(mask));
	group->nr++;
	return 0;
}

static int parse_entry(struct parser *p, char *line)
{
	const char *value = next_word(&line);
	struct oprof_mask mask = {};

	if (strncasecmp(value, "0x", 2) != 0)
		return parser_fail(p, "an entry starts with 0x and its value, not '%.60s'", value);
	if (!p->open_group)
		return parser_fail(p, "an entry needs a group's header before it");
	if (parse_u32(p, "the mask", value, 16, &mask.value))
		return -1;

	if (!strncmp(line, "extra:", strlen("extra:"))) {
		if (parse_extra(p, next_word(&line) + strlen("extra:"), &mask))
			return -1;
		if (!*line)
			return parser_fail(p, "an entry with extra: needs a name after it");
		if (parse_name(p, next_word(&line), &mask.name))
			return -1;
	} else if (!*line) {
		return parser_fail(p, "the entry %s needs a description", value);
	}
	mask.text = intern(p, line);
	return append_entry(p, &p->open_group->group, mask);
}

static int parse_masks_line(struct parser *p, char *line)
{
	bool starts_with_tag = line[strcspn(line, " :")] == ':';

	return starts_with_tag ? parse_header(p, line) : parse_entry(p, line);
}

const struct file_kind unit_masks_file = {
	.name = "unit_masks",
	.optional = true,
	.parse_line = parse_masks_line,
	.finish = close_group,
};

static int merge(struct parser *p, struct oprof_group *merged, const struct named_group *part)
{
	if (part->group.type != merged->type || merged->type == OPROF_MASK_MANDATORY)
		return parser_fail(p, "merged groups must be all bitmask or all exclusive");
	if (part->group.default_by_name)
		return parser_fail(p, "%s cannot be merged: its default is a name", part->name);

	merged->default_value |= part->group.default_value;
	for (unsigned int i = 0; i < part->group.nr; i++) {
		if (append_entry(p, merged, *entry(p, &part->group, i)))
			return -1;
	}
	find_default_value(p, merged);
	return 0;
}

/* The value of an event's um: tag is one group, or several to be merged. */
int find_groups(struct parser *p, char *names, struct oprof_group *group)
{
	bool several = strchr(names, ',');

	for (bool first = true; names; first = false) {
		const char *name = strsep(&names, ",");
		struct named_group *named = find_group(p, name);

		if (!named)
			return parser_fail(p, "unit_masks has no group '%.60s'", name);
		named->needs_user = false;
		if (!several) {
			*group = named->group;
			break;
		}
		if (first)
			*group = (struct oprof_group){ .first = p->masks.nr,
						       .type = named->group.type };
		if (merge(p, group, named))
			return -1;
	}
	return 0;
}

int check_groups_used(struct parser *p)
{
	const struct named_group *groups = p->groups.items;

	for (size_t i = 0; i < p->groups.nr; i++) {
		if (groups[i].needs_user) {
			p->position = groups[i].position;
			return parser_fail(p, "no event uses the group %s", groups[i].name);
		}
	}
	return 0;
}
