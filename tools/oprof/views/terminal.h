/* SPDX-License-Identifier: GPL-2.0 */
/* Standard output as a person sees it: its width, colours and pager. A pipe gets none of them. */
#ifndef OPROF_VIEWS_TERMINAL_H
#define OPROF_VIEWS_TERMINAL_H

#include <stdio.h>

#include "util/base.h"

enum colour { PLAIN, BOLD, FAINT, RED, GREEN, YELLOW, CYAN };

/* A zeroed one is a pipe, and the default options. */
struct terminal {
	size_t width;		/* 0: lines may be of any length */
	bool colours;
	bool is_terminal;
	bool full_names;	/* none is shortened to fit @width */

	/* private */
	unsigned int colour_choice;
	bool no_pager;
};

enum { TERMINAL_COLOUR = 0x6100, TERMINAL_NO_PAGER, TERMINAL_FULL_NAMES };

#define COLOUR_OPTION	{ "color", optional_argument, NULL, TERMINAL_COLOUR }
#define NO_PAGER_OPTION	{ "no-pager", no_argument, NULL, TERMINAL_NO_PAGER }
#define FULL_NAMES_OPTION { "full-names", no_argument, NULL, TERMINAL_FULL_NAMES }

#define TERMINAL_HELP								\
	"      --color[=WHEN]     auto (the default), always or never\n"	\
	"      --no-pager         do not send a terminal's output through $PAGER\n"

#define FULL_NAMES_HELP \
	"      --full-names       do not shorten names to fit a terminal\n"

/* Returns false unless @option is one of those. */
bool terminal_option(struct terminal *terminal, int option);
/* Call this before the first output. Any pager is waited for when the program exits. */
void terminal_open(struct terminal *terminal);

/* Writes @length bytes of text that has been escaped. */
void terminal_write(const struct terminal *terminal, enum colour colour, const char *text,
		    size_t length, FILE *out);

/* How many bytes of escaped @text fit in @width cells, which becomes how many they take. */
size_t text_fit(const char *text, size_t *width);

static inline size_t text_width(const char *text)
{
	size_t width = SIZE_MAX;

	text_fit(text, &width);
	return width;
}

#endif
