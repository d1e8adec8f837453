/* SPDX-License-Identifier: GPL-2.0 */
/* Why the last requests were refused, since an errno cannot say. */
#ifndef _OPROF_ERROR_LOG_H
#define _OPROF_ERROR_LOG_H

#include "catalog/why.h"

struct dentry;
struct seq_file;

/* Put a sentence in @why, and return @err. */
#define oprof_fail(why, err, ...) (oprof_why_set(why, __VA_ARGS__), (err))

void oprof_error_log_add(const struct dentry *file, const struct oprof_why *why);
void oprof_error_log_show(struct seq_file *m);

#endif /* _OPROF_ERROR_LOG_H */
