/* SPDX-License-Identifier: GPL-2.0 */
/* The event tables of this machine's CPUs. All of it runs in process context. */
#ifndef _OPROF_SOURCE_CPU_EVENTS_H
#define _OPROF_SOURCE_CPU_EVENTS_H

#include "catalog/request.h"

struct seq_file;

/* Only from init code: the tables that this machine does not need are freed with it. */
int oprof_cpu_events_init(void);
void oprof_cpu_events_exit(void);

const char *oprof_cpu_type(void);
/* How many counters/N/ there are: from 4 to OPROF_COUNTERS_MAX. */
unsigned int oprof_num_counters(void);
void oprof_cpu_events_show(struct seq_file *m);

/*
 * Apply a write to counters/N/event or counters/N/unit_mask, checking only its
 * own syntax and names. On failure @request is unchanged.
 */
int oprof_cpu_events_set(struct oprof_request *request, const char *text,
			 struct oprof_why *why);
int oprof_cpu_events_set_unit_mask(struct oprof_request *request, const char *text,
				   struct oprof_why *why);

/*
 * Check @nr requests as a set and encode them for @cpu, which is online. An
 * event that only other kinds of core have becomes OPROF_SOURCE_ABSENT, as does
 * a request that is disabled or has no event. requests[N] is counters/N/: on
 * MIPS, what a number means depends on N.
 */
int oprof_cpu_events_encode(unsigned int cpu, const struct oprof_request *requests,
			    unsigned int nr, bool stacks,
			    struct oprof_encoding *encodings, struct oprof_why *why);

#endif /* _OPROF_SOURCE_CPU_EVENTS_H */
