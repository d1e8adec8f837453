/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a recording's samples file up to date with a growing profile.
 *
 * Each flush appends only what is new, so a recorder that is killed loses nothing
 * that it had flushed. When repeated counts make up too much of the file, it is
 * written afresh under another name and then renamed.
 *
 * Failures are not printed: the cause is in errno. The file stays readable, and
 * a later flush that succeeds makes up for them.
 */
#ifndef OPROF_RECORDING_WRITER_H
#define OPROF_RECORDING_WRITER_H

#include "recording/profile.h"

struct writer;

/* Replaces any samples file in @dir with all of @profile. Both must outlive the writer. */
struct writer *writer_open(int dir, const struct profile *profile);
/* To be called whenever samples are added to one of the profile's stacks. */
void writer_count(struct writer *writer, u32 stack, u64 samples, u64 weight);
int writer_flush(struct writer *writer);
/* Flushes and marks the recording as complete. More may still be added. */
int writer_finish(struct writer *writer);
void writer_free(struct writer *writer);

#endif
