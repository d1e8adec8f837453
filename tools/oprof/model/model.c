// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>

#include "model/inputs.h"
#include "model/model.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

static const char *existing(const char *option, const char *path, mode_t type)
{
	struct stat status;

	if (stat(path, &status))
		usage_error("%s %s: %m", option, path);
	if ((status.st_mode & S_IFMT) != type)
		usage_error("%s %s: not a %s", option, path, type == S_IFDIR ? "directory" : "file");
	return path;
}

int model_option_next(int argc, char **argv, const struct option *own, const char *help,
		      struct model_options *common)
{
	enum { SYSROOT = 0x7000, VMLINUX, IMAGE_PATH, RUNTIME_FRAMES, TIERS, TIME, THREADS, POOLS };
	enum { SINCE = POOLS + 1, UNTIL };
	enum { NR_COMMON = 11, OPTIONS_MAX = 64 };
	static const char *const choices[] = { "auto", "show", "hide", NULL };
	struct option all[OPTIONS_MAX + 1] = {
		{ "input",	required_argument, NULL, 'i' },
		{ "sysroot",	required_argument, NULL, SYSROOT },
		{ "vmlinux",	required_argument, NULL, VMLINUX },
		{ "image-path",	required_argument, NULL, IMAGE_PATH },
		{ "runtime-frames", required_argument, NULL, RUNTIME_FRAMES },
		{ "tiers",	no_argument,	   NULL, TIERS },
		{ "time",	required_argument, NULL, TIME },
		{ "since",	required_argument, NULL, SINCE },
		{ "until",	required_argument, NULL, UNTIL },
		{ "threads",	no_argument,	   NULL, THREADS },
		{ "whole-pools", no_argument,	   NULL, POOLS },
	};

	for (int i = 0; own[i].name && NR_COMMON + i < OPTIONS_MAX; i++)
		all[NR_COMMON + i] = own[i];

	for (;;) {
		int option = option_next(argc, argv, all, help);

		if (option == 'i')
			*array_push(common->inputs, common->nr_inputs) = optarg;
		else if (option == SYSROOT)
			common->paths.sysroot = existing("--sysroot", optarg, S_IFDIR);
		else if (option == VMLINUX)
			common->paths.vmlinux = existing("--vmlinux", optarg, S_IFREG);
		else if (option == IMAGE_PATH)
			common->paths.image_path = optarg;
		else if (option == RUNTIME_FRAMES)
			common->runtime_frames = option_choice("--runtime-frames", optarg, choices);
		else if (option == TIERS)
			common->keeps_tiers = true;
		else if (option == TIME)
			common->time = time_range_parse(optarg);
		else if (option == SINCE || option == UNTIL)
			time_range_parse_end(&common->time, option == UNTIL, optarg);
		else if (option == THREADS)
			common->separates_threads = true;
		else if (option == POOLS)
			common->keeps_pools = true;
		else
			return option;
	}
}

void model_init(struct model *model, const struct model_options *options)
{
	*model = (struct model){ .runtime_frames = options->runtime_frames };
	symbolizer_init(&model->symbolizer, &model->profile, &options->paths);
	model->symbolizer.keeps_tiers = options->keeps_tiers;
}

static void resolve_places(struct model *model)
{
	while (model->nr_resolved < model->profile.nr_places) {
		u32 function = symbolizer_function(&model->symbolizer, model->nr_resolved);

		*array_push(model->place_functions, model->nr_resolved) = function;
	}
}

void model_resolve(struct model *model)
{
	resolve_places(model);
	model_reshape_stacks(model);
	resolve_places(model);
	waits_name(model);
	resolve_places(model);
}

static bool starts_a_thread(const struct function *function)
{
	static const char *const names[] = {
		"_start", "__libc_start_main", "__libc_start_main_impl", "__libc_start_call_main",
		"libc_start_main_stage2", "start_thread",
	};

	for (size_t i = 0; function->linkage_name && i < ARRAY_SIZE(names); i++)
		if (!strcmp(function->linkage_name, names[i]))
			return true;
	return false;
}

/*
 * A C library without frame pointers calls main() with anything in that register,
 * and the driver cannot tell that from a broken chain. The name can.
 */
