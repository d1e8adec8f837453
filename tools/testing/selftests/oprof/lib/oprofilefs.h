/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading and writing oprofilefs. A file's name is absolute, or relative to the
 * session in use. Functions that return no error end the test as failed when they
 * meet one. What they allocate lasts until the test's process exits.
 */
#ifndef OPROF_TEST_OPROFILEFS_H
#define OPROF_TEST_OPROFILEFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OPROFILEFS "/dev/oprofile"

/* Nanoseconds between samples: an emulated CPU still has time for its work. */
#define BRISK_TIMER "TIMER:500000"

#ifndef __printf
#define __printf(a, b) __attribute__((format(printf, a, b)))
#endif

__printf(1, 2) char *format(const char *fmt, ...);

/* NULL is the root, which a process starts with. */
void use_session(const char *name);
int open_file(const char *file, int flags);

/* These three return 0 or a positive errno. */
int try_read(const char *file);
int try_write(const char *file, const void *bytes, size_t size);
int try_set(const char *file, const char *value);
void set(const char *file, const char *value);
void set_number(const char *file, uint64_t value);

/* The whole file, without its last newline. */
char *get(const char *file);
uint64_t get_number(const char *file);
/* The value of a "key: value" line, or NULL. */
char *get_field(const char *file, const char *key);
uint64_t get_field_number(const char *file, const char *key);
char *last_refusal(void);

/* Every setting with its value, as one text to compare with a later one. */
char *all_settings(void);
/* Stop, forget all samples and put every setting back to its initial value. */
void restore_defaults(void);

/* In instances/. These two return 0 or a positive errno. */
int try_mkdir(const char *name);
int try_rmdir(const char *name);
/* Returns the descriptor that keeps the session. */
int open_new_session(char **name);
/* The names in instances/, sorted, with blanks between. */
char *list_sessions(void);
/* Stop and remove all that mkdir has made, and use the root. */
void remove_sessions(void);

/* Set perf's limit, and keep perf from lowering it: it takes an emulated NMI for slow. */
void limit_sample_rate(unsigned int per_second);
void start(void);
void stop(void);

/* Samples, less those of the time by which a busy host has held interrupts up. */
uint64_t stored_on_time(void);
/* Whether sample_received is the sum of the rest, on each CPU and in total. */
bool statistics_add_up(void);

#endif /* OPROF_TEST_OPROFILEFS_H */
