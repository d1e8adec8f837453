// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "check_profile.h"
#include "util/alloc.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = memcpy(xcalloc(size + 1, 1), data, size);
	struct profile profile = {};

	load_text(&profile, "input", text, size);
	check_profile(&profile);
	free(text);
	return 0;
}
