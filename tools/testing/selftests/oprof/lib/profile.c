// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "oprofilefs.h"
#include "profile.h"

#define COLUMNS		6
#define SEPARATE_COLUMNS	9

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);

	if (!memory)
		err(EXIT_FAILURE, "calloc");
	return memory;
}

/* Cuts @text up in place. */
static char **split(char *text, char separator, size_t *count)
{
	const char separators[] = { separator, '\0' };
	char **parts;

	*count = 1;
	for (const char *c = text; *c; c++)
		*count += *c == separator;
	parts = allocate(*count, sizeof(*parts));
	for (size_t i = 0; i < *count; i++)
		parts[i] = strsep(&text, separators);
	return parts;
}

static uint64_t decimal(const char *text)
{
	if (!*text || text[strspn(text, "0123456789")])
		errx(EXIT_FAILURE, "'%s' is not a count", text);
	return strtoull(text, NULL, 10);
}

/* The lines between the header and "# end", which must have counted them. */
static char **read_rows(const char *file, size_t *count, char **header)
{
	size_t nr_lines, first = 0;
	char *text = get(file);
	char **lines;

	*header = format("%s", text);
	lines = split(text, '\n', &nr_lines);
	if (strcmp(lines[0], format("# oprof %s version=1", file)))
		errx(EXIT_FAILURE, "%s starts with '%s'", file, lines[0]);
	while (first < nr_lines - 1 && lines[first][0] == '#')
		first++;
	*count = nr_lines - 1 - first;
	if (strcmp(lines[nr_lines - 1], format("# end\trows=%zu", *count)))
		errx(EXIT_FAILURE, "%s has %zu rows, and ends with '%s'", file, *count,
		     lines[nr_lines - 1]);
	(*header)[lines[first] - text] = '\0';
	memmove(lines, lines + first, *count * sizeof(*lines));
	return lines;
}

static struct row parse_row(const char *line)
{
	size_t count;
	char **column = split(format("%s", line), '\t', &count);
	struct row row = { .pid = "-", .tid = "-", .cpu = "-" };

	if (count != COLUMNS && count != SEPARATE_COLUMNS)
		errx(EXIT_FAILURE, "%zu columns in '%s'", count, line);
	row.samples = decimal(column[0]);
	row.event = column[1];
	row.command = column[2];
	row.image = column[3];
	row.place = column[4];
	row.weight = decimal(column[5]);
	if (count == SEPARATE_COLUMNS) {
		row.pid = column[6];
		row.tid = column[7];
		row.cpu = column[8];
	}
	free(column);
	return row;
}

struct profile *read_profile(void)
{
	struct profile *profile = allocate(1, sizeof(*profile));
	char **lines = read_rows("profile", &profile->nr_rows, &profile->header);

	profile->rows = allocate(profile->nr_rows, sizeof(*profile->rows));
	for (size_t i = 0; i < profile->nr_rows; i++) {
		profile->rows[i] = parse_row(lines[i]);
		if (i && profile->rows[i].samples > profile->rows[i - 1].samples)
			errx(EXIT_FAILURE, "'%s' is hotter than the row before", lines[i]);
	}
	free(lines);
	return profile;
}

bool place_within(const char *place, struct range range)
{
	uint64_t offset = strtoull(place, NULL, 16);

	return !strncmp(place, "0x", 2) && offset >= range.start && offset < range.end;
}

static bool place_in_function(const char *place, const char *function)
{
	size_t length = strlen(function);

	return !strncmp(place, function, length) && place[length] == '+';
}

static bool same(const char *pattern, const char *text)
{
	return !pattern || !strcmp(pattern, text);
}

static bool matches(const struct row *pattern, const struct row *row)
{
	return same(pattern->event, row->event) && same(pattern->command, row->command) &&
	       same(pattern->image, row->image) && same(pattern->place, row->place) &&
	       same(pattern->pid, row->pid) && same(pattern->tid, row->tid) &&
	       same(pattern->cpu, row->cpu) &&
	       (!pattern->function || place_in_function(row->place, pattern->function)) &&
	       (!pattern->within.end || place_within(row->place, pattern->within));
}

struct row sum_rows(const struct profile *profile, const struct row *pattern)
{
	struct row sum = { };

	for (size_t i = 0; i < profile->nr_rows; i++) {
		if (matches(pattern, &profile->rows[i])) {
			sum.samples += profile->rows[i].samples;
			sum.weight += profile->rows[i].weight;
		}
	}
	return sum;
}

void print_rows(const struct profile *profile, const struct row *pattern)
{
	for (size_t i = 0, shown = 0; i < profile->nr_rows && shown < 20; i++) {
		const struct row *row = &profile->rows[i];

		if (!matches(pattern, row))
			continue;
		fprintf(stderr, "# %8" PRIu64 " %s %s %s %s\n", row->samples, row->event,
			row->command, row->image, row->place);
		shown++;
	}
}

struct stacks *read_stacks(void)
{
	struct stacks *stacks = allocate(1, sizeof(*stacks));
	char *header;
	char **lines = read_rows("stacks", &stacks->nr_rows, &header);

	stacks->rows = allocate(stacks->nr_rows, sizeof(*stacks->rows));
	for (size_t i = 0; i < stacks->nr_rows; i++) {
		struct stack *stack = &stacks->rows[i];
		char *space = strrchr(lines[i], ' ');

		if (!space)
			errx(EXIT_FAILURE, "no weight in '%s'", lines[i]);
		*space = '\0';
		stack->weight = decimal(space + 1);
		stack->frames = split(lines[i], ';', &stack->depth);
		if (stack->depth < 2)
			errx(EXIT_FAILURE, "no frame after '%s'", lines[i]);
	}
	free(lines);
	return stacks;
}

double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
