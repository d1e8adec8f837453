// SPDX-License-Identifier: GPL-2.0
#include "check_profile.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct profile profile = {};

	load_recording(&profile, "input", data, size, false);
	check_profile(&profile);
	return 0;
}
