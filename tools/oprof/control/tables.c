// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "control/driver.h"
#include "control/tables.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

#define TABLES		"unwind_tables"
#define TRANSIENT	"transient"
#define FILE_SIZE_MAX	(1 << 30)

bool driver_takes_tables(int fs)
{
	return !faccessat(fs, TABLES, F_OK, AT_EACCESS);
}

/* Returns NULL, or why not. The caller frees that. */
static char *load(int fs, const void *tables, size_t size, enum table_life life)
{
	int fd = openat(fs, TABLES, O_WRONLY | O_CLOEXEC);
	bool failed = fd < 0 ||
		      (life == TABLE_TRANSIENT && write_all(fd, TRANSIENT, strlen(TRANSIENT))) ||
		      write_all(fd, tables, size);
	char *reason = failed ? driver_reason(fs, TABLES) : NULL;

	if (fd >= 0)
		close(fd);
	return reason;
}

void tables_load(int fs, const struct oprof_unwind_table *table, enum table_life life)
{
	char *reason = load(fs, table, table->size, life);

	if (reason)
		pr_warn_limited("the driver refuses the unwind table for %s: %s", table->name, reason);
	free(reason);
}

/* The driver could only say at close that the last one is cut short. */
static bool ends_with_a_table(const char *tables, size_t size)
{
	size_t at = 0;

	while (size - at >= sizeof(struct oprof_unwind_table)) {
		u32 length = *(const u32 *)(tables + at + offsetof(struct oprof_unwind_table, size));

		if (!length || length % sizeof(u32) || length > size - at)
			break;
		at += length;
	}
	return size && at == size;
}

int tables_load_file(int fs, const char *path)
{
	char *tables, *reason;
	size_t size;
	int fd;

	if (!driver_takes_tables(fs))
		return pr_err("this driver takes no unwind tables: it is too old, or lacks CONFIG_OPROF_UNWIND_TABLES");
	fd = open(path, O_RDONLY | O_CLOEXEC);
	tables = fd < 0 ? NULL : read_fd(fd, FILE_SIZE_MAX, &size);
	if (!tables)
		pr_err("cannot read %s: %m", path);
	if (fd >= 0)
		close(fd);
	if (!tables)
		return -1;

	reason = load(fs, tables, size, TABLE_LASTING);
	if (!reason && !ends_with_a_table(tables, size))
		reason = xstrdup("it is cut short: copy it again");
	free(tables);
	if (!reason)
		return 0;
	pr_err("cannot load the unwind tables in %s: %s", path, reason);
	free(reason);
	return -1;
}
