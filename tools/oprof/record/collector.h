/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Has one of the driver's sessions for a while, and gathers its samples into a
 * profile.
 *
 * Call collector_drain() whenever collector_fd() is readable, and
 * collector_update() before looking at the profile.
 */
#ifndef OPROF_RECORD_COLLECTOR_H
#define OPROF_RECORD_COLLECTOR_H

#include "control/settings.h"
#include "recording/profile.h"

struct collector;
struct writer;

/* Saves the session's settings, writes @sampling and discards what the session held. */
struct collector *collector_open(const struct sampling *sampling);
/* Stops the run and puts the settings back. */
void collector_close(struct collector *collector);

int collector_start(struct collector *collector);
/* Includes a last collector_update(). */
int collector_stop(struct collector *collector);
/* Also false once someone else has written 0 to "enable". */
bool collector_is_running(const struct collector *collector);

int collector_fd(const struct collector *collector);
int collector_drain(struct collector *collector);
/* Fetch all samples so far, and the totals that go with them. */
int collector_update(struct collector *collector);
/* How many samples the driver has stored. Cheap, and needs no update. */
u64 collector_progress(const struct collector *collector);

struct profile *collector_profile(struct collector *collector);
/* Empty the profile, and forget the output. Sampling goes on, and none is lost. */
void collector_clear(struct collector *collector);
/* Tell @writer of every count, and save JIT maps in @directory. Both stay the caller's. */
void collector_set_output(struct collector *collector, struct writer *writer,
			  const char *directory);

#endif
