// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <sys/stat.h>

#include "forge.h"
#include "sample/unwind/rules.h"

#define ROW_SPAN	16
#define ROWS_IN_BLOCK	((1U << OPROF_UNWIND_BLOCK_BITS) / ROW_SPAN)

const struct oprof_machine *const own_machine =
#if defined(__x86_64__)
	&oprof_x86_64;
#elif defined(__i386__)
	&oprof_i386;
#elif defined(__aarch64__)
	&oprof_arm64;
#elif defined(__arm__)
	&oprof_arm;
#else
	&oprof_mips;
#endif

struct oprof_unwind_table *forge_table(const char *path, const struct oprof_unwind_rule *rules,
				       unsigned int nr_rules)
{
	struct oprof_unwind_table header = {
		OPROF_UNWIND_MAGIC, OPROF_UNWIND_VERSION, own_machine->elf_machine,
		.nr_rules = nr_rules,
	}, *table;
	__u32 *index, *rows;
	struct stat status;

	if (stat(path, &status))
		err(EXIT_FAILURE, "%s", path);
	header.file_size = status.st_size;
	header.mtime_sec = status.st_mtime;
	snprintf(header.name, sizeof(header.name), "%s", strrchr(path, '/') + 1);
	header.nr_blocks = (status.st_size >> OPROF_UNWIND_BLOCK_BITS) + 1;
	header.nr_rows = header.nr_blocks * ROWS_IN_BLOCK;
	header.size = sizeof(header) + nr_rules * sizeof(*rules) +
		      (header.nr_blocks + 1 + header.nr_rows) * sizeof(__u32);

	table = memcpy(malloc(header.size), &header, sizeof(header));
	index = mempcpy(table->rules, rules, nr_rules * sizeof(*rules));
	rows = index + header.nr_blocks + 1;
	for (__u32 i = 0; i <= header.nr_blocks; i++)
		index[i] = i * ROWS_IN_BLOCK;
	for (__u32 i = 0; i < header.nr_rows; i++)
		rows[i] = i * ROW_SPAN << OPROF_UNWIND_RULE_BITS | random() % nr_rules;
	table->checksum = oprof_unwind_checksum(table);
	return table;
}

/* Mostly such as a frame has, so that a walk gets somewhere. */
static __s32 wild_offset(void)
{
	return (__s32)(random() % 8 ? (random() % 12 - 4) * own_machine->word : mrand48());
}

struct oprof_unwind_table *forge_wild_table(const char *path)
{
	struct oprof_unwind_rule rules[64];

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		rules[i] = (struct oprof_unwind_rule){
			random() % 2 ? OPROF_UNWIND_CFA : random() % (OPROF_UNWIND_SIGNAL + 1),
			random() % 2 ? 0 : random() % (2L * OPROF_UNWIND_AT_CALLS),
			random() % 2 ? own_machine->sp : random() % own_machine->nr_regs,
			random() % own_machine->nr_regs,
			wild_offset(), wild_offset(), wild_offset(), wild_offset(), wild_offset(),
		};
	return forge_table(path, rules, ARRAY_SIZE(rules));
}
