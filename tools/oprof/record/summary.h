/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_RECORD_SUMMARY_H
#define OPROF_RECORD_SUMMARY_H

#include "recording/profile.h"

/* The recorder's last words, on stderr. If @quiet, only the warnings. */
void print_summary(const struct profile *profile, const char *path, bool quiet);

#endif
