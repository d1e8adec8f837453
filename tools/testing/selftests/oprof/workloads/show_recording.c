// SPDX-License-Identifier: GPL-2.0
/*
 * show_recording INPUT...: all that the inputs hold, one tab-separated fact a line.
 *
 *	system	KEY	VALUE
 *	event	NAME.KEY	VALUE
 *	stat	NAME	VALUE
 *	image	NAME	KIND	SIZE	BUILD-ID
 *	stack	SAMPLES	WEIGHT	EVENT	COMMAND	FLAGS	PID	TID	CPU	OUTERMOST;...;INNERMOST
 *
 * A stack that has a cgroup has that in place of its CPU.
 */
#include <stdio.h>

#include "recording/fields.h"
#include "recording/profile.h"
#include "util/escape.h"

static void show_name(const char *name, const char *after)
{
	fputs_escaped(name, "\\;", stdout);
	fputs(after, stdout);
}

static void show_fields(const char *event, const struct field *field, const void *object)
{
	for (; field->name; field++) {
		if (field->type == FIELD_TEXT && !*field_text(field, object))
			continue;
		fputs(event ? "event\t" : "system\t", stdout);
		if (event)
			show_name(event, ".");
		show_name(field->name, "\t");
		if (field->type == FIELD_TEXT)
			show_name(*field_text(field, object), "\n");
		else
			printf("%llu\n", *field_number(field, object));
	}
}

static void show_place(const struct profile *profile, const struct profile_place *place)
{
	show_name(profile->images[place->image].name, "");
	if (place->symbol != PROFILE_NO_SYMBOL) {
		putchar(':');
		show_name(profile->symbols[place->symbol].name, "");
	}
	if (place->offset != PROFILE_NO_OFFSET)
		printf("+0x%llx", place->offset);
}

static void show_stack(const struct profile *profile, const struct profile_stack *stack)
{
	const struct profile_context *context = &profile->contexts[stack->context];

	printf("stack\t%llu\t%llu\t", stack->samples, stack->weight);
	show_name(profile->events[context->event].name, "\t");
	show_name(context->comm, "\t");
	printf("%u\t%u\t%u\t", context->flags, context->pid, context->tid);
	if (context->cgroup)
		show_name(context_cgroup(profile, context), "\t");
	else
		printf("%u\t", context->cpu);
	for (u32 i = stack->depth; i--;) {
		show_place(profile, &profile->places[profile_frames(profile, stack)[i]]);
		putchar(i ? ';' : '\n');
	}
}

int main(int argc, char **argv)
{
	struct profile profile = {};

	for (int i = 1; i < argc; i++)
		if (profile_load(&profile, argv[i]))
			return 1;

	show_fields(NULL, system_fields, &profile.system);
	if (profile.timeline.nr_epochs)
		printf("timeline\tepochs\t%u\n", profile.timeline.nr_epochs);
	for (u32 i = 0; i < profile.nr_events; i++)
		show_fields(profile.events[i].name, event_fields, &profile.events[i]);
	for (u32 i = 0; i < profile.nr_stats; i++) {
		fputs("stat\t", stdout);
		show_name(profile.stats[i].name, "\t");
		printf("%llu\n", profile.stats[i].value);
	}
	for (u32 i = 0; i < profile.nr_images; i++) {
		const struct profile_image *image = &profile.images[i];
		char hex[2 * OPROF_BUILD_ID_MAX + 1];

		fputs("image\t", stdout);
		show_name(image->name, "\t");
		printf("%d\t%llu\t%s\n", image->kind, image->file_size,
		       format_hex(hex, image->build_id, image->build_id_size));
	}
	for (u32 i = 0; i < profile.nr_stacks; i++)
		show_stack(&profile, &profile.stacks[i]);
	profile_free(&profile);
	return 0;
}
