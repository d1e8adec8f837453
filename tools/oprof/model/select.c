// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "events/tables.h"
#include "model/cgroup.h"
#include "model/select.h"
#include "model/table.h"
#include "symbols/outline.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "util/process.h"

#define OWN_OPTIONS_MAX	32
#define KIND_BIT(kind)	(1U << ((kind) - FILTER_FIRST))

static const struct option select_options[] = {
	{ "event",	required_argument,	NULL, 'e' },
	{ "command",	required_argument,	NULL, FILTER_COMMAND },
	{ "image",	required_argument,	NULL, FILTER_IMAGE },
	{ "function",	required_argument,	NULL, FILTER_FUNCTION },
	{ "under",	required_argument,	NULL, FILTER_UNDER },
	{ "pid",	required_argument,	NULL, FILTER_PID },
	{ "tid",	required_argument,	NULL, FILTER_TID },
	{ "cpu",	required_argument,	NULL, FILTER_CPU },
	{ "cgroup",	required_argument,	NULL, FILTER_CGROUP },
	{ "unit",	required_argument,	NULL, FILTER_UNIT },
	{ "container",	required_argument,	NULL, FILTER_CONTAINER },
	{ "kernel",	no_argument,		NULL, FILTER_KERNEL },
	{ "user",	no_argument,		NULL, FILTER_USER },
	{ "no-idle",	no_argument,		NULL, FILTER_NO_IDLE },
	{ "inline",	no_argument,		NULL, SELECT_INLINE },
};

static bool take_option(struct selection *selection, int option)
{
	struct filter filter = { .kind = option, .pattern = optarg };

	if (option == 'e') {
		*array_push(selection->event_names, selection->nr_event_names) = optarg;
		return true;
	}
	if (option == SELECT_INLINE) {
		selection->inlines = true;
		return true;
	}
	if (option < FILTER_FIRST || option >= FILTER_END)
		return false;

	if (option == FILTER_PID)
		filter.number = option_number("--pid", optarg, 0, INT32_MAX);
	else if (option == FILTER_TID)
		filter.number = option_number("--tid", optarg, 0, INT32_MAX);
	else if (option == FILTER_CPU)
		filter.number = option_number("--cpu", optarg, 0, INT32_MAX);
	*array_push(selection->filters, selection->nr_filters) = filter;
	return true;
}

int selection_option_next(int argc, char **argv, const struct option *own, const char *help,
			  struct model_options *common, struct selection *selection)
{
	struct option all[ARRAY_SIZE(select_options) + OWN_OPTIONS_MAX + 1] = {};
	int option;

	memcpy(all, select_options, sizeof(select_options));
	for (size_t i = 0; i < OWN_OPTIONS_MAX && own[i].name; i++)
		all[ARRAY_SIZE(select_options) + i] = own[i];
	do
		option = model_option_next(argc, argv, all, help, common);
	while (take_option(selection, option));
	for (u32 i = 0; i < selection->nr_event_names; i++)
		common->splits_wall |= !strcasecmp(selection->event_names[i], "TIMER") ||
				       !strcasecmp(selection->event_names[i], PROFILE_OFF_CPU);
	return option;
}

void selection_free(struct selection *selection)
{
	free(selection->filters);
	free(selection->event_names);
}

bool name_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || (strpbrk(pattern, "*?") && !fnmatch(pattern, name, 0));
}

bool image_matches(const char *pattern, const struct profile_image *image)
{
	size_t length = strlen(pattern);

	if (image->name[0] == '[' && !strncmp(image->name + 1, pattern, length) &&
	    !strcmp(image->name + 1 + length, "]"))
		return true;
	return name_matches(pattern, image->name) || name_matches(pattern, image_short_name(image));
}

/*
 * "void sort<int>(int*)" has a word before the name. So has a JIT's "long J.heavy(int)",
 * and others write "JS:*heavy /a.js:1:15".
 */
static bool holds_name(const char *text, const char *name, bool is_jit)
{
	size_t length = strlen(name);
	int depth = 0;

	for (const char *at = text; length && *at; at++) {
		if (!depth && (at == text || strchr(is_jit ? " :*~^+" : " ", at[-1])) &&
		    !strncmp(at, name, length) &&
		    (at[length] == '(' || (is_jit && strchr(" :", at[length]))))
			return true;
		depth += (*at == '<' || *at == '(') - (depth && (*at == '>' || *at == ')'));
	}
	return false;
}

