// SPDX-License-Identifier: GPL-2.0
/* The file "cpu": which CPUs a table is for, and how their events are packed. */
#include "parser.h"

#define FORMAT_VERSION	1
#define MATCHES_MAX	1024

enum { KEY_VERSION, KEY_TITLE, KEY_PACKING, KEY_COUNTERS, KEY_MATCH };
static const char *const keys[] = { "version", "title", "packing", "counters", "match" };

enum { TAG_FAMILY, TAG_MODEL, TAG_STEPPING, TAG_VARIANT };
static const char *const match_tags[] = { "family", "model", "stepping", "variant" };

static const char *const packings[] = {
	[OPROF_PACKING_PLAIN] = "plain",
	[OPROF_PACKING_INTEL] = "intel",
	[OPROF_PACKING_AMD] = "amd",
	[OPROF_PACKING_P4] = "p4",
	[OPROF_PACKING_ARM] = "arm",
	[OPROF_PACKING_MIPS] = "mips",
};

static const char *const vendors[] = {
	[OPROF_VENDOR_INTEL] = "intel",
	[OPROF_VENDOR_AMD] = "amd",
	[OPROF_VENDOR_ARM] = "arm",
	[OPROF_VENDOR_MIPS] = "mips",
};

static const char *const variants[] = {
	[OPROF_VARIANT_ATOM] = "atom",
	[OPROF_VARIANT_LOWPOWER] = "lowpower",
	[OPROF_VARIANT_HT] = "ht",
};

/* OProfile's tables have no such file: their directory's name has to do. */
void assume_cpu(struct parser *p, const char *table)
{
	static const struct {
		const char *prefix;
		enum oprof_packing packing;
	} by_name[] = {
		{ "i386/p4", OPROF_PACKING_P4 },
		{ "i386/athlon", OPROF_PACKING_AMD },
		{ "i386/", OPROF_PACKING_INTEL },
		{ "x86-64/", OPROF_PACKING_AMD },
		{ "arm/armv8", OPROF_PACKING_ARM },
		{ "mips/", OPROF_PACKING_MIPS },
		{ "", OPROF_PACKING_PLAIN },
	};
	size_t i = 0;

	while (strncmp(table, by_name[i].prefix, strlen(by_name[i].prefix)) != 0)
		i++;
	p->table.packing = by_name[i].packing;
	p->table.name = intern(p, table);
	p->table.title = p->table.name;
}

/* N or N-M; with @text NULL, anything. */
static int parse_range(struct parser *p, const char *what, char *text, struct oprof_id_range *range)
{
	const char *first = strsep(&text, "-");
	__u64 min = 0, max = 0xffff;

	if (first && (parse_number(p, what, first, 0, 0xffff, &min) ||
		      parse_number(p, what, text ?: first, 0, 0xffff, &max)))
		return -1;
	if (min > max)
		return parser_fail(p, "%s range runs backwards", what);
	*range = (struct oprof_id_range){ min, max };
	return 0;
}

static int parse_match(struct parser *p, char *line)
{
	int vendor, variant = OPROF_VARIANT_NONE;
	char *values[ARRAY_SIZE(match_tags)] = {};
	struct oprof_match match = {};
	char *word;

	vendor = parse_keyword(p, "vendor", next_word(&line), vendors, ARRAY_SIZE(vendors));
	if (vendor < 0)
		return -1;
	while ((word = next_word(&line))) {
		if (parse_tag(p, word, match_tags, ARRAY_SIZE(match_tags), values))
			return -1;
	}
	if (values[TAG_VARIANT])
		variant = parse_keyword(p, "variant", values[TAG_VARIANT], variants,
					ARRAY_SIZE(variants));
	if (variant < 0 || parse_range(p, "the family", values[TAG_FAMILY], &match.family) ||
	    parse_range(p, "the stepping", values[TAG_STEPPING], &match.stepping))
		return -1;

	match.vendor = vendor;
	match.variant = variant;
	do {
		if (p->matches.nr == MATCHES_MAX)
			return parser_fail(p, "a table matches at most %d models", MATCHES_MAX);
		if (parse_range(p, "the model", strsep(&values[TAG_MODEL], ","), &match.model))
			return -1;
		pool_add(&p->matches, &match, 1, sizeof(match));
	} while (values[TAG_MODEL]);
	return 0;
}

static int parse_cpu_line(struct parser *p, char *line)
{
	int key = parse_keyword(p, "key", strsep(&line, ":"), keys, ARRAY_SIZE(keys));
	__u64 number;
	int packing;

	if (key < 0)
		return -1;
	if (!line || !*line)
		return parser_fail(p, "%s: needs a value", keys[key]);
	line += strspn(line, " ");

	switch (key) {
	case KEY_VERSION:
		if (!oprof_is_number(line, 10, &number) || number != FORMAT_VERSION)
			return parser_fail(p, "this oprof reads tables of version %d, not %.20s",
					   FORMAT_VERSION, line);
		return 0;
	case KEY_TITLE:
		p->table.title = intern(p, line);
		return 0;
	case KEY_PACKING:
		packing = parse_keyword(p, "packing", line, packings, ARRAY_SIZE(packings));
		p->table.packing = packing;
		return packing < 0 ? -1 : 0;
	case KEY_COUNTERS:
		if (parse_number(p, "counters", line, 10, OPROF_COUNTERS_MAX, &number))
			return -1;
		p->table.nr_counters = number;
		return 0;
	default:
		return parse_match(p, line);
	}
}

const struct file_kind cpu_file = {
	.name = "cpu",
	.optional = true,
	.parse_line = parse_cpu_line,
};
