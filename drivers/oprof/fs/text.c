// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>
#include <linux/utsname.h>

#include "fs/text.h"
#include "source/cpu_events.h"

#define TEXT_VERSION	1

static bool needs_escape(unsigned char c)
{
	return c < ' ' || c == 0x7f || c == '\\' || c == ';' || c == '#';
}

/* seq_escape() searches its list for each character, which would be most of our time. */
void oprof_text_name(struct seq_file *m, const char *name)
{
	const char *end;

	for (;; name = end + 1) {
		for (end = name; !needs_escape(*end); end++)
			;
		seq_write(m, name, end - name);
		if (!*end)
			return;
		seq_printf(m, "\\%03o", *end);
	}
}

void oprof_text_image(struct seq_file *m, const struct oprof_view *view, u64 frame)
{
	const struct oprof_label *label = oprof_frame_label(view->names, frame);

	oprof_text_name(m, label->name);
	if (label->twin > 1)
		seq_printf(m, "#%u", label->twin);
}

void oprof_text_function(struct seq_file *m, const struct oprof_view *view, u64 frame)
{
	oprof_text_name(m, oprof_symbol_name(&view->names->symbols, frame) ?: "[unknown]");
}

static void show_image(struct seq_file *m, const struct oprof_view *view, u64 frame)
{
	static const char *const kinds[] = {
		[OPROF_IMAGE_UNKNOWN]	= "unknown",
		[OPROF_IMAGE_KERNEL]	= "kernel",
		[OPROF_IMAGE_MODULE]	= "module",
		[OPROF_IMAGE_FILE]	= "file",
		[OPROF_IMAGE_VDSO]	= "vdso",
		[OPROF_IMAGE_ANON]	= "anon",
		[OPROF_IMAGE_PYTHON]	= "python",
	};
	const struct oprof_image *image = oprof_frame_image(view->names, frame);
	const struct oprof_label *label = oprof_frame_label(view->names, frame);

	seq_puts(m, "# image\tname=");
	oprof_text_image(m, view, frame);
	seq_printf(m, "\tkind=%s", kinds[image->kind]);
	if (image->kind == OPROF_IMAGE_FILE)
		seq_printf(m, "\tsize=%llu\tmtime=%lld.%09u", image->identity.size,
			   image->identity.mtime_sec, image->identity.mtime_nsec);
	if (label->build_id_size)
		seq_printf(m, "\tbuild_id=%*phN", label->build_id_size, label->build_id);
	seq_putc(m, '\n');
}

/* No line may end in a blank and a number, or flame graph tools take it for a stack. */
static void show_header(struct seq_file *m, const struct oprof_view *view)
{
	const struct oprof_event *event;
	unsigned int id;

	seq_printf(m, "# oprof %s version=%d\n", view->type->format, TEXT_VERSION);
	seq_printf(m, "# system\trelease=%s\tmachine=%s\tcpu_type=%s\tbacktrace_depth=%u\n",
		   init_utsname()->release, init_utsname()->machine, oprof_cpu_type(),
		   view->backtrace_depth);

	for (id = 0; (event = oprof_next_event(view->events, &id));) {
		seq_printf(m, "# event\tname=%s", event->name);
		oprof_event_show(m, event, "\t", "=", "");
		seq_putc(m, '\n');
	}

	seq_puts(m, "# stats");
	for (id = 0; id < OPROF_NR_PUBLIC_STATS; id++)
		seq_printf(m, "\t%s=%llu", oprof_stat_names[id], view->stats[id]);
	seq_putc(m, '\n');

	for_each_set_bit(id, view->images, OPROF_IMAGES_MAX)
		show_image(m, view, oprof_frame(id, 0));
}

static void show_end(struct seq_file *m, const struct oprof_view *view)
{
	seq_printf(m, "# end\trows=%u\n", view->nr_rows);
}

static bool has_place(const struct oprof_view *view, u64 frame)
{
	return oprof_frame_image(view->names, frame)->kind != OPROF_IMAGE_UNKNOWN;
}

static void show_place(struct seq_file *m, const struct oprof_view *view,
		       const struct oprof_sample_key *key, u64 frame)
{
	if (key->flags & OPROF_SAMPLE_FOLDED) {
		seq_puts(m, "[folded]");
	} else if (!has_place(view, frame)) {
		seq_puts(m, "[unknown]");
	} else if (oprof_frame_in_kernel(view->names, frame)) {
		oprof_text_function(m, view, frame);
		if (OPROF_FRAME_SYMBOL(frame))
			seq_printf(m, "+0x%x", OPROF_FRAME_SYMBOL_OFFSET(frame));
	} else {
		seq_printf(m, "0x%llx", OPROF_FRAME_OFFSET(frame));
	}
}

