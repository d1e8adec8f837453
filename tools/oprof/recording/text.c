// SPDX-License-Identifier: GPL-2.0
/*
 * Loads the text of oprofilefs's "profile" and "stacks". It may have been captured
 * from a terminal, so whatever comes before its first line or after its last is
 * ignored, and lines may end in carriage returns.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "recording/fields.h"
#include "recording/load.h"
#include "recording/text_totals.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/options.h"

#define TEXT_VERSION	1
#define MISSING		UINT32_MAX
#define KERNEL_SUFFIX	"_[k]"
#define PYTHON_SUFFIX	"_[p]"
#define PROFILE_START	"# oprof profile version="
#define STACKS_START	"# oprof stacks version="
#define END_LINE	"# end\trows="

/* An image as the rows spell it: escaped, and perhaps ending in "#2". */
struct label {
	char *text;
	u32 image;
};

struct parser {
	struct profile *profile;
	struct profile status;
	struct label *labels;
	u32 nr_labels;
	struct hash_index label_index;
	struct text_rows rows;
	char *next;		/* the line after the current one */
	char *end;
	bool is_stacks;
	bool finished;
	u64 version;
	u64 line, promised_rows;
	u64 bad_lines, first_bad_line;
	u64 first_stray_line;	/* of a row whose file has no "#" line */
};

static char *next_line(struct parser *parser)
{
	char *line = parser->next, *end;

	if (line >= parser->end)
		return NULL;
	end = line + strcspn(line, "\r\n");
	parser->next = end + strspn(end, "\r");
	if (parser->next == end || *parser->next == '\n')
		parser->next++;
	parser->line++;

	while (end > line && isblank((u8)end[-1]))
		end--;
	*end = '\0';
	return line;
}

static bool has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	if (length < suffix_length || strcmp(text + length - suffix_length, suffix) != 0)
		return false;
	text[length - suffix_length] = '\0';
	return true;
}

static bool parse_u32(const char *text, u32 *value)
{
	u64 wide;

	if (!text || !parse_u64(text, &wide) || wide > UINT32_MAX)
		return false;
	*value = wide;
	return true;
}

/* Cut "+0xOFFSET" off the end of @text. */
static bool cut_offset(char *text, u64 *offset)
{
	char *plus = strrchr(text, '+');

	if (!plus || strncmp(plus, "+0x", 3) != 0 || !parse_u64(plus + 1, offset))
		return false;
	*plus = '\0';
	return true;
}

static u32 find_label(const struct parser *parser, const char *text)
{
	u32 hash = hash_string(text);

	if (!parser->labels)
		return MISSING;
	hash_for_each_match(&parser->label_index, hash, i)
		if (!strcmp(parser->labels[i].text, text))
			return parser->labels[i].image;
	return MISSING;
}

static u32 add_label(struct parser *parser, const char *text, struct profile_image *image)
{
	u32 position;

	image->name = xstrndup(text, strcspn(text, "#"));
	unescape(image->name);
	if (image->kind == OPROF_IMAGE_ANON && !image->pid)
		image->pid = strtoul(image->name + strcspn(image->name, "123456789"), NULL, 10);
	position = profile_add_image(parser->profile, image);
	free(image->name);

	hash_add(&parser->label_index, hash_string(text), parser->nr_labels);
	*array_push(parser->labels, parser->nr_labels) = (struct label){ xstrdup(text), position };
	return position;
}

/* An image whose "#" line is missing has no identity, so it can be given no names. */
static u32 find_image(struct parser *parser, const char *text, enum oprof_image_kind kind)
{
	u32 image = find_label(parser, text);

	if (image != MISSING)
		return image;
	if (text[0] != '[' && !parser->first_stray_line)
		parser->first_stray_line = parser->line;
	return add_label(parser, text, &(struct profile_image){ .kind = kind });
}

static char *next_pair(char **fields, char **value)
{
	char *name = strsep(fields, "\t");

	if (!name)
		return NULL;
	*value = strchrnul(name, '=');
	if (**value)
		*(*value)++ = '\0';
	return name;
}

