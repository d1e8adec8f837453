// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/seq_file.h>

#include "fs/summary.h"
#include "fs/text.h"

#define SECTION_ROWS	20

/* A row of the view has its section where the CPU would be. */
enum section { IDLE, BUSY, COMMANDS, IMAGES, FUNCTIONS };

static const char *const titles[] = {
	[COMMANDS]	= "command",
	[IMAGES]	= "image",
	[FUNCTIONS]	= "kernel function",
};

static bool project(const struct oprof_view *view, struct oprof_row *row, unsigned int pass)
{
	struct oprof_sample_key key = { .event = row->key.field.event, .depth = 1 };
	enum section section = BUSY + pass;
	u64 leaf = row->frames[0];

	row->frames[0] = OPROF_FRAME_UNKNOWN;
	if (row->key.field.flags & OPROF_SAMPLE_IDLE) {
		if (section != BUSY)
			return false;
		section = IDLE;
	} else if (section == COMMANDS) {
		memcpy(key.comm, row->key.field.comm, sizeof(key.comm));
	} else if (section == IMAGES) {
		row->frames[0] = oprof_frame(OPROF_FRAME_IMAGE(leaf), 0);
	} else if (section == FUNCTIONS) {
		if (!oprof_frame_in_kernel(view->names, leaf) ||
		    row->key.field.flags & OPROF_SAMPLE_FOLDED)
			return false;
		row->frames[0] = oprof_frame_function(leaf);
	}
	key.cpu = section;
	row->key.field = key;
	return true;
}

static int compare(const void *left, const void *right)
{
	const struct oprof_row *a = *(void *const *)left, *b = *(void *const *)right;

	return oprof_descending(b->key.field.event, a->key.field.event) ?:
	       oprof_descending(b->key.field.cpu, a->key.field.cpu) ?:
	       oprof_descending(a->weight, b->weight);
}

static void show_share(struct seq_file *m, const struct oprof_row *row, u64 total)
{
	unsigned int share = total ? mul_u64_u64_div_u64(row->weight, 10000, total) : 0;

	seq_printf(m, "%4u.%02u%% %10llu  ", share / 100, share % 100, row->samples);
}

static void show_row(struct seq_file *m, const struct oprof_view *view,
		     const struct oprof_row *row, u64 total)
{
	enum section section = row->key.field.cpu;
	u64 frame = row->frames[0];

	show_share(m, row, total);
	if (section == COMMANDS) {
		oprof_text_name(m, row->key.field.comm);
	} else if (section == IMAGES) {
		oprof_text_image(m, view, frame);
	} else {
		oprof_text_function(m, view, frame);
		if (OPROF_FRAME_IMAGE(frame) != OPROF_ID_KERNEL) {
			seq_putc(m, ' ');
			oprof_text_image(m, view, frame);
		}
	}
	seq_putc(m, '\n');
}

static void show_event(struct seq_file *m, const struct oprof_view *view,
		       const struct oprof_event *event)
{
	seq_printf(m, "%s: %llu samples, source %s, %llu events counted", event->name,
		   event->samples, event->source ?: "none", event->tally.events);
	/* A counter counts for its whole CPU. Only the samples know what passed. */
	if (view->stats[OPROF_STAT_FILTERED])
		seq_printf(m, " before the filter, about %llu after", event->weight);
	seq_putc(m, '\n');
	if (event->note)
		seq_printf(m, "note: the timer was used because %s\n", event->note);
	if (event->encoding.tick_ns)
		seq_printf(m, "warning: without high-resolution timers it fires on the tick, every %llu us\n",
			   div_u64(oprof_timer_period(&event->request, event->encoding.tick_ns),
				   NSEC_PER_USEC));
	if (event->tally.throttled)
		seq_printf(m, "warning: throttled %llu times: sample less often%s\n",
			   event->tally.throttled, event->encoding.kind == OPROF_SOURCE_TIMER ?
			   "" : ", or raise kernel.perf_event_max_sample_rate");
	if (!cpumask_empty(&event->not_counting))
		seq_printf(m, "warning: not counted on CPU %*pbl\n",
			   cpumask_pr_args(&event->not_counting));
	if (!cpumask_empty(&event->silent))
		seq_printf(m, "warning: counted but never interrupted on CPU %*pbl: use TIMER\n",
			   cpumask_pr_args(&event->silent));
}

