// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/escape.h"
#include "views/header.h"

#define LOST_PREFIX "sample_lost_"

void print_event_header(const struct profile_event *event, FILE *out)
{
	fputs("# Event ", out);
	fputs_escaped(event->name, "", out);
	fprintf(out, ": %llu samples", event->samples);
	if (event->source) {
		fputs(", source ", out);
		fputs_escaped(event->source, "", out);
	}
	fputc('\n', out);

	if (!event->source || strcmp(event->source, "timer") != 0)
		return;
	fputs("# The timer was used, not a hardware counter: ", out);
	fputs_escaped(event->note ?: "it was asked for", "", out);
	fputc('\n', out);
}

void print_losses(const struct profile *profile, FILE *out)
{
	for (u32 i = 0; i < profile->nr_stats; i++) {
		const struct profile_stat *stat = &profile->stats[i];

		if (!stat->value || strncmp(stat->name, LOST_PREFIX, strlen(LOST_PREFIX)) != 0)
			continue;
		fprintf(out, "# Lost %llu samples: ", stat->value);
		fputs_escaped(stat->name + strlen(LOST_PREFIX), "", out);
		fputc('\n', out);
	}
}

void print_symbol_advice(const struct model *model, FILE *out)
{
	for (u32 i = 0; i < model->profile.nr_images; i++) {
		char *advice = symbolizer_advice(&model->symbolizer, i);

		if (!advice)
			continue;
		fputs("# ", out);
		fputs_escaped(image_short_name(&model->profile.images[i]), "", out);
		fputs(": ", out);
		fputs_escaped(advice, "", out);
		fputc('\n', out);
		free(advice);
	}
}
