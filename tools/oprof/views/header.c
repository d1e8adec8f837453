// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "model/intervals.h"
#include "model/mend.h"
#include "model/table.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "views/advice.h"
#include "views/header.h"

#define LOST_PREFIX	"sample_lost_"
#define WRAP_WIDTH_MIN	20
/* Below this share of the run on a CPU, in percent, the waits are the story. */
#define MOSTLY_WAITING	50

void notes_add(struct notes *notes, bool is_warning, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		die("out of memory");
	va_end(args);
	*array_push(notes->notes, notes->count) = (struct note){ escape(text, ""), is_warning };
	free(text);
}

void notes_free(struct notes *notes)
{
	for (u32 i = 0; i < notes->count; i++)
		free(notes->notes[i].text);
	free(notes->notes);
	*notes = (struct notes){};
}

u64 profile_duration(const struct profile *profile)
{
	const struct profile_system *system = &profile->system;

	if (system->duration || !system->nr_cpus || !profile->nr_events)
		return system->duration;
	return profile->events[0].time_enabled / system->nr_cpus;
}

bool event_counts_time(const struct profile_event *event)
{
	return event_is_timer(event) || !strcmp(event->name, PROFILE_OFF_CPU);
}

bool event_is_timer(const struct profile_event *event)
{
	return event->source && !strcmp(event->source, "timer");
}

static void note_date(struct notes *notes, u64 start_time)
{
	time_t seconds = (time_t)(start_time / NSEC_PER_SEC);
	struct tm local;
	char text[64];

	if (start_time && localtime_r(&seconds, &local) &&
	    strftime(text, sizeof(text), "%F %T %z", &local))
		notes_add(notes, false, "Date: %s", text);
}

void note_system(struct notes *notes, const struct profile *profile)
{
	const struct profile_system *system = &profile->system;
	u64 duration = profile_duration(profile);

	if (system->command)
		notes_add(notes, false, "Command: %s", system->command);
	note_date(notes, system->start_time);
	if (duration)
		notes_add(notes, false, "Duration: %.2f s%s%s", (double)duration / NSEC_PER_SEC,
			  system->scope ? ", of " : "", system->scope ?: "");
	if (system->stops)
		notes_add(notes, true, "Another process stopped sampling %llu time%s: what ran meanwhile is missing",
			  system->stops, system->stops > 1 ? "s" : "");
	if (system->release)
		notes_add(notes, false, "System: Linux %s%s%s%s%s", system->release,
			  system->machine ? ", " : "", system->machine ?: "",
			  system->cpu_type ? ", " : "", system->cpu_type ?: "");
}

void note_cpu_time(struct notes *notes, const struct model *model)
{
	const struct profile *profile = &model->profile;
	u64 duration = model->time.duration ?: profile_duration(profile);
	const struct cpu_time *busy = &model->cpu_time;
	double share = percent(busy->ns, duration);
	bool has_waits = false;

	/* With idle CPUs among the samples, the line on those says it. */
	if (!busy->is_known || !duration || !profile->system.scope ||
	    model_has_flag(model, OPROF_SAMPLE_IDLE))
		return;
	for (u32 i = 0; i < profile->nr_images; i++)
		has_waits |= image_is_wait(&profile->images[i]);
	notes_add(notes, false, "On a CPU%s: %s%.2f s in %.2f s (%.0f%% of one)%s",
		  busy->mode, busy->is_estimate ? "about " : "", (double)busy->ns / NSEC_PER_SEC,
		  (double)duration / NSEC_PER_SEC, share,
		  share < MOSTLY_WAITING && !has_waits && !*busy->mode ?
		  "; 'oprof record --wall' shows the waiting too" : "");
}

static bool lists_cpus(const char *list)
{
	return list && strcmp(list, "none") != 0;
}

static void note_event_faults(struct notes *notes, const struct profile *profile,
			      const struct profile_event *event)
{
	if (event->throttled)
		notes_add(notes, true, "Throttled %llu times, with no samples meanwhile: %s%s",
			  event->throttled,
			  mend_text(profile, event->count ? MEND_RAISE_COUNT : MEND_LOWER_FREQUENCY),
			  event_is_timer(event) ? "" : ", or raise kernel.perf_event_max_sample_rate");
	if (lists_cpus(event->not_counting))
		notes_add(notes, true, "Not counting on CPUs %s: ask for fewer events, or free a counter with kernel.nmi_watchdog=0",
			  event->not_counting);
	if (lists_cpus(event->silent))
		notes_add(notes, true, "Counted but never interrupted on CPUs %s: %s",
			  event->silent, mend_text(profile, MEND_USE_TIMER));
}