/* As "std::sort", or as a terminal showed it: "std::sort<..>(..)". */
static bool outlines(const char *name, const char *shown)
{
	size_t length = strcspn(name, "<(");
	char *stems[2];
	bool same;

	if ((name[length] && !strstr(name, ELISION)) || !strpbrk(shown, "<(") ||
	    !memmem(shown, strlen(shown), name, length))
		return false;
	stems[0] = name_stem(name);
	stems[1] = name_stem(shown);
	same = !strcmp(stems[0], stems[1]);
	free(stems[0]);
	free(stems[1]);
	return same;
}

bool function_is_called(const struct function *function, const char *name)
{
	const char *shown = function->name, *raw = function->linkage_name ?: shown;

	if (!strcmp(name, shown) || !strcmp(name, raw))
		return true;
	for (const char *dot = shown; function->is_program && (dot = strchr(dot, '.'));)
		if (!strcmp(++dot, name))
			return true;
	if (holds_name(function->is_jit ? raw : shown, name, function->is_jit))
		return true;
	return outlines(name, shown) || (function->is_inlined && outlines(name, raw));
}

bool function_matches(const char *pattern, const struct function *function)
{
	return function_is_called(function, pattern) || name_matches(pattern, function->name);
}

const struct function *find_inliner(struct model *model, const char *pattern)
{
	struct source_frame sources[SOURCE_DEPTH_MAX];

	for (u32 place = 0; place < model->profile.nr_places; place++) {
		unsigned int depth = symbolizer_source(&model->symbolizer, place, sources);

		for (unsigned int i = 0; i + 1 < depth; i++) {
			struct function inlined = { .name = (char *)sources[i].function };

			if (inlined.name && function_matches(pattern, &inlined))
				return model_function(model, model->place_functions[place]);
		}
	}
	return NULL;
}

int refuse_if_inlined(struct model *model, const char *pattern)
{
	const struct function *host = model->frames.inlines ? NULL : find_inliner(model, pattern);
	char *outline;

	if (!host)
		return 0;
	outline = name_outline(host->name, 0);
	pr_err("'%s' was inlined, as into %s: add --inline to see it", pattern, outline);
	free(outline);
	return -1;
}

static int refuse_filters(const struct selection *selection, struct model *model)
{
	for (const struct filter *filter = selection->filters;
	     filter < selection->filters + selection->nr_filters; filter++)
		if ((filter->kind == FILTER_FUNCTION || filter->kind == FILTER_UNDER) &&
		    refuse_if_inlined(model, filter->pattern))
			return -1;
	return pr_err("no sample passes the filters");
}

static bool reaches(struct model *model, const struct profile_stack *stack, bool anywhere,
		    const char *pattern)
{
	const struct frame *frames;
	u32 depth = model_unfold(model, stack, anywhere ? stack->depth : 1, &frames);

	for (u32 i = 0; i < (anywhere ? depth : 1); i++)
		if (function_matches(pattern, model_function(model, frames[i].function)))
			return true;
	return false;
}

static bool is_at_or_below(const char *path, const char *top)
{
	size_t length;

	if (!strncmp(top, CGROUP_MOUNT, strlen(CGROUP_MOUNT)))
		top += strlen(CGROUP_MOUNT);
	top += strspn(top, "/");
	for (length = strlen(top); length && top[length - 1] == '/';)
		length--;
	return *path++ == '/' && !strncmp(path, top, length) && (!length || strchr("/", path[length]));
}

/* A service may go without its ".service", and a container by its whole id. */
static bool cgroup_passes(const struct profile *profile, const struct profile_context *context,
			  enum key key, const char *pattern)
{
	char *label = cgroup_label(profile, context, key);
	size_t length = strlen(pattern);
	bool found = name_matches(pattern, label);

	if (key == KEY_CGROUP)
		found |= is_at_or_below(label, pattern);
	else if (key == KEY_UNIT)
		found |= !strncmp(label, pattern, length) && !strcmp(label + length, ".service");
	else if (strspn(pattern, "0123456789abcdef") == length && length > CGROUP_SHORT_ID_DIGITS)
		found |= !strncmp(label, pattern, CGROUP_SHORT_ID_DIGITS);
	free(label);
	return found;
}