static void parse_build_id(const char *hex, struct profile_image *image)
{
	size_t length = strlen(hex);

	if (length % 2 || length > 2 * sizeof(image->build_id) ||
	    strspn(hex, "0123456789abcdefABCDEF") != length)
		return;
	image->build_id_size = length / 2;
	for (size_t i = 0; i < image->build_id_size; i++)
		image->build_id[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
}

static void parse_image(struct parser *parser, char *fields)
{
	static const char *const kinds[] = {
		[OPROF_IMAGE_UNKNOWN] = "unknown", [OPROF_IMAGE_KERNEL] = "kernel",
		[OPROF_IMAGE_MODULE] = "module", [OPROF_IMAGE_FILE] = "file",
		[OPROF_IMAGE_VDSO] = "vdso", [OPROF_IMAGE_ANON] = "anon",
		[OPROF_IMAGE_PYTHON] = "python",
	};
	struct profile_image image = {};
	char *name, *value, *label = NULL;

	while ((name = next_pair(&fields, &value))) {
		if (!strcmp(name, "name")) {
			label = value;
		} else if (!strcmp(name, "size")) {
			parse_u64(value, &image.file_size);
		} else if (!strcmp(name, "build_id")) {
			parse_build_id(value, &image);
		} else if (!strcmp(name, "mtime")) {
			image.mtime_sec = strtoll(value, &value, 10);
			image.mtime_nsec = *value == '.' ? strtoul(value + 1, NULL, 10) : 0;
		} else if (!strcmp(name, "kind")) {
			for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
				if (!strcmp(value, kinds[i]))
					image.kind = i;
		}
	}
	if (label && find_label(parser, label) == MISSING)
		add_label(parser, label, &image);
}

static void parse_fields(char *text, const struct field *fields, void *object)
{
	char *name, *value;

	while ((name = next_pair(&text, &value))) {
		unescape(value);
		fields_set(fields, object, name, value);
	}
}

static void parse_event(struct parser *parser, char *fields)
{
	struct profile_event event = {};

	parse_fields(fields, event_fields, &event);
	if (event.name) {
		u32 position = profile_add_event(&parser->status, event.name);

		fields_merge(event_fields, &parser->status.events[position], &event);
		profile_add_event(parser->profile, event.name);
	}
	fields_free(event_fields, &event);
}

static void parse_comment(struct parser *parser, char *fields)
{
	const char *kind = strsep(&fields, "\t");
	char *name, *value;

	if (!strcmp(kind, "# system")) {
		parse_fields(fields, system_fields, &parser->status.system);
	} else if (!strcmp(kind, "# event")) {
		parse_event(parser, fields);
	} else if (!strcmp(kind, "# image")) {
		parse_image(parser, fields);
	} else if (!strcmp(kind, "# stats")) {
		while ((name = next_pair(&fields, &value))) {
			u32 stat = profile_add_stat(&parser->status, name);

			parse_u64(value, &parser->status.stats[stat].value);
		}
	} else if (!strcmp(kind, "# end")) {
		parser->finished = true;
		while ((name = next_pair(&fields, &value)))
			if (!strcmp(name, "rows"))
				parse_u64(value, &parser->promised_rows);
	}
}

static const struct profile_event *find_event(const struct parser *parser, char *name)
{
	u32 hash;

	unescape(name);
	hash = hash_string(name);
	hash_for_each_match(&parser->status.event_index, hash, i)
		if (!strcmp(parser->status.events[i].name, name))
			return &parser->status.events[i];
	return NULL;
}

static bool set_command(struct profile_context *context, char *command)
{
	unescape(command);
	if (strlen(command) >= sizeof(context->comm))
		return false;
	strncpy(context->comm, command, sizeof(context->comm) - 1);
	if (!strcmp(command, "[folded]"))
		context->flags |= OPROF_SAMPLE_FOLDED;
	return true;
}

/* The text has no flag for idle time, but only the idle tasks run kernel code under this name. */
static bool is_idle(const struct profile *profile, const char *command, u32 outermost)
{
	enum oprof_image_kind kind = profile->images[profile->places[outermost].image].kind;

	return (!strncmp(command, "swapper/", 8) || !strcmp(command, "swapper")) &&
	       (kind == OPROF_IMAGE_KERNEL || kind == OPROF_IMAGE_MODULE);
}

static void add_row(struct parser *parser, struct profile_context *context,
		    const struct profile_event *event, const u32 *places, u32 depth, u64 samples,
		    u64 weight)
{
	struct profile *profile = parser->profile;

	context->event = profile_add_event(profile, event->name);
	if (is_idle(profile, context->comm, places[depth - 1]))
		context->flags |= OPROF_SAMPLE_IDLE;
	*array_push(parser->rows.rows, parser->rows.count) = (struct text_row){
		.stack = profile_add_stack(profile, profile_add_context(profile, context), places, depth),
		.event = event - parser->status.events,
		.samples = samples,
		.weight = weight,
		.is_late = image_is_late(&profile->images[profile->places[places[0]].image]),
	};
}

static u32 add_symbol(struct parser *parser, char *name)
{
	if (!strcmp(name, "[unknown]") || !strcmp(name, "[folded]"))
		return PROFILE_NO_SYMBOL;
	unescape(name);
	return profile_add_symbol(parser->profile, name, 0);
}

static bool parse_profile_row(struct parser *parser, char *line)
{
	enum { SAMPLES, EVENT, COMMAND, IMAGE, PLACE, WEIGHT, PID, TID, CPU, NR_COLUMNS };
	struct profile_place place = { 0, PROFILE_NO_SYMBOL, PROFILE_NO_OFFSET };
	struct profile_context context = {};
	const struct profile_event *event;
	char *columns[NR_COLUMNS];
	u64 samples, weight;
	u32 position;

	for (int i = 0; i < NR_COLUMNS; i++)
		columns[i] = strsep(&line, "\t");
	if (!columns[WEIGHT] || !parse_u64(columns[SAMPLES], &samples) ||
	    !parse_u64(columns[WEIGHT], &weight) || !set_command(&context, columns[COMMAND]))
		return false;
	event = find_event(parser, columns[EVENT]);
	if (!event)
		return false;

	if (!strncmp(columns[PLACE], "0x", 2)) {
		if (!parse_u64(columns[PLACE], &place.offset))
			return false;
	} else if (cut_offset(columns[PLACE], &place.offset)) {
		place.symbol = add_symbol(parser, columns[PLACE]);
	} else if (columns[PLACE][0] != '[') {
		return false;
	}
	if (parse_u32(columns[PID], &context.pid) && parse_u32(columns[TID], &context.tid))
		context.flags |= OPROF_SAMPLE_THREAD;
	if (parse_u32(columns[CPU], &context.cpu))
		context.flags |= OPROF_SAMPLE_CPU;

	place.image = find_image(parser, columns[IMAGE], OPROF_IMAGE_UNKNOWN);
	position = profile_add_place(parser->profile, place);
	add_row(parser, &context, event, &position, 1, samples, weight);
	return true;
}

/* "FUNCTION" or "FUNCTION[MODULE]" */
static void parse_kernel_frame(struct parser *parser, char *frame, struct profile_place *place)
{
	char *module = strrchr(frame, '[');

	if (module && module != frame) {
		place->image = find_image(parser, module, OPROF_IMAGE_MODULE);
		*module = '\0';
	} else {
		place->image = find_image(parser, "[kernel]", OPROF_IMAGE_KERNEL);
	}
	place->symbol = add_symbol(parser, frame);
}

static u32 parse_frame(struct parser *parser, char *frame)
{
	struct profile_place place = { 0, PROFILE_NO_SYMBOL, PROFILE_NO_OFFSET };
	bool in_kernel = cut_suffix(frame, KERNEL_SUFFIX);

	if (!in_kernel && cut_suffix(frame, PYTHON_SUFFIX)) {
		place.image = find_image(parser, PROFILE_PYTHON, OPROF_IMAGE_PYTHON);
		if (strcmp(frame, PROFILE_PYTHON) != 0)
			place.symbol = add_symbol(parser, frame);
	} else if (cut_suffix(frame, "+[folded]") || !strcmp(frame, "[unknown]") ||
		   !strcmp(frame, PROFILE_LATE) || !strcmp(frame, PROFILE_BLOCKED) ||
		   !strcmp(frame, PROFILE_RUNNABLE) ||
		   (!in_kernel && cut_offset(frame, &place.offset))) {
		if (in_kernel && !strcmp(frame, "[unknown]"))
			parse_kernel_frame(parser, frame, &place);
		else
			place.image = find_image(parser, frame, OPROF_IMAGE_UNKNOWN);
	} else if (in_kernel) {
		parse_kernel_frame(parser, frame, &place);
	} else {
		return MISSING;
	}
	return profile_add_place(parser->profile, place);
}

/* What may stand between the command and the frames. */
static bool parse_marker(char *text, struct profile_context *context)
{
	if (!strcmp(text, "[truncated]")) {
		context->flags |= OPROF_SAMPLE_TRUNCATED;
	} else if (!strncmp(text, "[tid:", 5)) {
		context->flags |= OPROF_SAMPLE_THREAD;
		context->pid = strtoul(text + 5, &text, 10);
		context->tid = *text ? strtoul(text + 1, NULL, 10) : 0;
	} else if (!strncmp(text, "[cpu:", 5)) {
		context->flags |= OPROF_SAMPLE_CPU;
		context->cpu = strtoul(text + 5, NULL, 10);
	} else {
		return false;
	}
	return true;
}

static bool parse_stacks_row(struct parser *parser, char *line)
{
	const struct profile_event *event = parser->status.events;
	u32 places[PROFILE_DEPTH_MAX], *innermost = places + PROFILE_DEPTH_MAX;
	char *space = strrchr(line, ' '), *frame;
	struct profile_context context = {};
	u64 weight;

	if (!space || !parse_u64(space + 1, &weight))
		return false;
	*space = '\0';
	if (parser->status.nr_events > 1)
		event = find_event(parser, strsep(&line, ";"));
	if (!event || !line || !set_command(&context, strsep(&line, ";")))
		return false;

	do
		frame = strsep(&line, ";");
	while (frame && parse_marker(frame, &context));
	if (!frame)
		return false;

	for (; frame; frame = strsep(&line, ";")) {
		if (innermost == places)
			return false;
		*--innermost = parse_frame(parser, frame);
		if (*innermost == MISSING)
			return false;
	}
	add_row(parser, &context, event, innermost, places + PROFILE_DEPTH_MAX - innermost, 0, weight);
	return true;
}

/* Where the next profile starts, which may be within a line; or @end. */
static char *next_start(char *from, char *end)
{
	static const char mark[] = "# oprof ";

	for (; (from = memmem(from, end - from, mark, strlen(mark))); from++)
		if (has_prefix(from, PROFILE_START) || has_prefix(from, STACKS_START))
			return from;
	return end;
}

/* A log may hold attempts that were broken off. Takes the first whole one, or else the longest. */
static char *choose_start(char *text, char *end, char **stop)
{
	char *chosen = end, *next;

	*stop = end;
	for (char *start = next_start(text, end); start < end; start = next) {
		bool is_whole;

		next = next_start(start + 1, end);
		is_whole = memmem(start, next - start, END_LINE, strlen(END_LINE));
		if (is_whole || next - start >= *stop - chosen) {
			chosen = start;
			*stop = next;
		}
		if (is_whole)
			break;
	}
	return chosen;
}

/* Returns the number of the line that @position is in. */
static u64 skip_past(struct parser *parser, const char *position)
{
	while (parser->next <= position && next_line(parser))
		;
	return parser->line;
}

static void parse_lines(struct parser *parser)
{
	char *line;

	while (!parser->finished && (line = next_line(parser))) {
		/* A last line without its newline may have lost digits of its weight. */
		bool whole = parser->next <= parser->end;

		if (!*line)
			continue;
		if (*line == '#')
			parse_comment(parser, line);
		else if (!whole)
			break;
		else if (!(parser->is_stacks ? parse_stacks_row : parse_profile_row)(parser, line) &&
			 !parser->bad_lines++)
			parser->first_bad_line = parser->line;
	}
}

/* Returns whether all is as the "#" lines promise. */
static bool check_rows(const struct parser *parser, const char *name)
{
	u64 rows = parser->rows.count;

	if (!parser->finished)
		pr_warn("%s is truncated: it has no '# end' line; %llu rows were saved", name, rows);
	else if (rows != parser->promised_rows)
		pr_warn("%s should have %llu rows, but has %llu", name, parser->promised_rows, rows);
	else
		return text_adds_up(&parser->rows, &parser->status, !parser->is_stacks, name);
	return false;
}

static int report_faults(struct parser *parser, const char *name, bool has_tabs)
{
	if (!has_tabs && parser->line > 1)
		return pr_err("%s has lost its tabs: save the terminal's output to a file, instead of copying it from the screen",
			      name);
	if (!parser->finished && !parser->rows.count)
		return pr_err("%s is truncated, and has no rows that can be saved", name);
	if (parser->bad_lines && !parser->rows.count && parser->promised_rows)
		return pr_err("%s has no rows as the driver writes them, from line %llu on", name,
			      parser->first_bad_line);

	if (parser->version > TEXT_VERSION)
		pr_warn("%s is in version %llu of the format, and this oprof knows only version %d: some of it may be left out",
			name, parser->version, TEXT_VERSION);
	if (parser->bad_lines)
		pr_warn("%s: line %llu is not a row; %llu such lines were skipped", name,
			parser->first_bad_line, parser->bad_lines);
	/* The driver writes its statistics, and then a line for every image. */
	if (parser->first_stray_line && parser->status.nr_stats)
		pr_warn("%s is damaged: line %llu names a file that has no '# image' line", name,
			parser->first_stray_line);
	if (!check_rows(parser, name) || parser->version > TEXT_VERSION)
		parser->profile->incomplete = true;
	return 0;
}

static void count_rows(struct parser *parser)
{
	struct profile *profile = parser->profile;

	if (parser->is_stacks && !text_estimate_samples(&parser->rows, &parser->status))
		profile->samples_estimated = true;
	for (size_t i = 0; i < parser->rows.count; i++) {
		const struct text_row *row = &parser->rows.rows[i];

		profile->stacks[row->stack].samples += row->samples;
		profile->stacks[row->stack].weight += row->weight;
	}
	profile->inputs |= parser->is_stacks ? INPUT_STACKS : INPUT_PROFILE;
}

int load_text(struct profile *profile, const char *name, char *text, size_t size)
{
	struct parser parser = { .profile = profile, .next = text };
	char *end = text + size, *start = choose_start(text, end, &parser.end);
	bool has_tabs = memchr(text, '\t', size), has_false_start = next_start(text, end) < start;
	int err;

	if (start == end)
		return pr_err("%s is neither a recording nor the text of 'profile' or 'stacks': it has no '# oprof' line",
			      name);
	parser.is_stacks = has_prefix(start, STACKS_START);
	parser.version = strtoull(strchr(start, '=') + 1, NULL, 10);
	skip_past(&parser, start);
	if (has_false_start)
		pr_warn("%s has a false start; the profile was read from line %llu on", name,
			parser.line);

	parse_lines(&parser);
	count_rows(&parser);
	err = report_faults(&parser, name, has_tabs);
	if (!err && parser.end < end) {
		start = parser.end;
		parser.end = end;
		pr_warn("%s: another profile starts on line %llu; only the first was read", name,
			skip_past(&parser, start));
	}
	profile_merge_status(profile, &parser.status);

	profile_free(&parser.status);
	for (u32 i = 0; i < parser.nr_labels; i++)
		free(parser.labels[i].text);
	free(parser.rows.rows);
	free(parser.labels);
	hash_free(&parser.label_index);
	return err;
}
