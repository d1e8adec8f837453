// SPDX-License-Identifier: GPL-2.0
/*
 * The input is a table's cpu, unit_masks and events files, parted by form
 * feeds. Whatever loads must be listed and encoded without harm.
 */
#include <assert.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "catalog/tablegen/load.h"

#define EVENTS_TRIED 16

static const char *const files[] = { "cpu", "unit_masks", "events" };
static char root[32] = "/tmp/oprof-fuzz-XXXXXX";
static FILE *nowhere;

static const char *path_of(const char *file)
{
	static char path[sizeof(root) + sizeof("/t/unit_masks")];

	snprintf(path, sizeof(path), "%s/t/%s", root, file);
	return path;
}

static void clean_up(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(path_of(files[i]));
	rmdir(path_of(""));
	rmdir(root);
}

static void set_up(void)
{
	nowhere = fopen("/dev/null", "we");
	if (!nowhere || !mkdtemp(root) || mkdir(path_of(""), 0700))
		abort();
	atexit(clean_up);
}

static void write_files(const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const uint8_t *end = memchr(data, '\f', size);
		size_t length = end ? (size_t)(end - data) : size;
		FILE *file = fopen(path_of(files[i]), "we");

		if (!file || fwrite(data, 1, length, file) != length || fclose(file))
			abort();
		data += length + !!end;
		size -= length + !!end;
	}
}

static void use(const struct oprof_event_table *table)
{
	struct oprof_catalog catalog = { { oprof_make_pmu(table, NULL) }, 1 };
	struct oprof_request request = OPROF_REQUEST_INIT;
	struct oprof_encoding encoding;
	struct oprof_why why;

	oprof_list(nowhere, &catalog, "");
	oprof_set_event(&catalog, &request, "misspelt", &why);
	for (unsigned int i = 0; i < table->nr_events && i < EVENTS_TRIED; i++) {
		const struct oprof_event_def *event = &table->events[i];
		int err = oprof_set_event(&catalog, &request, oprof_string(table, event->name), &why);

		assert(!err);
		request.unit_mask[0] = '\0';
		oprof_encode(&catalog, catalog.pmus, &request, 1, false, &encoding, &why);
		snprintf(request.unit_mask, sizeof(request.unit_mask), "%u", i + 3);
		oprof_encode(&catalog, catalog.pmus, &request, 1, false, &encoding, &why);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const dirs[] = { root, NULL };
	struct oprof_event_table table;
	struct oprof_why why = {};

	if (!nowhere)
		set_up();
	write_files(data, size);
	if (oprof_table_load(&table, dirs, "t", &why)) {
		assert(!strncmp(why.text, root, strlen(root)));
		return 0;
	}
	use(&table);
	oprof_table_free(&table);
	return 0;
}
