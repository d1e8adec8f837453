/* SPDX-License-Identifier: GPL-2.0 */
/* The file that -o names, where "-" is standard output. */
#ifndef OPROF_VIEWS_DESTINATION_H
#define OPROF_VIEWS_DESTINATION_H

#include <stdio.h>

FILE *destination_open(const char *path);
/* Fails if anything could not be written. main() sees to standard output. */
int destination_close(FILE *out, const char *path);

#endif
