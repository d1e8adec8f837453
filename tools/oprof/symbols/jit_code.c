// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <endian.h>
#include <string.h>

#include "symbols/jit_code.h"
#include "util/alloc.h"

#define FILE_SCHEME	"file://"
/* In the place of a file's name: the same as the last line's. */
#define SAME_FILE	"\xff"
/* What free() overwrites. */
#define V8_SPOILT	16

/* One frame of those that hold from @offset on. */
struct jit_position {
	u32 offset;
	u32 order;
	struct source_frame source;
};

struct reader {
	struct jit_dump *dump;
	struct jitdump_header header;
	bool swaps;
	struct jit_body next;	/* what has been said of the code that comes next */
	u64 next_address;
};

#define native(reader, field) \
	(!(reader)->swaps ? (field) : sizeof(field) == 8 ? bswap_64(field) : bswap_32(field))

/* The string at *@at, which is moved past it; NULL if there is none before @end. */
static const char *take_string(const char **at, const char *end)
{
	const char *start = *at, *nul = start < end ? memchr(start, 0, end - start) : NULL;

	*at = nul ? nul + 1 : end;
	return nul ? start : NULL;
}

static void forget_description(struct jit_body *body)
{
	free(body->positions);
	free(body->script);
	free(body->description);
	*body = (struct jit_body){};
}

static void add_position(struct jit_body *body, u32 offset, struct source_frame source)
{
	struct jit_position position = { offset, body->nr_positions, source };

	*array_push(body->positions, body->nr_positions) = position;
}

static const char *without_scheme(const char *file)
{
	return file + (strncmp(file, FILE_SCHEME, strlen(FILE_SCHEME)) ? 0 : strlen(FILE_SCHEME));
}

/*
 * Node 20 frees a script's name before it writes it, so its first bytes are anything,
 * NULs too. It ends where the next line, or the padding, begins.
 */
static const char *end_of_v8_name(const struct reader *reader, const char *name, const char *end,
				  u64 base, bool is_last)
{
	u64 address;

	while (is_last && end > name + 1 && !end[-2])
		end--;
	if (is_last)
		return end > name ? end - 1 : NULL;
	for (; end - name > (ptrdiff_t)sizeof(address); name++) {
		memcpy(&address, name + 1, sizeof(address));
		if (!*name && native(reader, address) - base < reader->next.size + JITDUMP_V8_SKEW)
			return name;
	}
	return NULL;
}

/* If it is spoilt, what is left of it may be the function's own: "JS:*f /srv/app.js:3:15". */
static const char *v8_script(struct jit_body *body, const char *name, size_t length)
{
	const char *end = body->name ? strrchr(body->name, ':') : NULL, *own;
	size_t intact = 0;

	while (intact < length && (u8)name[intact] >= ' ')
		intact++;
	end = end ? memrchr(body->name, ':', end - body->name) : NULL;
	own = end && (size_t)(end - body->name) > length ? end - length : NULL;
	if (!own || own[-1] != ' ' ||
	    (length > V8_SPOILT && memcmp(own + V8_SPOILT, name + V8_SPOILT, length - V8_SPOILT) != 0) ||
	    (intact == length && length > V8_SPOILT / 2))
		return intact == length ? name : NULL;
	body->script = body->script ?: xstrndup(own, length);
	return body->script;
}

static void read_lines(struct reader *reader, const struct jitdump_lines *lines)
{
	const char *at = (const char *)(lines + 1), *file = NULL, *name, *nul;
	const char *end = (const char *)lines + native(reader, lines->record.size);
	bool is_v8 = reader->header.padding == JITDUMP_V8_PADDING;
	u64 base = native(reader, lines->address) + (is_v8 ? JITDUMP_V8_SKEW : 0);
	struct jitdump_line line;

	for (u64 left = native(reader, lines->count); left && end - at > (ptrdiff_t)sizeof(line); left--) {
		memcpy(&line, at, sizeof(line));
		name = at + sizeof(line);
		nul = is_v8 ? end_of_v8_name(reader, name, end, base, left == 1) : memchr(name, 0, end - name);
		if (!nul || *nul)
			return;
		at = nul + 1;
		if (is_v8)
			file = v8_script(&reader->next, name, nul - name);
		else if (strcmp(name, SAME_FILE) != 0)
			file = name;
		if (native(reader, line.address) - base <= UINT32_MAX)
			add_position(&reader->next, native(reader, line.address) - base, (struct source_frame){
				.file = file && *file ? without_scheme(file) : NULL,
				.line = native(reader, line.line),
			});
	}
}