static char *describe_amount(const struct profile_event *event, u64 amount)
{
	if (event_counts_time(event))
		return xasprintf("%.2f s", (double)amount / NSEC_PER_SEC);
	return xasprintf("%llu events", amount);
}

/* A counter counts for its whole CPU. Only the samples know what passed the filter. */
static char *describe_count(const struct profile *profile, const struct profile_event *event)
{
	char *all = describe_amount(event, event->events);
	char *kept = describe_amount(event, event->weight), *text;

	if (!event->events)
		text = xstrdup("");
	else if (profile_stat(profile, "sample_filtered"))
		text = xasprintf(", %s counted before the filter, about %s after", all, kept);
	else
		text = xasprintf(", %s counted", all);
	free(kept);
	free(all);
	return text;
}

void note_event(struct notes *notes, const struct profile *profile, u32 position)
{
	const struct profile_event *event = &profile->events[position];
	char *counted = describe_count(profile, event), rate[64] = "", asked[64] = "";
	u64 duration = profile_duration(profile);

	if (duration)
		snprintf(rate, sizeof(rate), ", %.0f samples/s",
			 (double)event->samples * NSEC_PER_SEC / (double)duration);
	if (event->count)
		snprintf(asked, sizeof(asked), " (asked: one in %llu%s)", event->count,
			 event_is_timer(event) ? " ns" : "");
	else if (event->frequency && strcmp(event->name, PROFILE_OFF_CPU) != 0)
		snprintf(asked, sizeof(asked), " (asked: %llu/s on each CPU)", event->frequency);
	notes_add(notes, false, "Event %s: %llu samples%s%s%s%s%s", event->name, event->samples,
		  event->source ? ", source " : "", event->source ?: "", counted, rate, asked);
	free(counted);

	if (!strcmp(event->name, EVENT_WALL))
		notes_add(notes, false, "That is %.2f s of threads' time: on a CPU by the timer, blocked, or runnable and kept waiting",
			  (double)event->weight / NSEC_PER_SEC);
	else if (event_is_timer(event))
		notes_add(notes, false, "The timer was used, not a hardware counter: %s",
			  event->note ?: "it was asked for");
	else if (event->source && !strcmp(event->source, "irq"))
		notes_add(notes, false, "Without NMIs, code that masks interrupts is charged to where it unmasks them%s",
			  profile->system.machine && !strcmp(profile->system.machine, "aarch64") ?
			  ": boot with irqchip.gicv3_pseudo_nmi=1" : "");
	note_event_faults(notes, profile, event);
}

static const struct fault {
	const char *stat, *fate, *cause;
	enum mend mend;
} faults[] = {
	{ "sample_lost_overflow", "Lost", "a CPU's table was full", MEND_CPU_BUFFER },
	{ "sample_lost_store_full", "Lost", "the driver's store was full", MEND_BUFFER },
	{ "sample_lost_no_regs", "Lost", "the timer interrupted nothing; use a hardware event", MEND_NONE },
	{ "sample_lost_rate_limit", "Lost", "an ordinary user's rate is limited", MEND_LOWER_FREQUENCY },
	{ "sample_lost_reset", "Lost", "another process reset the session", MEND_NONE },
	{ "folded", "Kept only the image of", "the driver's store was full", MEND_BUFFER },
	{ "unresolved_busy", "Found no image for", "mappings were being changed", MEND_NONE },
	{ "unresolved_no_mapping", "Found no image for", "no code was mapped there", MEND_NONE },
	{ "unresolved_task_gone", "Found no image for", "the task had left its CPU or program", MEND_NONE },
	{ "unresolved_images_full", "Found no image for", "too many images", MEND_NARROW },
	{ "unresolved_symbols_full", "Lacked a name in", "too many kernel functions", MEND_NARROW },
	{ "python_unnamed", "Lacked a Python name in", "its code was changing, or there were too many", MEND_NONE },
};

