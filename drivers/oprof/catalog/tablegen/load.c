// SPDX-License-Identifier: GPL-2.0
/* Finding a table's files, cutting them into lines, and following includes. */
#include <limits.h>
#include <unistd.h>

#include "parser.h"

#define FILE_SIZE_MAX	(8 << 20)
#define FILES_MAX	64
#define DEPTH_MAX	8
#define USUAL_COUNTERS	0xf
#define NO_BREAK_SPACE	"\xc2\xa0"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

/* Keeps @buffer until the table is loaded. */
static char *hold(struct parser *p, const struct pool *buffer)
{
	pool_add(&p->buffers, &buffer->items, 1, sizeof(buffer->items));
	return buffer->items;
}

static const char *find_file(struct parser *p, const char *table, const char *name)
{
	struct pool copy = {};
	char path[PATH_MAX];

	for (const char *const *dir = p->dirs; *dir; dir++) {
		snprintf(path, sizeof(path), "%s/%s/%s", *dir, table, name);
		if (!access(path, F_OK) || errno == EACCES) {
			pool_add(&copy, path, strlen(path) + 1, 1);
			return hold(p, &copy);
		}
	}
	return NULL;
}

static int read_file(struct parser *p, const char *path, char **text, size_t *size)
{
	FILE *file = fopen(path, "re");
	struct pool content = {};
	char block[BUFSIZ];
	int error;

	if (!file)
		return parser_fail(p, "cannot open %s: %m", path);
	do {
		pool_add(&content, block, fread(block, 1, sizeof(block), file), 1);
	} while (!feof(file) && !ferror(file) && content.nr <= FILE_SIZE_MAX);
	error = ferror(file) ? errno : 0;
	fclose(file);

	*size = content.nr;
	pool_add(&content, "", 1, 1);
	*text = hold(p, &content);
	if (error)
		return parser_fail(p, "cannot read %s: %s", path, strerror(error));
	if (*size > FILE_SIZE_MAX)
		return parser_fail(p, "%s is larger than %d MiB", path, FILE_SIZE_MAX >> 20);
	return 0;
}

/* Cuts the next line off *@text, trimmed, with spaces for all that is blank or a control. */
static char *next_line(char **text)
{
	char *line = *text, *end = line + strcspn(line, "\r\n");

	*text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : !!end[0]);
	for (char *c = line; c < end; c++) {
		if (iscntrl((unsigned char)*c))
			*c = ' ';
		else if (!strncmp(c, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
			memset(c, ' ', strlen(NO_BREAK_SPACE));
	}
	while (end > line && end[-1] == ' ')
		end--;
	*end = '\0';
	return line + strspn(line, " ");
}

/* NOLINTBEGIN(misc-no-recursion): includes nest DEPTH_MAX deep at most. */
static int follow_include(struct parser *p, char *rest, const struct file_kind *kind)
{
	const char *table = next_word(&rest);
	int err;

	if (!table || (*rest && *rest != '#'))
		return parser_fail(p, "include: takes one table's name, alone on its line");
	if (p->depth == DEPTH_MAX)
		return parser_fail(p, "includes nest more than %d deep: does %s include itself?",
				   DEPTH_MAX, table);
	/* Each file has two buffers: its path and its text. */
	if (p->buffers.nr / 2 >= FILES_MAX)
		return parser_fail(p, "a table is made of at most %d files", FILES_MAX);
	if (kind->finish && kind->finish(p))
		return -1;

	p->depth++;
	err = parse_file(p, table, kind);
	p->depth--;
	return err;
}

static int parse_lines(struct parser *p, char *text, size_t size, const struct file_kind *kind)
{
	const char *nul = text + strlen(text);

	if (nul != text + size) {
		for (p->position.line = 1; text < nul; text++)
			p->position.line += *text == '\n';
		return parser_fail(p, "a NUL byte: save the file as UTF-8 text");
	}
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);

	while (*text) {
		char *line = next_line(&text);
		int err = 0;

		p->position.line++;
		if (!strncmp(line, "include:", strlen("include:")))
			err = follow_include(p, line + strlen("include:"), kind);
		else if (*line && *line != '#')
			err = kind->parse_line(p, line);
		if (err)
			return -1;
	}
	return kind->finish ? kind->finish(p) : 0;
}

int parse_file(struct parser *p, const char *table, const struct file_kind *kind)
{
	const char *path = find_file(p, table, kind->name);
	struct position outer = p->position;
	size_t size;
	char *text;

	if (!path && kind->optional && !p->depth)
		return 0;
	if (!path)
		return parser_fail(p, "there is no %s/%s in %s", table, kind->name, p->dirs[0]);
	if (read_file(p, path, &text, &size))
		return -1;

	p->position = (struct position){ .file = path };
	if (parse_lines(p, text, size, kind))
		return -1;
	p->position = outer;
	return 0;
}

/* NOLINTEND(misc-no-recursion) */

/* As many as the lists of counters mention, or else what most CPUs have. */
static unsigned int infer_nr_counters(const struct oprof_event_table *table)
{
	const struct oprof_event_def *event;
	unsigned int nr = 0;
	__u32 mentioned = 0;

	oprof_for_each_event(event, table) {
		__u32 general = event->ext ? 0 : event->counters;

		mentioned |= general == OPROF_ALL_GENERAL ? USUAL_COUNTERS : general;
	}
	mentioned = mentioned ?: USUAL_COUNTERS;
	for (; mentioned; mentioned >>= 1)
		nr++;
	return nr;
}

static void hand_over(struct parser *p, struct oprof_event_table *table)
{
	*table = p->table;
	/* Adding nothing allocates an empty pool, so that no array is NULL. */
	pool_add(&p->events, NULL, 0, sizeof(*table->events));
	pool_add(&p->masks, NULL, 0, sizeof(*table->masks));
	table->events = p->events.items;
	table->nr_events = p->events.nr;
	table->masks = p->masks.items;
	table->nr_masks = p->masks.nr;
	table->matches = p->matches.items;
	table->nr_matches = p->matches.nr;
	table->strings = p->strings.items;
	table->strings_size = p->strings.nr;
	if (!table->nr_counters)
		table->nr_counters = infer_nr_counters(table);
}

int oprof_table_load(struct oprof_event_table *table, const char *const *dirs, const char *name,
		     struct oprof_why *why)
{
	struct parser p = { .dirs = dirs, .why = why };
	bool failed;

	assume_cpu(&p, name);
	failed = parse_file(&p, name, &cpu_file) || parse_file(&p, name, &unit_masks_file) ||
		 parse_file(&p, name, &events_file) || check_groups_used(&p);
	hand_over(&p, table);

	for (size_t i = 0; i < p.buffers.nr; i++)
		free(((void **)p.buffers.items)[i]);
	free(p.buffers.items);
	free(p.groups.items);
	free(p.string_index.items);
	if (failed)
		oprof_table_free(table);
	return failed ? -1 : 0;
}

void oprof_table_free(struct oprof_event_table *table)
{
	free((void *)table->events);
	free((void *)table->masks);
	free((void *)table->matches);
	free((void *)table->strings);
	*table = (struct oprof_event_table){};
}