static bool passes(struct model *model, const struct profile_stack *stack,
		   const struct filter *filter)
{
	const struct profile_context *context = model_context(model, stack);
	u32 place = profile_frames(&model->profile, stack)[0];

	switch (filter->kind) {
	case FILTER_COMMAND:
		/* The kernel keeps only the start of a long name. */
		return name_matches(filter->pattern, context->comm) ||
		       !strncmp(filter->pattern, context->comm, OPROF_COMM_SIZE - 1);
	case FILTER_IMAGE:
		return image_matches(filter->pattern, model_image_at(model, place));
	case FILTER_FUNCTION:
	case FILTER_UNDER:
		return reaches(model, stack, filter->kind == FILTER_UNDER, filter->pattern);
	case FILTER_PID:
		return context_has_thread(context) && context->pid == filter->number;
	case FILTER_TID:
		return context_has_thread(context) && context->tid == filter->number;
	case FILTER_CPU:
		return context->flags & OPROF_SAMPLE_CPU && context->cpu == filter->number;
	case FILTER_CGROUP:
		return cgroup_passes(&model->profile, context, KEY_CGROUP, filter->pattern);
	case FILTER_UNIT:
		return cgroup_passes(&model->profile, context, KEY_UNIT, filter->pattern);
	case FILTER_CONTAINER:
		return cgroup_passes(&model->profile, context, KEY_CONTAINER, filter->pattern);
	case FILTER_KERNEL:
		return model_in_kernel(model, place);
	case FILTER_USER:
		return !model_in_kernel(model, place) && !model_is_late(model, place);
	default:
		return !(context->flags & OPROF_SAMPLE_IDLE);
	}
}

int selection_apply(const struct selection *selection, struct model *model)
{
	u32 given = 0, keys = 0;
	bool any = false;

	model->frames.inlines = selection->inlines;
	for (u32 i = 0; i < selection->nr_filters; i++)
		given |= KIND_BIT(selection->filters[i].kind);
	if (!given)
		return 0;

	if (given & KIND_BIT(FILTER_KERNEL) && given & KIND_BIT(FILTER_USER))
		given &= ~(KIND_BIT(FILTER_KERNEL) | KIND_BIT(FILTER_USER));
	if (given & (KIND_BIT(FILTER_PID) | KIND_BIT(FILTER_TID)))
		keys |= KEY_BIT(KEY_THREAD);
	if (given & KIND_BIT(FILTER_CPU))
		keys |= KEY_BIT(KEY_CPU);
	if (given & (KIND_BIT(FILTER_CGROUP) | KIND_BIT(FILTER_UNIT) | KIND_BIT(FILTER_CONTAINER)))
		keys |= KEY_BIT(KEY_CGROUP);
	if (keys_check(model, keys))
		return -1;

	for (u32 i = 0; i < model->profile.nr_stacks; i++) {
		struct profile_stack *stack = &model->profile.stacks[i];
		u32 unmet = given;

		for (u32 j = 0; j < selection->nr_filters; j++)
			if (passes(model, stack, &selection->filters[j]))
				unmet &= ~KIND_BIT(selection->filters[j].kind);
		if (unmet)
			stack->samples = stack->weight = 0;
		any |= !!stack->samples;
	}
	return any ? 0 : refuse_filters(selection, model);
}

int find_event(const struct profile *profile, const char *name, u32 *event)
{
	const char *ours = oprof_perf_synonym(name) ?: name;
	char list[512] = "none";
	size_t used = 0;

	for (*event = 0; *event < profile->nr_events; ++*event)
		if (!strcmp(profile->events[*event].name, name))
			return 0;
	for (*event = 0; *event < profile->nr_events; ++*event) {
		if (!strcasecmp(profile->events[*event].name, name) ||
		    !strcmp(profile->events[*event].name, ours))
			return 0;
		if (used < sizeof(list))
			used += snprintf(list + used, sizeof(list) - used, "%s%s", used ? ", " : "",
					 profile->events[*event].name);
	}
	return pr_err("the recording has no event '%s'; it has %s", name, list);
}

u32 *selection_events(const struct selection *selection, const struct model *model, u32 *count)
{
	u32 wanted = selection->nr_event_names ?: model->profile.nr_events;
	u32 *events = xcalloc(wanted + 1, sizeof(*events));

	*count = 0;
	for (u32 i = 0; i < wanted; i++) {
		u32 earlier = 0;

		events[*count] = i;
		if (selection->nr_event_names &&
		    find_event(&model->profile, selection->event_names[i], &events[*count])) {
			free(events);
			return NULL;
		}
		while (events[earlier] != events[*count])
			earlier++;
		*count += earlier == *count;
	}
	return events;
}
