/* SPDX-License-Identifier: GPL-2.0 */
/* Why the last requests were refused, since an errno cannot say. */
#ifndef _OPROF_BASE_ERROR_LOG_H
#define _OPROF_BASE_ERROR_LOG_H

#include <linux/mutex.h>
#include <linux/time64.h>
#include <linux/uidgid.h>

#include "catalog/why.h"

#define OPROF_ERROR_LOG_ENTRIES	16

struct seq_file;

struct oprof_refusal {
	struct timespec64 time;
	kuid_t user;
	char file[64];
	struct oprof_why why;
};

struct oprof_error_log {
	struct mutex lock;	/* guards the rest, and nests inside all others */
	unsigned int next;
	struct oprof_refusal entries[OPROF_ERROR_LOG_ENTRIES];
};

/* Put a sentence in @why, and return @err. */
#define oprof_fail(why, err, ...) (oprof_why_set(why, __VA_ARGS__), (err))

/* @log is zeroed. */
void oprof_error_log_init(struct oprof_error_log *log);
/* @file is NULL for the filesystem as a whole. */
void oprof_error_log_add(struct oprof_error_log *log, const char *file,
			 const struct oprof_why *why);
/* The same for a log in which each user has only their last. */
void oprof_error_log_replace(struct oprof_error_log *log, const char *file,
			     const struct oprof_why *why);
/* With a valid @user, only what that user was refused. */
void oprof_error_log_show(struct oprof_error_log *log, struct seq_file *m, kuid_t user);

#endif /* _OPROF_BASE_ERROR_LOG_H */
