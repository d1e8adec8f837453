// SPDX-License-Identifier: GPL-2.0
/* The words that lines are made of, and complaints about them. */
#include "parser.h"

void parser_complain(struct parser *p, const char *format, ...)
{
	char cause[sizeof(p->why->text) / 2];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);

	if (p->position.file)
		snprintf(p->why->text, sizeof(p->why->text), "%.240s:%u: %s", p->position.file,
			 p->position.line, cause);
	else
		snprintf(p->why->text, sizeof(p->why->text), "%s", cause);
}

char *next_word(char **line)
{
	char *word = *line + strspn(*line, " ");
	char *end = word + strcspn(word, " ");

	*line = end + strspn(end, " ");
	*end = '\0';
	return *word ? word : NULL;
}

int parse_keyword(struct parser *p, const char *what, const char *word,
		  const char *const *words, size_t nr)
{
	char known[128] = "";

	for (size_t i = 0; i < nr; i++) {
		size_t used = strlen(known);

		if (!words[i])
			continue;
		if (!strcmp(word, words[i]))
			return (int)i;
		snprintf(known + used, sizeof(known) - used, "%s%s", used ? ", " : "", words[i]);
	}
	return parser_fail(p, "unknown %s '%.60s': use %s", what, word, known);
}

int parse_tag(struct parser *p, char *word, const char *const *tags, size_t nr, char **values)
{
	char *value = strchr(word, ':');
	int tag;

	if (!value)
		return parser_fail(p, "'%.60s' is not TAG:VALUE", word);
	*value++ = '\0';
	tag = parse_keyword(p, "tag", word, tags, nr);
	if (tag < 0)
		return -1;
	if (!*value)
		return parser_fail(p, "%s: needs a value right after the colon", word);
	if (values[tag] && strcmp(word, "filter") != 0)
		return parser_fail(p, "%s: is given twice", word);
	values[tag] = value;
	return 0;
}

int parse_number(struct parser *p, const char *what, const char *text, unsigned int base,
		 __u64 max, __u64 *value)
{
	if (oprof_is_number(text, base, value) && *value <= max)
		return 0;
	if (base == 16)
		return parser_fail(p, "%s '%.60s' is not a hex number up to 0x%llx", what, text,
				   max);
	return parser_fail(p, "%s '%.60s' is not a %snumber up to %llu", what, text,
			   base ? "decimal " : "", max);
}

int parse_u32(struct parser *p, const char *what, const char *text, unsigned int base,
	      __u32 *value)
{
	__u64 wide;

	if (parse_number(p, what, text, base, 0xffffffff, &wide))
		return -1;
	*value = wide;
	return 0;
}

/* Adds one item of a counter list to @counters. */
int parse_counter(struct parser *p, const char *text, __u64 *counters)
{
	bool fixed = !strncmp(text, "fixed", strlen("fixed"));
	__u64 number;

	if (!strcmp(text, "cpuid")) {
		*counters |= OPROF_ALL_GENERAL;
		return 0;
	}
	if (parse_number(p, "the counter", fixed ? text + strlen("fixed") : text, 10,
			 OPROF_COUNTERS_MAX - 1, &number))
		return -1;
	*counters |= 1ULL << (fixed ? OPROF_FIRST_FIXED + number : number);
	return 0;
}

int parse_name(struct parser *p, const char *text, __u32 *offset)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c > '~' || *c == ':' || *c == '/')
			return parser_fail(p, "the name '%.60s' must be ASCII without ':' or '/'",
					   text);
	}
	if (strlen(text) >= OPROF_NAME_SIZE)
		return parser_fail(p, "a name has at most %d characters", OPROF_NAME_SIZE - 1);
	*offset = intern(p, text);
	return 0;
}
