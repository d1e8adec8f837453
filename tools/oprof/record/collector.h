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

#define USER_MODE_NOTE "time in the kernel is not shown, as that needs root or CAP_PERFMON"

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
/* Whether it has only the user mode of our own programs. */
bool collector_is_confined(const struct collector *collector);
/* Whether someone else has written 1 to it since. */
bool collector_has_resumed(struct collector *collector);

int collector_fd(const struct collector *collector);
int collector_drain(struct collector *collector);
/* Fetch all samples so far, and the totals that go with them. */
int collector_update(struct collector *collector);
/* How many samples the driver has stored. Cheap, and needs no update. */
u64 collector_progress(const struct collector *collector);

struct profile *collector_profile(struct collector *collector);
/* The profile is to get no more samples: end its last epoch. */
void collector_finish(struct collector *collector);
/* Empty the profile, and forget the output. Sampling goes on, and none is lost. */
void collector_clear(struct collector *collector);
/*
 * Tell @writer, which may be NULL and stays the caller's, of every count. If its recording
 * @has_names, those are the JIT names of all that the profile holds.
 */
void collector_set_output(struct collector *collector, struct writer *writer, bool has_names);
/* Bring the JIT names in that recording up to date. */
void collector_save_names(struct collector *collector, int dir, bool is_last);

#endif
