// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "views/top_screen.h"

#define KEY_ESCAPE	27
#define KEY_DELETE	127
#define ESCAPE_DELAY_MS	50
#define KEYS_HELP	"q quit  s sort  b by  / filter  e event  i idle  a add up  p pause"

static const char *const groupings[] = {
	"function", "command,function", "image", "command", "line", "thread", "cpu",
};

int screen_open(void)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return pr_err("top needs a terminal; in a script, use 'oprof record -d' and 'oprof report'");
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin))
		return pr_err("top does not know the terminal type '%s'", getenv("TERM") ?: "");
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	return 0;
}

void screen_close(void)
{
	endwin();
}

static void edit_filter(struct screen *screen, int key)
{
	size_t length = strlen(screen->filter);

	if (key == '\n' || key == KEY_ENTER || key == KEY_ESCAPE)
		screen->typing = false;

	if (key == KEY_ESCAPE) {
		length = 0;
	} else if (key == KEY_BACKSPACE || key == KEY_DELETE || key == '\b') {
		while (length && (screen->filter[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UINT8_MAX && length + 1 < sizeof(screen->filter)) {
		screen->filter[length++] = (char)key;
	}
	screen->filter[length] = '\0';
	screen->scroll = 0;
}

static void obey(struct screen *screen, int key)
{
	switch (key) {
	case 'q':
		screen->quits = true;
		break;
	case 's':
		screen->order = (screen->order + 1) % (ORDER_NAME + 1);
		if (screen->order == ORDER_TOTAL && !screen->has_stacks)
			screen->order = ORDER_NAME;
		break;
	case 'b':
		screen->grouping++;
		break;
	case '/':
		screen->typing = true;
		screen->filter[0] = '\0';
		break;
	case KEY_ESCAPE:
		screen->filter[0] = '\0';
		break;
	case 'e':
		screen->first_event++;
		break;
	case 'i':
		screen->shows_idle = !screen->shows_idle;
		break;
	case 'a':
		screen->accumulates = !screen->accumulates;
		break;
	case 'p':
		screen->paused = !screen->paused;
		break;
	case KEY_DOWN:
	case KEY_UP:
		screen->scroll += key == KEY_DOWN ? 1 : -1;
		break;
	case KEY_NPAGE:
	case KEY_PPAGE:
		screen->scroll += key == KEY_NPAGE ? LINES / 2 : -LINES / 2;
		break;
	case KEY_HOME:
		screen->scroll = 0;
		break;
	default:
		break;
	}
}

bool screen_read_keys(struct screen *screen)
{
	bool any = false;

	for (int key; (key = getch()) != ERR; any = true) {
		if (screen->typing)
			edit_filter(screen, key);
		else
			obey(screen, key);
	}
	return any;
}

/* Passes over threads and CPUs unless the driver keeps them apart. */
static u32 grouping_keys(struct screen *screen, const struct model *model)
{
	for (;; screen->grouping++) {
		u32 keys;

		screen->grouping %= ARRAY_SIZE(groupings);
		keys = keys_parse("", groupings[screen->grouping]);
		if ((!(keys & KEY_BIT(KEY_THREAD)) || model_has_threads(model)) &&
		    (!(keys & KEY_BIT(KEY_CPU)) || model_has_flag(model, OPROF_SAMPLE_CPU)))
			return keys;
	}
}

static void rank(struct screen *screen, struct model *model, struct ranking *ranking, u32 *events)
{
	const struct profile *profile = &model->profile;
	struct table *table = &ranking->table;

	for (u32 i = 0; i < profile->nr_events; i++)
		events[i] = (screen->first_event + i) % profile->nr_events;
	*ranking = (struct ranking){
		.table = {
			.model = model,
			.keys = grouping_keys(screen, model),
			.totals = screen->has_stacks,
		},
		.events = events,
		.order = screen->order,
		.text = screen->filter,
	};
	table_use_events(table, events, profile->nr_events);
	for (u32 i = 0; !screen->shows_idle && i < profile->nr_contexts; i++)
		if (profile->contexts[i].flags & OPROF_SAMPLE_IDLE)
			table->columns[i] = NO_COLUMN;
	table_fill(table);
	ranking_sort(ranking);
}

static void draw_line(int y, int attributes, const char *text)
{
	size_t width = COLS, length = text_fit(text, &width);

	attrset(attributes);
	mvhline(y, 0, ' ' | attributes, COLS);
	mvaddnstr(y, 0, text, (int)length);
}

/* Returns the number of lines that it took. */
static int draw_header(const struct screen *screen, const struct ranking *ranking, u64 span)
{
	const struct table *table = &ranking->table;
	struct notes notes = {}, faults = {};
	int y;

	notes_add(&notes, false, "oprof top: %s %.1f s, by %s, sorted by %s, idle %s%s",
		  screen->accumulates ? "all of" : "the last", (double)span / NSEC_PER_SEC,
		  groupings[screen->grouping], order_names[screen->order],
		  screen->shows_idle ? "shown" : "hidden", screen->paused ? ", paused" : "");
	for (u32 i = 0; i < table->nr_columns; i++) {
		const struct profile_event *event = ranking_event(ranking, i);

		notes_add(&notes, false, "%s: %llu samples, source %s%s", event->name,
			  table->sums[i].samples, event->source ?: "none",
			  event->throttled ? ", throttled: lower -F" : "");
	}
	for (y = 0; y < (int)notes.count; y++)
		draw_line(y, y ? A_NORMAL : A_BOLD, notes.notes[y].text);

	note_losses(&faults, table->model);
	for (u32 i = 0; i < faults.count; i++)
		if (faults.notes[i].is_warning)
			draw_line(y++, A_BOLD, faults.notes[i].text);
	notes_free(&faults);
	notes_free(&notes);
	return y;
}

static void draw_rows(struct screen *screen, const struct ranking *ranking, int top)
{
	int room = max(LINES - top - 2, 0);
	struct ranking visible = *ranking;
	char *text, *rest;
	size_t size;
	FILE *out;

	screen->scroll = max(min(screen->scroll, (int)ranking->nr_rows - room), 0);
	visible.rows += screen->scroll;
	visible.nr_rows = min_t(u32, ranking->nr_rows - screen->scroll, room);

	out = open_memstream(&text, &size);
	if (!out)
		return;
	ranking_print(&visible, &(struct terminal){ .width = COLS }, out);
	fclose(out);

	rest = text;
	for (int y = top; rest && *rest; y++)
		draw_line(y, y == top ? A_REVERSE : A_NORMAL, strsep(&rest, "\n"));
	free(text);
}

static void draw_footer(const struct screen *screen)
{
	char *filter = escape(screen->filter, ""), *text;

	if (screen->typing)
		text = xasprintf("Filter: %s_", filter);
	else if (*filter)
		text = xasprintf("Filter: %s  (Esc clears it)", filter);
	else
		text = xstrdup(KEYS_HELP);
	draw_line(LINES - 1, A_REVERSE, text);
	free(text);
	free(filter);
}

void screen_draw(struct screen *screen, struct model *model, u64 span)
{
	u32 *events = xcalloc(model->profile.nr_events + 1, sizeof(*events));
	struct ranking ranking;

	rank(screen, model, &ranking, events);
	erase();
	draw_rows(screen, &ranking, draw_header(screen, &ranking, span));
	draw_footer(screen);
	refresh();
	ranking_free(&ranking);
	free(events);
}
