/* SPDX-License-Identifier: GPL-2.0 */
/* "profile" and "stacks". Documentation/oprof/oprofilefs.rst gives their formats. */
#ifndef _OPROF_FS_TEXT_H
#define _OPROF_FS_TEXT_H

#include "fs/view.h"

extern const struct oprof_view_type oprof_profile_view;
extern const struct oprof_view_type oprof_stacks_view;

/* Print a name that users control, so that it breaks no line, column or stack. */
void oprof_text_name(struct seq_file *m, const char *name);
void oprof_text_image(struct seq_file *m, const struct oprof_view *view, u64 frame);
void oprof_text_function(struct seq_file *m, const struct oprof_view *view, u64 frame);

#endif /* _OPROF_FS_TEXT_H */
