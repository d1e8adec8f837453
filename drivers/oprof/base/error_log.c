// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/ktime.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "base/error_log.h"

void oprof_error_log_init(struct oprof_error_log *log)
{
	mutex_init(&log->lock);
}

static struct oprof_refusal *entry_at(struct oprof_error_log *log, unsigned int position)
{
	return &log->entries[position % OPROF_ERROR_LOG_ENTRIES];
}

static void fill(struct oprof_refusal *entry, const char *file, const struct oprof_why *why)
{
	ktime_get_ts64(&entry->time);
	entry->user = current_euid();
	strscpy(entry->file, file, sizeof(entry->file));
	entry->why = *why;
}

void oprof_error_log_add(struct oprof_error_log *log, const char *file,
			 const struct oprof_why *why)
{
	struct oprof_refusal *entry;

	mutex_lock(&log->lock);
	entry = entry_at(log, log->next - 1);
	/* Anyone can be refused at the root, so that must not flush out the rest. */
	if (file || strcmp(entry->why.text, why->text))
		entry = entry_at(log, log->next++);
	fill(entry, file ?: "oprofilefs", why);
	mutex_unlock(&log->lock);
}

void oprof_error_log_replace(struct oprof_error_log *log, const char *file,
			     const struct oprof_why *why)
{
	struct oprof_refusal *entry = log->entries, *end = entry + OPROF_ERROR_LOG_ENTRIES;

	mutex_lock(&log->lock);
	while (entry < end && !(entry->file[0] && uid_eq(entry->user, current_euid())))
		entry++;
	fill(entry < end ? entry : entry_at(log, log->next++), file, why);
	mutex_unlock(&log->lock);
}

/* Both a file's name and a sentence can quote what a user wrote. */
static void show_escaped(struct seq_file *m, const char *text)
{
	seq_escape_str(m, text, ESCAPE_OCTAL | ESCAPE_NP, NULL);
}

void oprof_error_log_show(struct oprof_error_log *log, struct seq_file *m, kuid_t user)
{
	const struct oprof_refusal *entry;
	unsigned int i;

	mutex_lock(&log->lock);
	for (i = 0; i < OPROF_ERROR_LOG_ENTRIES; i++) {
		entry = entry_at(log, log->next + i);
		if (!entry->file[0] || (uid_valid(user) && !uid_eq(entry->user, user)))
			continue;
		seq_printf(m, "[%lld.%06ld] ", (s64)entry->time.tv_sec,
			   entry->time.tv_nsec / NSEC_PER_USEC);
		show_escaped(m, entry->file);
		seq_puts(m, ": ");
		show_escaped(m, entry->why.text);
		seq_putc(m, '\n');
	}
	mutex_unlock(&log->lock);
}
