// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "symbols/outline.h"
#include "util/alloc.h"

#define OPERATOR	"operator"
#define ABI_TAG		"[abi:"
#define CLONE_TAG	" [clone "

struct bracket {
	char opener;
	bool is_list;
};

struct outline {
	const char *name;
	unsigned int depth;
	bool is_stem;

	char *text;
	size_t length;
	size_t last_word;	/* where the last word outside all brackets starts in @text */
	size_t start;		/* of the name proper, after any return type */
	bool saw_parameters;
	struct bracket *open;
	size_t nr_open, nr_lists;
};

static bool is_word_character(char c)
{
	return isalnum((u8)c) || c == '_';
}

static void emit(struct outline *outline, const char *text, size_t length)
{
	if (outline->nr_lists > outline->depth)
		return;
	memcpy(outline->text + outline->length, text, length);
	outline->length += length;
}

/* The signs in "operator<<" and "operator()" are no brackets. */
static size_t operator_length(const struct outline *outline, const char *at)
{
	const char *end;

	if (strncmp(at, OPERATOR, strlen(OPERATOR)) != 0 ||
	    (at > outline->name && is_word_character(at[-1])))
		return 0;
	end = at + strlen(OPERATOR);
	end += strncmp(end, "()", 2) ? strspn(end, "<>=-*") : 2;
	return end - at + (*end == ' ');
}

/* Not those of "<A as B>::f", "(anonymous namespace)::f" or Go's "a.(*T).f". */
static bool opens_list(const struct outline *outline, const char *at)
{
	if (outline->nr_lists > outline->depth)
		return true;
	if (at == outline->name || !strncmp(at, "(anonymous ", strlen("(anonymous ")))
		return false;
	if (at[-1] == ' ')
		return *at == '<' && at - outline->name > 1 && strchr("<>", at[-2]);
	return !strchr(".<&", at[-1]) || (at[-1] == '<' && *at == '(');
}

static void open_bracket(struct outline *outline, const char *at)
{
	bool is_list = opens_list(outline, at);

	/* Only a template's name has a return type before it. */
	if (is_list && *at == '(' && !outline->nr_open && !outline->saw_parameters) {
		outline->saw_parameters = true;
		outline->start = at[-1] == '>' ? outline->last_word : 0;
	}
	if (!is_list || !outline->is_stem)
		emit(outline, at, 1);
	if (is_list && !outline->is_stem && outline->nr_lists == outline->depth &&
	    at[1] != ')' && at[1] != '>')
		emit(outline, ELISION, strlen(ELISION));
	outline->open[outline->nr_open++] = (struct bracket){ *at, is_list };
	outline->nr_lists += is_list;
}

/* In "(a<b)" and "(a>b)" the inner sign compares. */
static void close_bracket(struct outline *outline, const char *at)
{
	bool is_list = false;

	while (outline->nr_open && (*at == ')' || outline->open[outline->nr_open - 1].opener == '<')) {
		struct bracket bracket = outline->open[--outline->nr_open];

		is_list = bracket.is_list;
		outline->nr_lists -= is_list;
		if (*at == '>' || bracket.opener == '(')
			break;
	}
	if (!is_list || !outline->is_stem)
		emit(outline, at, 1);
}

static size_t take_token(struct outline *outline, const char *at)
{
	size_t length = operator_length(outline, at);

	if ((!strncmp(at, ABI_TAG, strlen(ABI_TAG)) || !strncmp(at, CLONE_TAG, strlen(CLONE_TAG))) &&
	    strchr(at, ']'))
		return strchr(at, ']') + 1 - at;
	if (!length && !strncmp(at, "->", 2))
		length = 2;

	if (length)
		emit(outline, at, length);
	else if (*at == '<' || *at == '(')
		open_bracket(outline, at);
	else if (*at == '>' || *at == ')')
		close_bracket(outline, at);
	else
		emit(outline, at, 1);
	if (*at == ' ' && !outline->nr_open)
		outline->last_word = outline->length;
	return length ?: 1;
}

static char *make_outline(const char *name, unsigned int depth, bool is_stem)
{
	size_t length = strlen(name);
	struct outline outline = {
		.name = name, .depth = depth, .is_stem = is_stem,
		.text = xmalloc((1 + strlen(ELISION)) * length + 1),
		.open = xcalloc(length + 1, sizeof(*outline.open)),
	};
	char *result;

	for (const char *at = name; *at;)
		at += take_token(&outline, at);
	if (outline.nr_open)
		result = xstrdup(name);
	else
		result = xstrndup(outline.text + outline.start, outline.length - outline.start);
	free(outline.open);
	free(outline.text);
	return result;
}

char *name_outline(const char *name, unsigned int depth)
{
	return make_outline(name, depth, false);
}

char *name_stem(const char *name)
{
	return make_outline(name, 0, true);
}

/* Takes out "scope::" from the left, but never the last one. */
static char *drop_scopes(const char *name, size_t size)
{
	size_t left = strlen(name), used = 0;
	char *text = xmalloc(left + strlen(ELISION) + 1);

	for (const char *at = name; *at;) {
		size_t word = 0;

		while (is_word_character(at[word]))
			word++;
		if (word && used + left > size && !strncmp(at + word, "::", 2) &&
		    strstr(at + word + 2, "::")) {
			if (!used)
				used = stpcpy(text, ELISION) - text;
			word += 2;
		} else {
			word = word ?: 1;
			memcpy(text + used, at, word);
			used += word;
		}
		at += word;
		left -= word;
	}
	text[used] = '\0';
	return text;
}

char *name_shorten(const char *name, size_t size)
{
	char *best, *next;

	if (strlen(name) <= size)
		return xstrdup(name);
	best = name_outline(name, 0);
	if (strlen(best) > size) {
		next = drop_scopes(best, size);
		free(best);
		return next;
	}
	for (unsigned int depth = 1;; depth++) {
		next = name_outline(name, depth);
		if (strlen(next) > size || !strcmp(next, best))
			break;
		free(best);
		best = next;
	}
	free(next);
	return best;
}
