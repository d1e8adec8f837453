/* SPDX-License-Identifier: GPL-2.0 */
/* "summary": the store at a glance, for someone with only a shell. */
#ifndef _OPROF_FS_SUMMARY_H
#define _OPROF_FS_SUMMARY_H

#include "fs/view.h"

extern const struct oprof_view_type oprof_summary_view;

#endif /* _OPROF_FS_SUMMARY_H */
