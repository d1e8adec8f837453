// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "util/options.h"
#include "views/terminal.h"

#define DEFAULT_PAGER "if command -v less >/dev/null; then exec less; else exec cat; fi"

enum { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER };

static FILE *pager;

bool terminal_option(struct terminal *terminal, int option)
{
	static const char *const choices[] = { "auto", "always", "never", NULL };

	if (option == TERMINAL_COLOUR)
		terminal->colour_choice = option_choice("--color", optarg ?: "always", choices);
	else if (option == TERMINAL_NO_PAGER)
		terminal->no_pager = true;
	else if (option == TERMINAL_FULL_NAMES)
		terminal->full_names = true;
	else
		return false;
	return true;
}

static void wait_for_pager(void)
{
	fflush(stdout);
	close(STDOUT_FILENO);
	pclose(pager);
}

static void start_pager(void)
{
	const char *command = getenv("OPROF_PAGER") ?: getenv("PAGER") ?: DEFAULT_PAGER;

	if (!*command || !strcmp(command, "cat"))
		return;
	/* Quit if it all fits, pass colours on, and leave the text on the screen. */
	setenv("LESS", "FRX", 0);
	pager = popen(command, "we");
	if (!pager)
		return;
	dup2(fileno(pager), STDOUT_FILENO);
	atexit(wait_for_pager);
	/* The shell must not get its terminal back while the pager has it. */
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
}

void terminal_open(struct terminal *terminal)
{
	const char *type = getenv("TERM") ?: "dumb", *no_colour = getenv("NO_COLOR") ?: "";
	bool capable = strcmp(type, "dumb") != 0;
	struct winsize size = {};

	setlocale(LC_CTYPE, "");
	terminal->colours = terminal->colour_choice == COLOUR_ALWAYS;
	if (!isatty(STDOUT_FILENO))
		return;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	terminal->is_terminal = true;
	terminal->width = size.ws_col;
	if (terminal->colour_choice == COLOUR_AUTO)
		terminal->colours = capable && !*no_colour;
	if (capable && !terminal->no_pager)
		start_pager();
}

void terminal_write(const struct terminal *terminal, enum colour colour, const char *text,
		    size_t length, FILE *out)
{
	static const int codes[] = {
		[BOLD] = 1, [FAINT] = 2, [RED] = 31, [GREEN] = 32, [YELLOW] = 33, [CYAN] = 36,
	};
	bool painted = terminal->colours && colour != PLAIN;

	if (painted)
		fprintf(out, "\033[%dm", codes[colour]);
	fwrite(text, 1, length, out);
	if (painted)
		fputs("\033[m", out);
}

size_t text_fit(const char *text, size_t *width)
{
	size_t length = 0, used = 0;

	while (text[length]) {
		size_t step = 1, cells = 1;
		wchar_t character;

		while ((text[length + step] & 0xc0) == 0x80)
			step++;
		if (step > 1 && mbtowc(&character, text + length, step) > 0)
			cells = abs(wcwidth(character));
		if (cells > *width - used)
			break;
		length += step;
		used += cells;
	}
	*width = used;
	return length;
}