static void read_frames(struct reader *reader, const struct jitdump_frames *record, const char *end)
{
	const struct jitdump_frame *frames = (const void *)(record + 1);
	u32 nr_frames = native(reader, record->nr_frames), nr_functions = 0;
	struct source_frame *functions = NULL, function = {};
	const char *at = (const char *)frames;

	if (native(reader, record->version) != JITDUMP_FRAMES_VERSION ||
	    nr_frames > (end - at) / sizeof(*frames))
		return;
	reader->next_address = native(reader, record->address);
	reader->next.flags = native(reader, record->flags);
	for (at += nr_frames * sizeof(*frames); nr_functions < native(reader, record->nr_functions);) {
		function.function = take_string(&at, end);
		function.file = take_string(&at, end);
		if (!function.file)
			break;
		function.file = *function.file ? function.file : NULL;
		*array_push(functions, nr_functions) = function;
	}
	for (u32 i = 0; i < nr_frames; i++) {
		u32 number = native(reader, frames[i].function);

		function = number < nr_functions ? functions[number] :
						   (struct source_frame){ .function = "[unknown]" };
		function.line = native(reader, frames[i].line);
		add_position(&reader->next, native(reader, frames[i].offset), function);
	}
	free(functions);
}

static int by_offset(const void *left, const void *right)
{
	const struct jit_position *a = left, *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

static struct jit_body **find_body(const struct jit_dump *dump, u64 serial)
{
	hash_for_each_match(&dump->by_serial, hash_mix(0, serial), i)
		if (dump->bodies[i]->serial == serial)
			return &dump->bodies[i];
	return NULL;
}

static void add_code(struct jit_dump *dump, u64 start, u64 size, const struct jit_body *body)
{
	if (start + size > start)
		*array_push(dump->codes, dump->nr_codes) = (struct jit_code){ start, start + size, body };
}

/* A move is of the latest code with its serial number, so that takes the earlier one's slot. */
static void add_body(struct jit_dump *dump, struct jit_body *body)
{
	struct jit_body **slot = find_body(dump, body->serial), *last = body;

	if (slot) {
		last = *slot;
		*slot = body;
	} else {
		hash_add(&dump->by_serial, hash_mix(0, body->serial), dump->nr_bodies);
	}
	*array_push(dump->bodies, dump->nr_bodies) = last;
}

static void read_load(struct reader *reader, struct jitdump_load *load, const char *end)
{
	const char *at = (const char *)(load + 1), *name = take_string(&at, end);
	u64 address = native(reader, load->address), size = native(reader, load->size);
	struct jit_body *body = xmalloc(sizeof(*body));
	const struct jitdump_record *description;

	if (reader->next_address != address)
		forget_description(&reader->next);
	reader->next.name = name && *name ? name : NULL;
	reader->next.size = size;
	description = reader->next.description;
	if (description && native(reader, description->type) == JITDUMP_LINES)
		read_lines(reader, (const void *)description);
	*body = reader->next;
	reader->next = (struct jit_body){};
	body->load = load;
	body->bytes = size <= (u64)(end - at) ? (const u8 *)end - size : NULL;
	body->machine = reader->header.machine;
	body->is_big_endian = reader->swaps == (__BYTE_ORDER == __LITTLE_ENDIAN);
	body->serial = native(reader, load->serial);
	body->hash = hash_mix(body->hash, hash_bytes(load + 1, end - (const char *)(load + 1)));
	if (body->nr_positions)
		qsort(body->positions, body->nr_positions, sizeof(*body->positions), by_offset);
	add_body(reader->dump, body);
	add_code(reader->dump, address, size, body);
}

static void read_move(struct reader *reader, const struct jitdump_move *move)
{
	struct jit_body **body = find_body(reader->dump, native(reader, move->serial));
	u64 size = native(reader, move->size);

	add_code(reader->dump, native(reader, move->address), size,
		 body && (*body)->size == size ? *body : NULL);
}

/* Takes @record. Returns whether all that it belongs with has been read. */
static bool read_record(struct reader *reader, struct jitdump_record *record, u32 size)
{
	const char *end = (const char *)record + size;
	u32 type = native(reader, record->type);

	if (type == JITDUMP_LOAD && size >= sizeof(struct jitdump_load)) {
		read_load(reader, (void *)record, end);
		return true;
	}
	if ((type == JITDUMP_LINES && size >= sizeof(struct jitdump_lines)) ||
	    (type == JITDUMP_FRAMES && size >= sizeof(struct jitdump_frames))) {
		forget_description(&reader->next);
		reader->next.description = record;
		reader->next.hash = hash_bytes(record + 1, size - sizeof(*record));
		if (type == JITDUMP_LINES)
			reader->next_address = native(reader, ((struct jitdump_lines *)record)->address);
		else
			read_frames(reader, (void *)record, end);
		return false;
	}
	if (type == JITDUMP_MOVE && size >= sizeof(struct jitdump_move))
		read_move(reader, (void *)record);
	free(record);
	return !reader->next.description;
}

static bool read_header(struct reader *reader, FILE *file)
{
	struct jitdump_header *header = &reader->header;

	if (fseeko(file, 0, SEEK_SET) || fread(header, sizeof(*header), 1, file) != 1)
		return false;
	reader->swaps = header->magic != JITDUMP_MAGIC;
	header->size = native(reader, header->size);
	header->machine = native(reader, header->machine);
	header->padding = native(reader, header->padding);
	return native(reader, header->magic) == JITDUMP_MAGIC && header->size >= sizeof(*header) &&
	       native(reader, header->version) == JITDUMP_VERSION;
}

off_t jit_dump_read(struct jit_dump *dump, FILE *file, off_t from)
{
	struct reader reader = { .dump = dump };
	struct jitdump_record head, *record;

	if (!read_header(&reader, file) || fseeko(file, from ?: reader.header.size, SEEK_SET))
		return from;
	while (ftello(file) < JITDUMP_SIZE_MAX && fread(&head, sizeof(head), 1, file) == 1) {
		u32 size = native(&reader, head.size);

		if (size < sizeof(head) || size > JITDUMP_RECORD_MAX ||
		    native(&reader, head.type) == JITDUMP_CLOSE)
			break;
		record = memcpy(xmalloc(size), &head, sizeof(head));
		if (fread(record + 1, 1, size - sizeof(head), file) != size - sizeof(head)) {
			free(record);
			break;
		}
		if (read_record(&reader, record, size))
			from = ftello(file);
	}
	forget_description(&reader.next);
	return from;
}

void jit_dump_free(struct jit_dump *dump)
{
	for (u32 i = 0; i < dump->nr_bodies; i++) {
		free(dump->bodies[i]->load);
		forget_description(dump->bodies[i]);
		free(dump->bodies[i]);
	}
	free(dump->bodies);
	free(dump->codes);
	hash_free(&dump->by_serial);
	*dump = (struct jit_dump){};
}

unsigned int jit_code_source(const struct jit_code *code, u64 address,
			     struct source_frame frames[SOURCE_DEPTH_MAX])
{
	const struct jit_position *positions = code->body->positions;
	u32 end = count_before(i, code->body->nr_positions,
			       positions[i].offset <= address - code->start);
	u32 first, count;

	if (!end)
		return 0;

	/* Of plain lines at one offset, all but the last have no code. */
	for (first = end - 1; first && positions[first].source.function; first--)
		if (positions[first - 1].offset != positions[first].offset)
			break;
	count = min_t(u32, end - first, SOURCE_DEPTH_MAX);
	for (u32 i = 0; i < count; i++)
		frames[i] = positions[i == count - 1 ? end - 1 : first + i].source;
	frames[count - 1].function = NULL;
	return count;
}
