/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording's directory. A new one is made under a hidden name, and takes its
 * place only when sampling has begun, so a failed start costs no earlier recording.
 * A directory is never moved or removed unless it holds a recording and nothing else,
 * and no other recorder is writing it.
 */
#ifndef OPROF_RECORD_OUTPUT_H
#define OPROF_RECORD_OUTPUT_H

#include "util/base.h"

enum output_mode {
	OUTPUT_REPLACE,		/* the recording that was there becomes PATH.old */
	OUTPUT_EXTEND,		/* it is written to again */
	OUTPUT_SERIES,		/* PATH.DATE-TIME */
};

struct output {
	char *path;		/* absolute */
	char *staging;		/* the hidden name, until the commit */
	int dir;		/* locked, which tells readers that the recorder lives */
	bool was_empty;
	bool quiet;		/* set by the caller: failing to create it is told only by errno */
};

/* @path made absolute, whether or not it exists. The caller frees it. */
char *output_resolve(const char *path);

/* @path is from output_resolve(). */
int output_open(struct output *output, const char *path, enum output_mode mode);
int output_commit(struct output *output);
bool output_was_removed(const struct output *output);
/* Leaves no trace of an output that was not committed. */
void output_close(struct output *output);

/* Remove the recording at @path, if there is one. */
int output_remove(const char *path);
bool output_is_recording(const char *path);

#endif
