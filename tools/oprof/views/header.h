/* SPDX-License-Identifier: GPL-2.0 */
/* The "#" lines that say how a profile was taken, and how far to trust it. */
#ifndef OPROF_VIEWS_HEADER_H
#define OPROF_VIEWS_HEADER_H

#include <stdio.h>

#include "model/model.h"

void print_event_header(const struct profile_event *event, FILE *out);
void print_losses(const struct profile *profile, FILE *out);
/* For each image with nameless code, where the names would come from. */
void print_symbol_advice(const struct model *model, FILE *out);

#endif
