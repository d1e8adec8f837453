/* SPDX-License-Identifier: GPL-2.0 */
/* "summary": the store at a glance, for someone with only a shell. */
#ifndef _OPROF_SUMMARY_H
#define _OPROF_SUMMARY_H

#include <linux/fs.h>

extern const struct file_operations oprof_summary_fops;

#endif /* _OPROF_SUMMARY_H */