/* The totals include what a reader has taken, but the rows cannot. */
static void show_remainder(struct seq_file *m, const struct oprof_view *view,
			   const struct oprof_event *event, unsigned int at)
{
	u64 left = 0;

	for (; at < view->nr_rows && view->rows[at]->key.field.event == event->id &&
	     view->rows[at]->key.field.cpu <= BUSY; at++)
		left += view->rows[at]->samples;
	if (left < event->samples)
		seq_printf(m, "warning: %llu samples went to a reader of \"buffer\": what follows is only of the other %llu\n",
			   event->samples - left, left);
}

/* Show the rows of @event, which start at @at. Return where they end. */
static unsigned int show_sections(struct seq_file *m, const struct oprof_view *view,
				  const struct oprof_event *event, unsigned int at)
{
	enum section section = BUSY;
	const struct oprof_row *row;
	unsigned int shown = 0;
	u64 busy = 0;

	for (; at < view->nr_rows && view->rows[at]->key.field.event == event->id; at++) {
		row = view->rows[at];
		if (row->key.field.cpu == IDLE) {
			seq_printf(m, "idle: %llu samples, left out of the shares\n", row->samples);
			continue;
		}
		if (row->key.field.cpu == BUSY) {
			busy = row->weight;
			continue;
		}

		if (row->key.field.cpu != section) {
			section = row->key.field.cpu;
			shown = 0;
			seq_printf(m, "\n%8s %10s  %s\n", "share", "samples", titles[section]);
		}
		if (shown < SECTION_ROWS)
			show_row(m, view, row, busy);
		else if (shown == SECTION_ROWS)
			seq_printf(m, "%19s  (more in \"profile\")\n", "");
		shown++;
	}
	return at;
}

static void show_losses(struct seq_file *m, const u64 *stats)
{
	static const char *const fates[OPROF_NR_PUBLIC_STATS] = {
		[OPROF_STAT_LOST_OVERFLOW] = "lost: raise cpu_buffer_size",
		[OPROF_STAT_LOST_STORE_FULL] = "lost: raise buffer_size",
		[OPROF_STAT_LOST_NO_REGS] = "lost: the timer interrupted nothing",
		[OPROF_STAT_LOST_RATE_LIMIT] = "lost to max_member_rate: sample less often",
		[OPROF_STAT_FOLDED] = "folded by image, as the store is full: raise buffer_size",
		[OPROF_STAT_UNRESOLVED_SYMBOLS_FULL] =
			"lack a kernel function's name, as the symbol table is full: read buffer, or reset between runs",
		[OPROF_STAT_UNRESOLVED_IMAGES_FULL] =
			"are [unknown], as the image table is full: set a filter, read buffer, or reset between runs",
	};
	unsigned int stat;

	for (stat = 0; stat < ARRAY_SIZE(fates); stat++)
		if (stats[stat] && fates[stat])
			seq_printf(m, "warning: %llu samples %s\n", stats[stat], fates[stat]);
}

static void summary_show(struct seq_file *m, const struct oprof_view *view)
{
	const struct oprof_event *event;
	unsigned int id, at = 0, shown = 0;

	if (!view->nr_events)
		seq_puts(m, "no samples: write 1 to enable\n");
	show_losses(m, view->stats);

	for (id = 0; (event = oprof_next_event(view->events, &id));) {
		if (shown++)
			seq_putc(m, '\n');
		show_event(m, view, event);
		show_remainder(m, view, event, at);
		at = show_sections(m, view, event, at);
	}
}

const struct oprof_view_type oprof_summary_view = {
	.passes = FUNCTIONS - BUSY + 1,
	.project = project,
	.compare = compare,
	.show_head = summary_show,
};
