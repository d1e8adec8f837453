// SPDX-License-Identifier: GPL-2.0
/* Putting specs through the checks that the driver will make. */
#include "events/check.h"
#include "events/tables.h"
#include "util/alloc.h"
#include "util/error.h"

int check_specs(const struct oprof_catalog *catalog, const char *const *specs, unsigned int nr,
		bool stacks, struct checked_specs *checked)
{
	struct oprof_why why;

	if (nr > OPROF_COUNTERS_MAX)
		return pr_err("at most %d events can be counted at once", OPROF_COUNTERS_MAX);
	for (unsigned int i = 0; i < nr; i++) {
		checked->requests[i] = (struct oprof_request)OPROF_REQUEST_INIT;
		if (oprof_set_event(catalog, &checked->requests[i], specs[i], &why))
			return pr_err("%s", why.text);
		if (!checked->requests[i].event[0])
			return pr_err("'none' is not an event");
	}
	for (unsigned int i = 0; i < catalog->nr; i++) {
		if (oprof_encode(catalog, &catalog->pmus[i], checked->requests, nr, stacks,
				 checked->encodings[i], &why))
			return pr_err("%s", why.text);
	}
	return 0;
}

int events_check(const char *const *specs, unsigned int nr, bool stacks)
{
	struct checked_specs *checked = xmalloc(sizeof(*checked));
	struct oprof_catalog catalog;
	int err;

	tables_of_machine(&catalog);
	err = check_specs(&catalog, specs, nr, stacks, checked);
	free(checked);
	return err;
}
