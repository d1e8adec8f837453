/* SPDX-License-Identifier: GPL-2.0 */
/* The text files, parsed strictly: a malformed line fails the test. */
#ifndef OPROF_TEST_PROFILE_H
#define OPROF_TEST_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "code.h"

/* A row of "profile". As a pattern, the members that are unset match anything. */
struct row {
	uint64_t samples;
	uint64_t weight;
	const char *event;
	const char *command;
	const char *image;
	const char *place;
	const char *pid;
	const char *tid;
	const char *cpu;
	/* Only in a pattern: a kernel function's name, or a range of offsets. */
	const char *function;
	struct range within;
};

struct profile {
	char *header;
	struct row *rows;
	size_t nr_rows;
};

struct profile *read_profile(void);
/* The number of matching rows' samples, and the sum of their weights. */
struct row sum_rows(const struct profile *profile, const struct row *pattern);
void print_rows(const struct profile *profile, const struct row *pattern);

#define samples_in(profile, ...) (sum_rows(profile, &(struct row){ __VA_ARGS__ }).samples)
#define weight_in(profile, ...) (sum_rows(profile, &(struct row){ __VA_ARGS__ }).weight)

/* A row of "stacks", outermost first: frames[0] is the command or the event. */
struct stack {
	char **frames;
	size_t depth;
	uint64_t weight;
};

struct stacks {
	struct stack *rows;	/* and after them, one of depth 0 */
	size_t nr_rows;
};

struct stacks *read_stacks(void);

bool place_within(const char *place, struct range range);
double percent(uint64_t part, uint64_t whole);

#endif /* OPROF_TEST_PROFILE_H */
