/* SPDX-License-Identifier: GPL-2.0 */
/* What the parsers of a table's three files share. They fail with -1. */
#ifndef _OPROF_TABLEGEN_PARSER_H
#define _OPROF_TABLEGEN_PARSER_H

#include "load.h"

/* A growing array. Running out of memory ends the program. */
struct pool {
	void *items;
	size_t nr;
	size_t capacity;
};

void *pool_add(struct pool *pool, const void *items, size_t nr, size_t item_size);

struct position {
	const char *file;
	unsigned int line;
};

/* A group of unit masks while its table is being read. */
struct named_group {
	struct oprof_group group;
	struct position position;
	const char *name;
	const char *default_text;
	bool needs_user;	/* no event uses it yet, and it was not included */
};

struct parser {
	const char *const *dirs;
	struct oprof_why *why;
	struct position position;
	unsigned int depth;
	/* Paths and contents of the files read, which words point into. */
	struct pool buffers;
	struct pool events, masks, matches, strings, groups;
	/* Open addressing: offsets in strings. */
	struct pool string_index;
	size_t nr_strings;
	struct named_group *open_group;
	struct oprof_event_table table;
};

__printf(2, 3) void parser_complain(struct parser *p, const char *format, ...);
#define parser_fail(p, ...) (parser_complain(p, __VA_ARGS__), -1)

/* Equal strings get equal offsets. */
__u32 intern(struct parser *p, const char *text);

struct file_kind {
	const char *name;
	bool optional;
	int (*parse_line)(struct parser *p, char *line);
	/* Called before an include and at the end of a file; may be NULL. */
	int (*finish)(struct parser *p);
};

extern const struct file_kind cpu_file, unit_masks_file, events_file;

int parse_file(struct parser *p, const char *table, const struct file_kind *kind);
void assume_cpu(struct parser *p, const char *table);
int find_groups(struct parser *p, char *names, struct oprof_group *group);
int check_groups_used(struct parser *p);

/* Cuts the next word off *@line; NULL if there is none. */
char *next_word(char **line);
/* The place of @word in @words, or a failure that lists them. NULL is a gap. */
int parse_keyword(struct parser *p, const char *what, const char *word,
		  const char *const *words, size_t nr);
/* Sorts a TAG:VALUE word into @values, by the place of its tag in @tags. */
int parse_tag(struct parser *p, char *word, const char *const *tags, size_t nr, char **values);
int parse_number(struct parser *p, const char *what, const char *text, unsigned int base,
		 __u64 max, __u64 *value);
int parse_u32(struct parser *p, const char *what, const char *text, unsigned int base,
	      __u32 *value);
int parse_counter(struct parser *p, const char *text, __u64 *counters);
int parse_name(struct parser *p, const char *text, __u32 *offset);

#endif /* _OPROF_TABLEGEN_PARSER_H */
