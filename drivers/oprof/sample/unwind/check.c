// SPDX-License-Identifier: GPL-2.0
#include "sample/unwind/check.h"
#include "sample/unwind/machine.h"
#include "sample/unwind/rules.h"

#define KNOWN_FLAGS	(OPROF_UNWIND_AT_CALLS * 2 - 1)

static int check_magic(const struct oprof_unwind_table *table, struct oprof_why *why)
{
	if (table->magic == __builtin_bswap32(OPROF_UNWIND_MAGIC))
		return oprof_invalid(why,
				     "the table is for the other byte order: make it from this machine's files");
	if (table->magic != OPROF_UNWIND_MAGIC)
		return oprof_invalid(why,
				     "that is not an unwind table: make one with \"oprof unwind-table\"");
	return 0;
}

int oprof_unwind_check_start(const struct oprof_unwind_table *table, size_t length,
			     struct oprof_why *why)
{
	if (length >= sizeof(table->magic) && check_magic(table, why))
		return -EINVAL;
	if (length < sizeof(*table))
		return 0;

	if (table->version != OPROF_UNWIND_VERSION)
		return oprof_invalid(why,
				     "the table is of version %u, and only %u is known: make it with this release of oprof",
				     table->version, OPROF_UNWIND_VERSION);
	if (table->size > OPROF_UNWIND_SIZE_MAX) {
		oprof_why_set(why, "the table has %u bytes, and the limit is %u: leave it out",
			      table->size, OPROF_UNWIND_SIZE_MAX);
		return -EFBIG;
	}
	if (table->size != sizeof(*table) + (__u64)table->nr_rules * sizeof(*table->rules) +
			   ((__u64)table->nr_blocks + 1 + table->nr_rows) * sizeof(__u32) +
			   table->python_size ||
	    (table->python_size && table->python_size != sizeof(struct oprof_python)) ||
	    table->build_id_size > OPROF_BUILD_ID_MAX ||
	    !memchr(table->name, 0, sizeof(table->name)) || !oprof_machine_find(table->machine))
		return oprof_invalid(why, "the table's header is damaged: make or copy it again");
	return 0;
}

/* Each step can be undone, so no change to a single word goes unnoticed. */
__u32 oprof_unwind_checksum(const struct oprof_unwind_table *table)
{
	__u32 sum = table->machine, word;
	size_t at;

	for (at = offsetof(typeof(*table), nr_rules); at < table->size; at += sizeof(word)) {
		memcpy(&word, (const char *)table + at, sizeof(word));
		sum = ((sum << 5 | sum >> 27) ^ word) * 0x9e3779b1;
	}
	return sum;
}

static bool rules_are_sound(const struct oprof_unwind_table *table)
{
	const struct oprof_machine *machine = oprof_machine_find(table->machine);
	const struct oprof_unwind_rule *rule;

	for (rule = table->rules; rule < table->rules + table->nr_rules; rule++)
		if (rule->kind > OPROF_UNWIND_SIGNAL || rule->flags & ~KNOWN_FLAGS ||
		    rule->base >= machine->nr_regs || rule->link >= machine->nr_regs)
			return false;
	return true;
}

static bool rows_are_sound(const struct oprof_unwind_table *table)
{
	const __u32 *index = oprof_unwind_index(table), *rows = oprof_unwind_rows(table);
	__u32 block, i;

	if (index[0] || index[table->nr_blocks] != table->nr_rows)
		return false;
	for (block = 0; block < table->nr_blocks; block++) {
		if (index[block] > index[block + 1] || index[block + 1] > table->nr_rows)
			return false;
		for (i = index[block]; i < index[block + 1]; i++)
			if (OPROF_ROW_RULE(rows[i]) >= table->nr_rules ||
			    (i > index[block] && rows[i] >> OPROF_UNWIND_RULE_BITS <=
						 rows[i - 1] >> OPROF_UNWIND_RULE_BITS))
				return false;
	}
	return true;
}

int oprof_unwind_check_rest(const struct oprof_unwind_table *table, struct oprof_why *why)
{
	const char *fault;

	if (table->checksum != oprof_unwind_checksum(table))
		fault = "fails its checksum";
	else if (!rules_are_sound(table))
		fault = "has an impossible rule";
	else if (!rows_are_sound(table))
		fault = "has rows that are out of order or have no rule";
	else
		return 0;
	return oprof_invalid(why, "the table for %s %s: make or copy it again", table->name, fault);
}

/* Without a build ID, neither size nor time says much: a board's files often share both. */
bool oprof_unwind_is_for(const struct oprof_unwind_table *table,
			 const struct oprof_unwind_owner *owner)
{
	const char *slash;

	if (table->build_id_size && owner->build_id_size)
		return table->build_id_size == owner->build_id_size &&
		       !memcmp(table->build_id, owner->build_id, owner->build_id_size);
	if (table->file_size != owner->file_size || table->mtime_sec != owner->mtime_sec)
		return false;
	slash = strrchr(owner->path, '/');
	return !strncmp(table->name, slash ? slash + 1 : owner->path, sizeof(table->name) - 1);
}
