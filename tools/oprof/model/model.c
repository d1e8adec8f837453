// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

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
	enum { SYSROOT = 0x7000, VMLINUX, IMAGE_PATH, NR_COMMON = 4, OPTIONS_MAX = 64 };
	struct option all[OPTIONS_MAX + 1] = {
		{ "input",	required_argument, NULL, 'i' },
		{ "sysroot",	required_argument, NULL, SYSROOT },
		{ "vmlinux",	required_argument, NULL, VMLINUX },
		{ "image-path",	required_argument, NULL, IMAGE_PATH },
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
		else
			return option;
	}
}

void model_init(struct model *model, const struct symbol_paths *paths)
{
	*model = (struct model){};
	symbolizer_init(&model->symbolizer, &model->profile, paths);
}

void model_resolve(struct model *model)
{
	while (model->nr_resolved < model->profile.nr_places) {
		u32 function = symbolizer_function(&model->symbolizer, model->nr_resolved);

		*array_push(model->place_functions, model->nr_resolved) = function;
	}
}

int model_load(struct model *model, struct model_options *options)
{
	int error = 0;

	model_init(model, &options->paths);
	if (!options->nr_inputs)
		error = profile_load(&model->profile, PROFILE_DEFAULT_PATH);
	for (u32 i = 0; !error && i < options->nr_inputs; i++)
		error = profile_load(&model->profile, options->inputs[i]);
	free(options->inputs);
	options->inputs = NULL;
	options->nr_inputs = 0;

	if (error)
		model_free(model);
	else
		model_resolve(model);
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

bool *model_images_in_use(const struct model *model)
{
	const struct profile *profile = &model->profile;
	bool *in_use = xcalloc(profile->nr_images + 1, sizeof(*in_use));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		for (u32 j = 0; stack->samples && j < stack->depth; j++)
			in_use[profile->places[profile_frames(profile, stack)[j]].image] = true;
	}
	return in_use;
}

void model_warn(const struct model *model)
{
	bool *in_use = model_images_in_use(model);

	for (u32 i = 0; i < model->profile.nr_images; i++) {
		const char *problem = symbolizer_problem(&model->symbolizer, i);

		if (problem && in_use[i])
			pr_warn("%s: %s", image_short_name(&model->profile.images[i]), problem);
	}
	free(in_use);
}

bool model_has_stacks(const struct model *model)
{
	for (u32 i = 0; i < model->profile.nr_stacks; i++)
		if (model->profile.stacks[i].depth > 1)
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