static void profile_row(struct seq_file *m, const struct oprof_view *view,
			const struct oprof_row *row)
{
	const struct oprof_sample_key *key = &row->key.field;

	seq_put_decimal_ull(m, "", row->samples);
	seq_putc(m, '\t');
	seq_puts(m, view->events[key->event]->name);
	seq_putc(m, '\t');
	oprof_text_name(m, key->comm);
	seq_putc(m, '\t');
	oprof_text_image(m, view, row->frames[0]);
	seq_putc(m, '\t');
	show_place(m, view, key, row->frames[0]);
	seq_put_decimal_ull(m, "\t", row->weight);

	if (key->flags & OPROF_SAMPLE_THREAD)
		seq_printf(m, "\t%u\t%u", key->pid, key->tid);
	else if (key->flags & OPROF_SAMPLE_CPU)
		seq_puts(m, "\t-\t-");
	if (key->flags & OPROF_SAMPLE_CPU)
		seq_printf(m, "\t%u", key->cpu);
	else if (key->flags & OPROF_SAMPLE_THREAD)
		seq_puts(m, "\t-");
	seq_putc(m, '\n');
}

static void stack_frame(struct seq_file *m, const struct oprof_view *view,
			const struct oprof_sample_key *key, u64 frame)
{
	if (oprof_frame_in_python(view->names, frame)) {
		oprof_text_name(m, oprof_symbol_name(&view->names->symbols, frame) ?: "[python]");
		seq_puts(m, "_[p]");
	} else if (key->flags & OPROF_SAMPLE_FOLDED ||
		   (has_place(view, frame) && !oprof_frame_in_kernel(view->names, frame))) {
		oprof_text_image(m, view, frame);
		seq_putc(m, '+');
		show_place(m, view, key, frame);
	} else if (!has_place(view, frame)) {
		oprof_text_image(m, view, frame);
		/* Version 1 has only this way to give an image without a place. */
		if (OPROF_FRAME_IMAGE(frame) == OPROF_ID_LATE)
			seq_puts(m, "+[folded]");
	} else {
		oprof_text_function(m, view, frame);
		if (OPROF_FRAME_IMAGE(frame) != OPROF_ID_KERNEL)
			oprof_text_image(m, view, frame);
		seq_puts(m, "_[k]");
	}
}

static void stacks_row(struct seq_file *m, const struct oprof_view *view,
		       const struct oprof_row *row)
{
	const struct oprof_sample_key *key = &row->key.field;
	unsigned int i = oprof_row_depth(row);

	if (view->nr_events > 1)
		seq_printf(m, "%s;", view->events[key->event]->name);
	oprof_text_name(m, key->comm);
	if (key->flags & OPROF_SAMPLE_THREAD)
		seq_printf(m, ";[tid:%u/%u]", key->pid, key->tid);
	if (key->flags & OPROF_SAMPLE_CPU)
		seq_printf(m, ";[cpu:%u]", key->cpu);
	if (key->flags & OPROF_SAMPLE_TRUNCATED)
		seq_puts(m, ";[truncated]");

	while (i--) {
		seq_putc(m, ';');
		stack_frame(m, view, key, row->frames[i]);
	}
	seq_printf(m, " %llu\n", row->weight);
}

static bool keep_leaf(const struct oprof_view *view, struct oprof_row *row, unsigned int pass)
{
	oprof_key_set_depth(&row->key.field, 1);
	row->key.field.flags &= ~(OPROF_SAMPLE_TRUNCATED | OPROF_SAMPLE_IDLE);
	return true;
}

static bool drop_symbol_offsets(const struct oprof_view *view, struct oprof_row *row,
				unsigned int pass)
{
	unsigned int i;

	row->key.field.flags &= ~OPROF_SAMPLE_IDLE;
	for (i = 0; i < oprof_row_depth(row); i++)
		if (oprof_frame_has_symbol(view->names, row->frames[i]))
			row->frames[i] = oprof_frame_function(row->frames[i]);
	return true;
}

static int by_weight(const void *left, const void *right)
{
	const struct oprof_row *a = *(void *const *)left, *b = *(void *const *)right;

	return oprof_descending(a->weight, b->weight) ?:
	       oprof_descending(b->frames[0], a->frames[0]);
}

static int by_samples(const void *left, const void *right)
{
	const struct oprof_row *a = *(void *const *)left, *b = *(void *const *)right;

	return oprof_descending(a->samples, b->samples) ?: by_weight(left, right);
}

const struct oprof_view_type oprof_profile_view = {
	.format = "profile",
	.passes = 1,
	.project = keep_leaf,
	.compare = by_samples,
	.show_head = show_header,
	.show_row = profile_row,
	.show_end = show_end,
};

const struct oprof_view_type oprof_stacks_view = {
	.format = "stacks",
	.passes = 1,
	.project = drop_symbol_offsets,
	.compare = by_weight,
	.show_head = show_header,
	.show_row = stacks_row,
	.show_end = show_end,
};
