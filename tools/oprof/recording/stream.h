/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the buffer device's records into a profile. */
#ifndef OPROF_RECORDING_STREAM_H
#define OPROF_RECORDING_STREAM_H

#include <sys/types.h>

#include "recording/profile.h"

/* Each is optional, and sees only records whose lengths have been checked. */
struct stream_hooks {
	/* May fill in more of @image's identity. */
	void (*image)(void *data, const struct oprof_image_record *record,
		      struct profile_image *image);
	void (*mappings)(void *data, const struct oprof_mappings_record *record);
	/* Returns how many of the PROFILE_DEPTH_MAX @frames it set. */
	u32 (*unwind)(void *data, const struct oprof_snapshot_record *record, __u64 *frames,
		      bool *truncated);
	/* Decides whether samples enter the profile. @image is their innermost frame's. */
	bool (*wanted)(void *data, const struct oprof_sample_key *key, const char *image,
		       u64 samples);
	/* The path of a cgroup, or NULL. */
	const char *(*cgroup)(void *data, u32 id);
	/* A stack that was in the profile already has got more samples. */
	void (*recounted)(void *data, u32 stack, u64 samples, u64 weight);
	/* Fill the profile's timeline. */
	bool keeps_time;
	/* The driver keeps threads apart, though the user has not asked for that. */
	bool merges_threads;
};

struct stream;

struct stream *stream_new(struct profile *profile, const struct stream_hooks *hooks, void *data);
/* From here on, add to @profile instead. The old one may have been freed. */
void stream_switch(struct stream *stream, struct profile *profile);
/* The epoch that the driver is in ends here for this profile, and goes on in the next. */
void stream_cut_epoch(struct stream *stream, u64 monotonic);
void stream_free(struct stream *stream);

/*
 * Decode the whole records at the start of @bytes, which is aligned to 8. Returns
 * their length. After a bad one, stream_fault() says what is wrong with it.
 */
size_t stream_decode(struct stream *stream, const void *bytes, size_t size);
const char *stream_fault(const struct stream *stream);

#endif
