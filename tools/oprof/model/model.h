/* SPDX-License-Identifier: GPL-2.0 */
/* A profile with each place resolved to a function. Every view is a function over this. */
#ifndef OPROF_MODEL_MODEL_H
#define OPROF_MODEL_MODEL_H

#include <getopt.h>

#include "model/cpu_time.h"
#include "model/frames.h"
#include "model/names.h"
#include "model/runtime_frames.h"
#include "model/time_range.h"
#include "model/waits.h"
#include "recording/profile.h"
#include "symbols/symbolizer.h"

/* It refers to itself, so it must not be moved. */
struct model {
	struct profile profile;
	struct symbolizer symbolizer;
	u32 *place_functions;
	u32 nr_resolved;
	struct frame_cache frames;
	struct names labels;
	enum runtime_frames runtime_frames;
	struct time_kept time;
	struct cpu_time cpu_time;
	struct idle_pools idle_pools;
	bool kernel_is_optional;	/* no warning if its files are absent */
};

/* The options of every command that reads recordings. */
struct model_options {
	const char **inputs;
	u32 nr_inputs;
	struct symbol_paths paths;
	enum runtime_frames runtime_frames;
	bool keeps_tiers;
	struct time_range time;
	bool separates_threads;
	bool keeps_pools;
	bool splits_wall;	/* TIMER and off-cpu stay two events */
};

#define MODEL_PATH_HELP									\
	"      --sysroot DIR      the profiled machine's files are below DIR\n"		\
	"      --vmlinux FILE     its kernel, for source lines and disassembly\n"	\
	"      --image-path DIRS  also search these folders, separated by commas\n"
#define MODEL_RUNTIME_HELP								\
	"      --runtime-frames HOW  show or hide those of the JVM, Node, .NET and\n"	\
	"                         CPython; auto, the default, hides CPython's\n"	\
	"      --tiers            keep a JIT's own names, with a row for each tier\n"
#define MODEL_TIME_HELP								\
	"      --time FROM-TO     only this part of the run: seconds into it, or times\n" \
	"                         of day; ^FROM-TO is all but that\n"			\
	"      --since WHEN, --until WHEN  the same by date, time of day or age\n"	\
	"      --threads          keep threads apart in stacks\n"			\
	"      --whole-pools      count each idle thread of a pool, not one for all\n"
#define MODEL_HELP									\
	"  -i, --input PATH       a recording (" PROFILE_DEFAULT_PATH "), a text profile, or a\n" \
	"                         directory of rotated ones; several add up\n" MODEL_PATH_HELP MODEL_RUNTIME_HELP \
	MODEL_TIME_HELP

/*
 * option_next() for a command that reads recordings. The options of MODEL_HELP go
 * into @common, and the command's @own are returned.
 */
int model_option_next(int argc, char **argv, const struct option *own, const char *help,
		      struct model_options *common);

/* Starts with an empty profile, for the caller to fill and then resolve. */
void model_init(struct model *model, const struct model_options *options);
/* Resolves the places that were added since the last call, and reshapes the stacks. */
void model_resolve(struct model *model);
/* Initialises, loads and resolves. Frees @options->inputs. On failure, nothing is left to free. */
int model_load(struct model *model, struct model_options *options);
/* What model_load() does once the inputs are in the profile. */
int model_prepare(struct model *model, const struct model_options *options);
void model_free(struct model *model);

/* Warns of the hottest images whose file or debug data was looked for, and will not do. */
void model_warn(const struct model *model);

/* Whether any sample has a caller. */
bool model_has_stacks(const struct model *model);
/* Whether any sample's thread is known. */
bool model_has_threads(const struct model *model);
/* Whether any sample has one of these OPROF_SAMPLE_* flags. */
bool model_has_flag(const struct model *model, u32 flags);

static inline u32 model_nr_functions(const struct model *model)
{
	return model->symbolizer.nr_functions;
}

static inline const struct function *model_function(const struct model *model, u32 function)
{
	if (function & FUNCTION_INLINED)
		return &model->frames.inlined[function & ~FUNCTION_INLINED];
	return &model->symbolizer.functions[function];
}

static inline const struct profile_image *model_image_at(const struct model *model, u32 place)
{
	return &model->profile.images[model->profile.places[place].image];
}

static inline bool model_in_kernel(const struct model *model, u32 place)
{
	enum oprof_image_kind kind = model_image_at(model, place)->kind;

	return kind == OPROF_IMAGE_KERNEL || kind == OPROF_IMAGE_MODULE;
}

static inline bool model_is_late(const struct model *model, u32 place)
{
	return image_is_late(model_image_at(model, place));
}

static inline const struct profile_context *model_context(const struct model *model,
							  const struct profile_stack *stack)
{
	return &model->profile.contexts[stack->context];
}

/* The position of the function that a stack's samples fell in. */
static inline u32 model_leaf(const struct model *model, const struct profile_stack *stack)
{
	return model->place_functions[profile_frames(&model->profile, stack)[0]];
}

#endif
