/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of "oprof export". A failure to write is left in the stream for the caller. */
#ifndef OPROF_EXPORT_FORMATS_H
#define OPROF_EXPORT_FORMATS_H

#include <stdio.h>

#include "model/model.h"

/* What to export: the model's samples of these events. */
struct export {
	struct model *model;
	u32 *events;
	u32 nr_events;
};

/* Some of the stacks of an export with one event, and the time to give them. */
struct pprof_part {
	const u32 *stacks;
	u32 nr_stacks;
	u64 time;
};

static inline const char *export_title(const struct export *export)
{
	const struct profile_system *system = &export->model->profile.system;

	return system->command ?: system->hostname ?: "Profile";
}

/* Exits if @output is one of @inputs. */
void refuse_to_overwrite(const char *const *inputs, u32 nr_inputs, const char *output);

void write_flamegraph(const struct export *export, FILE *out);
void write_folded(const struct export *export, FILE *out);
void write_pprof(const struct export *export, FILE *out);
/* A server makes a series of each value of a label, so the command is the outermost frame instead. */
void write_pprof_part(const struct export *export, const struct pprof_part *part, FILE *out);
void write_firefox(const struct export *export, FILE *out);
void write_speedscope(const struct export *export, FILE *out);
/* Fails if there would be nothing to write. */
int check_llvm_sample(const struct export *export);
void write_llvm_sample(const struct export *export, FILE *out);

#endif
