/* SPDX-License-Identifier: GPL-2.0 */
/* The sentences that say how a profile was taken, how far to trust it, and what would mend it. */
#ifndef OPROF_VIEWS_HEADER_H
#define OPROF_VIEWS_HEADER_H

#include "model/model.h"
#include "views/terminal.h"

/* A smaller share gets no note. */
#define NOTABLE_PERCENT 1

struct note {
	char *text;	/* escaped */
	bool is_warning;
};

/* A zeroed list is empty. */
struct notes {
	struct note *notes;
	u32 count;
};

__printf(3, 4) void notes_add(struct notes *notes, bool is_warning, const char *format, ...);
void notes_free(struct notes *notes);

/* What was recorded, where and for how long. */
void note_system(struct notes *notes, const struct profile *profile);
/* How much of the run the profiled tasks spent on a CPU. */
void note_cpu_time(struct notes *notes, const struct model *model);
void note_event(struct notes *notes, const struct profile *profile, u32 event);
/* Samples that were lost, late, or kept with less detail. */
void note_losses(struct notes *notes, struct model *model);

/* As "#" lines, wrapped to the terminal. */
void notes_print(const struct notes *notes, const struct terminal *terminal, FILE *out);
/* As a JSON array: the warnings, or the others. */
void notes_print_json(const struct notes *notes, bool warnings, FILE *out);

/* In nanoseconds; 0 if it is not known. */
u64 profile_duration(const struct profile *profile);
/* Whether the event's weights are nanoseconds. */
bool event_counts_time(const struct profile_event *event);
bool event_is_timer(const struct profile_event *event);

#endif
