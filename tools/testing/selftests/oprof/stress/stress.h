/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ordeals of stress_test.c. Each is called while the driver samples at its
 * highest rate, and exits if it sees something wrong. STRESS_SECONDS, STRESS_SEED,
 * STRESS_HOTPLUGS and STRESS_ROUNDS in the environment say how long and how.
 */
#ifndef OPROF_TEST_STRESS_H
#define OPROF_TEST_STRESS_H

#include <stdbool.h>

#include "lib/code.h"
#include "lib/oprofilefs.h"
#include "lib/work.h"

unsigned int stress_setting(const char *name, unsigned int otherwise);
/* In each of @processes children, repeat @round for the set time and at least @least times. */
void storm(unsigned int processes, unsigned int least, void (*round)(void));
void choose_every_source(void);

void process_storms(void);
void mapping_storms(void);
void table_storms(void);
void module_storms(void);
void cpu_hotplug(void);
void suspend_and_resume(void);
void changing_rate_limit(void);
void memory_pressure(void);

void everything_at_once(void);
void session_storms(void);
void member_storms(void);
void hung_filesystem(void);

#define HUNG_FILE SCRATCH "/fuse/library"

/* Map a code file's worth of HUNG_FILE, and then stop the server of its filesystem. */
void *map_hung_code(pid_t *server);
void end_hung_filesystem(pid_t server);

#endif /* OPROF_TEST_STRESS_H */
