/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_CHECK_PROFILE_H
#define FUZZ_CHECK_PROFILE_H

#include <assert.h>

#include "recording/load.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Whatever the input, the views must be able to follow every reference. Frees @profile. */
static inline void check_profile(struct profile *profile)
{
	for (u32 i = 0; i < profile->nr_images; i++)
		assert(profile->images[i].name && profile->images[i].kind <= OPROF_IMAGE_ANON &&
		       profile->images[i].build_id_size <= OPROF_BUILD_ID_MAX);
	for (u32 i = 0; i < profile->nr_places; i++)
		assert(profile->places[i].image < profile->nr_images &&
		       (profile->places[i].symbol == PROFILE_NO_SYMBOL ||
			profile->places[i].symbol < profile->nr_symbols));
	for (u32 i = 0; i < profile->nr_contexts; i++)
		assert(profile->contexts[i].event < profile->nr_events &&
		       !profile->contexts[i].comm[OPROF_COMM_SIZE - 1]);
	for (u32 i = 0; i < profile->nr_stacks; i++)
		assert(profile->stacks[i].context < profile->nr_contexts &&
		       profile->stacks[i].depth && profile->stacks[i].depth <= PROFILE_DEPTH_MAX);
	for (size_t i = 0; i < profile->nr_frames; i++)
		assert(profile->frames[i] < profile->nr_places);
	profile_free(profile);
}

#endif
