// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "control/driver.h"
#include "control/meddling.h"
#include "util/file.h"
#include "util/options.h"

struct meddling meddling_read(int fs)
{
	char *text = read_text_at(fs, "status"), *rest = text, *key, *value;
	struct meddling meddling = {};

	while ((key = next_status_line(&rest, &value))) {
		if (!strcmp(key, "stops"))
			parse_u64(value, &meddling.stops);
		else if (!strcmp(key, "resets"))
			parse_u64(value, &meddling.resets);
		else if (!strcmp(key, "discarded"))
			parse_u64(value, &meddling.discarded);
	}
	free(text);
	return meddling;
}
