// SPDX-License-Identifier: GPL-2.0
/*
 * Each line of the input is a write to the next counter's event, or with a
 * leading tab to the last one's unit_mask. The machine has several kinds of core.
 */
#include <assert.h>
#include <stdint.h>

#include "catalog/catalog.h"
#include "catalog/tablegen/load.h"

#ifndef EVENTS_DIR
#define EVENTS_DIR "events"
#endif

static const char *const names[] = { "i386/broadwell", "i386/core_2", "i386/p4", "mips/34K" };
static struct oprof_event_table tables[ARRAY_SIZE(names)];
static struct oprof_catalog catalog;

static void set_up(void)
{
	static const char *const dirs[] = { EVENTS_DIR, NULL };
	struct oprof_why why;

	for (; catalog.nr < ARRAY_SIZE(names); catalog.nr++) {
		if (oprof_table_load(&tables[catalog.nr], dirs, names[catalog.nr], &why))
			abort();
		catalog.pmus[catalog.nr] = oprof_make_pmu(&tables[catalog.nr], NULL);
	}
}

/* A refusal goes into error_log as one line. */
static void check_sentence(const struct oprof_why *why)
{
	assert(why->text[0]);
	for (const char *c = why->text; *c; c++)
		assert(isprint((unsigned char)*c));
}

static void apply(struct oprof_request *request, const char *line)
{
	struct oprof_request before = *request;
	struct oprof_why why = {};

	if (!(*line == '\t' ? oprof_set_unit_mask : oprof_set_event)(&catalog, request, line, &why))
		return;
	check_sentence(&why);
	assert(!strcmp(before.event, request->event) && before.count == request->count &&
	       !strcmp(before.unit_mask, request->unit_mask) && before.kernel == request->kernel &&
	       before.user == request->user);
}

static void encode(const struct oprof_pmu *pmu, const struct oprof_request *requests,
		   unsigned int nr, bool stacks)
{
	struct oprof_encoding encodings[OPROF_COUNTERS_MAX];
	struct oprof_why why = {};
	__u64 taken = 0;

	if (oprof_encode(&catalog, pmu, requests, nr, stacks, encodings, &why)) {
		check_sentence(&why);
		return;
	}
	for (unsigned int i = 0; i < nr; i++) {
		__u64 counter = 1ULL << encodings[i].counter;

		assert(!requests[i].event[0] == !encodings[i].name[0]);
		if (encodings[i].counters) {
			assert(encodings[i].counters & ~taken & counter);
			taken |= counter;
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct oprof_request requests[OPROF_COUNTERS_MAX];
	char *text = strndup((const char *)data, size);
	unsigned int nr = 0;

	if (!catalog.nr)
		set_up();
	for (char *rest = text; rest && nr < OPROF_COUNTERS_MAX;) {
		const char *line = strsep(&rest, "\n");

		if (*line != '\t' || !nr)
			requests[nr++] = (struct oprof_request)OPROF_REQUEST_INIT;
		apply(&requests[nr - 1], line);
	}
	for (unsigned int i = 0; i < catalog.nr; i++)
		encode(&catalog.pmus[i], requests, nr, size % 2);
	free(text);
	return 0;
}