static void note_stat(struct notes *notes, const struct profile *profile,
		      const struct profile_stat *stat, u64 taken)
{
	struct fault fault = {};

	if (!strncmp(stat->name, LOST_PREFIX, strlen(LOST_PREFIX)))
		fault = (struct fault){ stat->name, "Lost", stat->name + strlen(LOST_PREFIX), MEND_NONE };
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (!strcmp(stat->name, faults[i].stat))
			fault = faults[i];
	if (fault.stat && stat->value)
		notes_add(notes, true, "%s %llu samples (%.2f%%): %s%s%s", fault.fate, stat->value,
			  percent(stat->value, max(taken, stat->value)), fault.cause,
			  fault.mend ? "; " : "", mend_text(profile, fault.mend));
}

static void note_late(struct notes *notes, const struct model *model)
{
	const struct profile *profile = &model->profile;
	struct { u64 late, all; } *weights = xcalloc(profile->nr_events + 1, sizeof(*weights));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		u32 event = model_context(model, stack)->event;

		weights[event].all += stack->weight;
		if (model_is_late(model, profile_frames(profile, stack)[0]))
			weights[event].late += stack->weight;
	}
	for (u32 i = 0; i < profile->nr_events; i++)
		if (percent(weights[i].late, weights[i].all) >= NOTABLE_PERCENT)
			notes_add(notes, true, PROFILE_LATE " is %.2f%% of %s: time in which the CPU was taken away, or interrupts were off",
				  percent(weights[i].late, weights[i].all), profile->events[i].name);
	free(weights);
}

static void note_narrowing(struct notes *notes, const struct model *model)
{
	const struct idle_pools *idle = &model->idle_pools;
	const struct time_kept *time = &model->time;
	char dates[2][DATE_SIZE];

	if (time->to && model->profile.is_series)
		notes_add(notes, false, "Shares are of %s%s to %s", time->is_inverted ? "all but " : "",
			  format_date(dates[0], time->from), format_date(dates[1], time->to));
	else if (time->to)
		notes_add(notes, false, "Shares are of %s%.2f-%.2f s into the run",
			  time->is_inverted ? "all but " : "", seconds_into_run(time, time->from),
			  seconds_into_run(time, time->to));
	if (idle->pools)
		notes_add(notes, false, "%u threads that mostly wait in %u pool%s count as one for each, which leaves out %.2f s; see --whole-pools",
			  idle->threads, idle->pools, idle->pools > 1 ? "s" : "",
			  (double)idle->weight / NSEC_PER_SEC);
}

void note_losses(struct notes *notes, struct model *model)
{
	const struct profile *profile = &model->profile;
	u64 received = profile_stat(profile, "sample_received");
	u64 taken = received - min(received, profile_stat(profile, "sample_filtered"));
	bool lost = false;

	for (u32 i = 0; i < profile->nr_stats; i++) {
		const struct profile_stat *stat = &profile->stats[i];

		note_stat(notes, profile, stat, taken);
		lost |= stat->value && !strncmp(stat->name, LOST_PREFIX, strlen(LOST_PREFIX));
	}
	if (received && !lost && !profile->incomplete)
		notes_add(notes, false, "No samples were lost");
	note_narrowing(notes, model);
	note_late(notes, model);
	note_cut_stacks(notes, model);
	note_runtimes(notes, model);
	if (profile->incomplete)
		notes_add(notes, true, "Incomplete: only part of the input could be read, or it does not add up");
	if (profile->samples_estimated)
		notes_add(notes, false, "Sample counts are estimated from weights; shares are exact");
}

static void print_note(const struct note *note, const struct terminal *terminal, FILE *out)
{
	const char *text = note->text, *margin = "# ";

	while (*text) {
		size_t room = terminal->width < WRAP_WIDTH_MIN ? SIZE_MAX :
			      terminal->width - strlen(margin);
		size_t length = text_fit(text, &room);
		const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;

		if (space)
			length = space - text;
		fputs(margin, out);
		terminal_write(terminal, note->is_warning ? YELLOW : PLAIN, text, length, out);
		fputc('\n', out);
		text += length + !!space;
		margin = "#   ";
	}
}

void notes_print(const struct notes *notes, const struct terminal *terminal, FILE *out)
{
	for (u32 i = 0; i < notes->count; i++)
		print_note(&notes->notes[i], terminal, out);
}

void notes_print_json(const struct notes *notes, bool warnings, FILE *out)
{
	const char *separator = "";

	fputc('[', out);
	for (u32 i = 0; i < notes->count; i++) {
		if (notes->notes[i].is_warning != warnings)
			continue;
		fputs(separator, out);
		fputs_json(notes->notes[i].text, out);
		separator = ", ";
	}
	fputc(']', out);
}
