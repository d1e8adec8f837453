// SPDX-License-Identifier: GPL-2.0
/* Wrong tables for the very program that is sampled, loaded, replaced and dropped. */
#include "stress.h"
#include "tables/forge.h"

static void table_round(void)
{
	struct oprof_unwind_table *table = forge_wild_table(own_program());
	size_t size = random() % 8 ? table->size : random() % table->size;

	if (try_write("unwind_tables", table, size))
		exit(EXIT_FAILURE);
	free(table);
	spin(turns_per_ms());
	fault_pages(8);
	if (random() % 4 == 0)
		set("unwind_tables", "clear");
	get("unwind_tables");
}

void table_storms(void)
{
	storm(3, 15, table_round);
	set("unwind_tables", "clear");
}
