/* SPDX-License-Identifier: GPL-2.0 */
/* What operf and ocount share: command lines that end in a command, and exit with 1 if wrong. */
#ifndef OPROF_LEGACY_LAUNCHER_H
#define OPROF_LEGACY_LAUNCHER_H

#include <getopt.h>

#include "util/base.h"

/* The next of @options, or -1 at the command. This sees to --help, --usage and --version. */
int launcher_option_next(int argc, char **argv, const struct option *options, const char *help);

#endif
