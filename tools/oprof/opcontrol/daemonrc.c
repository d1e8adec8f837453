// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "opcontrol/daemonrc.h"
#include "recording/fields.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

#define BLANKS		" \t\r"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define EVENT_KEY	"CHOSEN_EVENTS"

#define KEY(name, member, type) { name, type, offsetof(struct daemonrc, member) }

static const struct field keys[] = {
	KEY("SESSION_DIR", session_dir, FIELD_TEXT),
	KEY("NR_CHOSEN", nr_events, FIELD_NUMBER),
	KEY("SEPARATE_LIB", separate_lib, FIELD_NUMBER),
	KEY("SEPARATE_KERNEL", separate_kernel, FIELD_NUMBER),
	KEY("SEPARATE_THREAD", separate_thread, FIELD_NUMBER),
	KEY("SEPARATE_CPU", separate_cpu, FIELD_NUMBER),
	KEY("VMLINUX", vmlinux, FIELD_TEXT),
	KEY("IMAGE_FILTER", image_filter, FIELD_TEXT),
	KEY("BUF_SIZE", buffer_size, FIELD_NUMBER),
	KEY("BUF_WATERSHED", buffer_watershed, FIELD_NUMBER),
	KEY("CPU_BUF_SIZE", cpu_buffer_size, FIELD_NUMBER),
	KEY("CALLGRAPH", callgraph, FIELD_NUMBER),
	{}
};

bool parse_c_number(const char *text, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 0);
	return isdigit((u8)*text) && !errno && !*end;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && strchr(BLANKS, end[-1]))
		*--end = '\0';
	return text + strspn(text, BLANKS);
}

/* As a shell would, take off quotes or else a trailing comment. */
static char *parse_value(char *value)
{
	char *end;

	value = trim(value);
	end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
	if (end) {
		*end = '\0';
		return value + 1;
	}
	for (end = value; *end; end++)
		if (*end == '#' && (end == value || isblank((u8)end[-1])))
			break;
	*end = '\0';
	return trim(value);
}

/* Returns what is wrong with the assignment, or NULL. */
static const char *assign(struct daemonrc *settings, const char *key, char *value)
{
	/* Releases differ: CHOSEN_EVENTS_0 or CHOSEN_EVENTS[0]. */
	if (!strncmp(key, EVENT_KEY, strlen(EVENT_KEY))) {
		unsigned long slot = strtoul(key + strcspn(key, "0123456789"), NULL, 10);

		if (slot >= DAEMONRC_EVENTS_MAX)
			return "there are too many events";
		settings->events[slot] = *value ? value : NULL;
		return NULL;
	}

	for (const struct field *field = keys; field->name; field++) {
		if (strcmp(key, field->name) != 0)
			continue;
		if (*value && field->type == FIELD_TEXT)
			*field_text(field, settings) = value;
		else if (*value && !parse_c_number(value, field_number(field, settings)))
			return "the value is not a number";
		return NULL;
	}

	/* OProfile wrote these two unasked, and neither matters here. */
	if (strcmp(key, "KERNEL_RANGE") != 0 && strcmp(key, "XENIMAGE") != 0 && *value)
		pr_warn("the setting %s in daemonrc is not supported, and has no effect", key);
	return NULL;
}

static const char *parse_line(struct daemonrc *settings, char *line)
{
	char *value;

	line = trim(line);
	if (!*line || *line == '#')
		return NULL;
	if (!strncmp(line, "export ", 7))
		line += 7;
	value = strchr(line, '=');
	if (!value)
		return "it is not KEY=value";
	*value++ = '\0';
	return assign(settings, trim(line), parse_value(value));
}

/* NR_CHOSEN hides later events. A file written by hand may lack it. */
static void gather_events(struct daemonrc *settings)
{
	u64 limit = min_t(u64, settings->nr_events, DAEMONRC_EVENTS_MAX);

	settings->nr_events = 0;
	for (u64 i = 0; i < limit; i++)
		if (settings->events[i])
			settings->events[settings->nr_events++] = settings->events[i];
}

int daemonrc_load(struct daemonrc *settings, const char *path)
{
	char *text = read_text_at(AT_FDCWD, path), *line;

	*settings = (struct daemonrc){
		.nr_events = DAEMONRC_EVENTS_MAX,
		.session_dir = "/var/lib/oprofile",
		.vmlinux = "none",
		.image_filter = "",
	};
	if (!text && errno != ENOENT)
		return pr_err("cannot read %s: %m", path);
	if (text && !strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);

	for (unsigned int number = 1; (line = strsep(&text, "\n")); number++) {
		const char *fault = parse_line(settings, line);

		if (fault)
			return pr_err("%s, line %u: %s", path, number, fault);
	}
	gather_events(settings);
	return 0;
}

static void print_text(FILE *out, const char *key, const char *value)
{
	const char *quote = "";

	if (strpbrk(value, " \t#\"'"))
		quote = strchr(value, '\'') ? "\"" : "'";
	fprintf(out, "%s=%s%s%s\n", key, quote, value, quote);
}

int daemonrc_save(const struct daemonrc *settings, const char *path)
{
	const char *draft = DAEMONRC ".tmp";
	FILE *out = make_directories(DAEMONRC_DIRECTORY) ? NULL : fopen(draft, "we");

	if (!out)
		return pr_err("cannot write %s: %m", path);
	for (u64 i = 0; i < settings->nr_events; i++) {
		fprintf(out, EVENT_KEY "_%llu", i);
		print_text(out, "", settings->events[i]);
	}
	for (const struct field *field = keys; field->name; field++) {
		if (field->type == FIELD_TEXT)
			print_text(out, field->name, *field_text(field, settings));
		else
			fprintf(out, "%s=%llu\n", field->name, *field_number(field, settings));
	}
	if (fclose(out) || rename(draft, path)) {
		pr_err("cannot write %s: %m", path);
		unlink(draft);
		return -1;
	}
	return 0;
}