static void unmark_whole_stacks(struct model *model)
{
	struct profile *profile = &model->profile;

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		struct profile_stack *stack = &profile->stacks[i];
		struct profile_context context = *model_context(model, stack);
		u32 outermost = profile_frames(profile, stack)[stack->depth - 1];

		if (!(context.flags & OPROF_SAMPLE_TRUNCATED) ||
		    !starts_a_thread(model_function(model, model->place_functions[outermost])))
			continue;
		context.flags &= ~OPROF_SAMPLE_TRUNCATED;
		stack->context = profile_add_context(profile, &context);
	}
}

int model_prepare(struct model *model, const struct model_options *options)
{
	struct profile *profile = &model->profile;

	if (time_range_apply(&options->time, profile, &model->time))
		return -1;
	model->cpu_time = cpu_time_of(profile);
	if (!options->splits_wall)
		waits_join_wall(profile);
	if (!options->keeps_pools)
		model->idle_pools = waits_shrink_pools(profile, model->time.duration ?:
									profile->system.duration);
	for (u32 i = 0; options->separates_threads && i < profile->nr_contexts; i++)
		if (context_has_thread(&profile->contexts[i]))
			profile->contexts[i].flags |= OPROF_SAMPLE_THREAD;
	model_resolve(model);
	unmark_whole_stacks(model);
	return 0;
}

int model_load(struct model *model, struct model_options *options)
{
	static const char *const usual[] = { PROFILE_DEFAULT_PATH };
	int error;

	model_init(model, options);
	if (options->nr_inputs)
		error = inputs_load(&model->profile, options->inputs, options->nr_inputs,
				    &options->time);
	else
		error = inputs_load(&model->profile, usual, 1, &options->time);
	free(options->inputs);
	options->inputs = NULL;
	options->nr_inputs = 0;

	error = error ?: model_prepare(model, options);
	if (error)
		model_free(model);
	return error;
}

void model_free(struct model *model)
{
	frame_cache_free(&model->frames);
	names_free(&model->labels);
	symbolizer_free(&model->symbolizer);
	profile_free(&model->profile);
	free(model->place_functions);
}

/* By image: the samples that have a frame in it, once for each frame. To be freed. */
static u64 *frames_by_image(const struct profile *profile)
{
	u64 *frames = xcalloc(profile->nr_images + 1, sizeof(*frames));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		for (u32 j = 0; stack->samples && j < stack->depth; j++)
			frames[profile->places[profile_frames(profile, stack)[j]].image] += stack->samples;
	}
	return frames;
}

void model_warn(const struct model *model)
{
	const struct profile *profile = &model->profile;
	u64 *frames = frames_by_image(profile);
	u32 left = 0;

	for (u32 i = 0; i < profile->nr_images; i++) {
		enum oprof_image_kind kind = profile->images[i].kind;

		if (!symbolizer_problem(&model->symbolizer, i) ||
		    (model->kernel_is_optional &&
		     (kind == OPROF_IMAGE_KERNEL || kind == OPROF_IMAGE_MODULE)))
			frames[i] = 0;
		left += !!frames[i];
	}
	for (u32 shown = 0; left && shown < WARNINGS_MAX; shown++, left--) {
		u32 hottest = 0;

		for (u32 i = 0; i < profile->nr_images; i++)
			if (frames[i] > frames[hottest])
				hottest = i;
		pr_warn("%s: %s", image_short_name(&profile->images[hottest]),
			symbolizer_problem(&model->symbolizer, hottest));
		frames[hottest] = 0;
	}
	if (left)
		pr_warn("%u more images, with fewer samples, lack their files or debug information; 'oprof report --image NAME' says why",
			left);
	free(frames);
}

bool model_has_stacks(const struct model *model)
{
	for (u32 i = 0; i < model->profile.nr_stacks; i++)
		if (model->profile.stacks[i].depth > 1)
			return true;
	return false;
}

bool model_has_threads(const struct model *model)
{
	for (u32 i = 0; i < model->profile.nr_contexts; i++)
		if (context_has_thread(&model->profile.contexts[i]))
			return true;
	return false;
}

bool model_has_flag(const struct model *model, u32 flags)
{
	for (u32 i = 0; i < model->profile.nr_contexts; i++)
		if (model->profile.contexts[i].flags & flags)
			return true;
	return false;
}
