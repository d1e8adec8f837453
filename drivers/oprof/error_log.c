// SPDX-License-Identifier: GPL-2.0
#include <linux/dcache.h>
#include <linux/mutex.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>
#include <linux/timekeeping.h>

#include "error_log.h"

#define ENTRIES		16

struct entry {
	struct timespec64 time;
	char file[32];
	struct oprof_why why;
};

static DEFINE_MUTEX(lock);
static struct entry entries[ENTRIES];
static unsigned int next;

void oprof_error_log_add(const struct dentry *file, const struct oprof_why *why)
{
	char buffer[sizeof(entries->file)];
	const char *path = dentry_path_raw(file, buffer, sizeof(buffer));
	struct entry *entry;

	mutex_lock(&lock);
	entry = &entries[(next - 1) % ENTRIES];
	/* Anyone can be refused at the root, so that must not flush out the rest. */
	if (!IS_ROOT(file) || strcmp(entry->why.text, why->text))
		entry = &entries[next++ % ENTRIES];

	ktime_get_ts64(&entry->time);
	strscpy(entry->file, IS_ROOT(file) || IS_ERR(path) ? "oprofilefs" : path + 1,
		sizeof(entry->file));
	entry->why = *why;
	mutex_unlock(&lock);
}

void oprof_error_log_show(struct seq_file *m)
{
	const struct entry *entry;
	unsigned int i;

	mutex_lock(&lock);
	for (i = 0; i < ENTRIES; i++) {
		entry = &entries[(next + i) % ENTRIES];
		if (!entry->file[0])
			continue;
		seq_printf(m, "[%lld.%06ld] %s: ", (s64)entry->time.tv_sec,
			   entry->time.tv_nsec / NSEC_PER_USEC, entry->file);
		/* It quotes what was written. */
		seq_escape_str(m, entry->why.text, ESCAPE_OCTAL | ESCAPE_NP, NULL);
		seq_putc(m, '\n');
	}
	mutex_unlock(&lock);
}
