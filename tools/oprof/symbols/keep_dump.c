// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/keep_dump.h"
#include "util/alloc.h"
#include "util/errand.h"

/* The JVM tells of code only once it runs. */
#define LATENESS		(3 * NSEC_PER_SEC)
#define ENTRIES_MAX		(1 << 21)
#define ENTRIES_PER_PROGRESS	1024
#define PICK_SIZE_MAX		(64 << 20)
/* After so many comparisons in one pick, all code that was ever at an address is taken. */
#define STEPS_MAX		(1 << 26)

struct extent {
	u32 offset, size;
};

struct dump_entry {
	u64 start, end;
	u64 time;
	u64 serial;
	struct extent load;	/* with the records that describe it */
	struct extent move;	/* empty where it was loaded */
	bool is_chosen, is_picked;
};

struct sighting {
	u64 address;
	struct period period;
	bool is_settled;	/* the code that was there when the period began has been found */
};

union record {
	struct jitdump_record common;
	struct jitdump_load load;
	struct jitdump_move move;
};

static bool read_at(FILE *dump, off_t offset, void *to, size_t size)
{
	return !fseeko(dump, offset, SEEK_SET) && fread(to, size, 1, dump) == 1;
}

static void read_header(struct dump_picker *picker, FILE *dump)
{
	struct jitdump_header *header = &picker->header;

	if (!read_at(dump, 0, header, sizeof(*header)))
		return;
	if (header->magic != JITDUMP_MAGIC || header->size < sizeof(*header))
		picker->problem = "has no header";
	else if (header->version != JITDUMP_VERSION)
		picker->problem = "is of an unknown version";
	picker->indexed = header->size;
	picker->described_from = header->size;
	picker->is_untimed = header->flags & JITDUMP_OWN_CLOCK;
	header->size = sizeof(*header);
}

static struct dump_entry *find_load(const struct dump_picker *picker, u64 serial)
{
	hash_for_each_match(&picker->by_serial, hash_mix(0, serial), i)
		if (picker->entries[i].serial == serial)
			return &picker->entries[i];
	return NULL;
}

static void add_load(struct dump_picker *picker, const struct jitdump_load *load)
{
	off_t from = picker->described_from;

	if (picker->indexed - from > JITDUMP_RECORD_MAX)
		from = picker->indexed;
	if (!find_load(picker, load->serial))
		hash_add(&picker->by_serial, hash_mix(0, load->serial), picker->nr_entries);
	*array_push(picker->entries, picker->nr_entries) = (struct dump_entry){
		load->address, load->address + load->size, load->record.time, load->serial,
		.load = { from, picker->indexed + load->record.size - from },
	};
}

static void add_move(struct dump_picker *picker, const struct jitdump_move *move)
{
	const struct dump_entry *source = find_load(picker, move->serial);
	struct extent load = source ? source->load : (struct extent){};

	*array_push(picker->entries, picker->nr_entries) = (struct dump_entry){
		move->address, move->address + move->size, move->record.time, move->serial,
		load, { picker->indexed, move->record.size }, false, false,
	};
}

static void index_record(struct dump_picker *picker, const union record *record, struct period life)
{
	const struct jitdump_record *common = &record->common;

	picker->is_closed = common->type == JITDUMP_CLOSE;
	if (common->type == JITDUMP_LOAD && common->size >= sizeof(record->load))
		add_load(picker, &record->load);
	else if (common->type == JITDUMP_MOVE && common->size >= sizeof(record->move))
		add_move(picker, &record->move);
	else
		return;
	picker->described_from = picker->indexed + common->size;
	picker->is_untimed |= common->time < life.since || common->time > life.until;
	picker->has_news = true;
}

static void index_dump(struct dump_picker *picker, FILE *dump, off_t size, struct period life)
{
	union record record;

	if (size < picker->indexed)
		dump_picker_forget(picker);
	if (!picker->indexed && !picker->problem)
		read_header(picker, dump);

	for (u32 count = 1; picker->indexed && !picker->problem && !picker->is_closed; count++) {
		off_t left = size - picker->indexed;

		if (count % ENTRIES_PER_PROGRESS == 0)
			errand_progress();
		if (left < (off_t)sizeof(record.common) ||
		    !read_at(dump, picker->indexed, &record, min_t(off_t, left, sizeof(record))))
			return;
		if (record.common.size < sizeof(record.common) || record.common.size > JITDUMP_RECORD_MAX)
			picker->problem = "has a record of an impossible size";
		else if (picker->nr_entries == ENTRIES_MAX)
			picker->problem = "has over two million functions";
		if (picker->problem || record.common.size > left)
			return;
		index_record(picker, &record, life);
		picker->indexed += record.common.size;
	}
}

static struct sighting *first_from(const struct dump_picker *picker, u64 address)
{
	return picker->wanted +
	       count_before(i, picker->nr_wanted, picker->wanted[i].address < address);
}

/* Code is never said to be freed: it is there until other code is. So go back from the newest. */
static void choose(struct dump_picker *picker)
{
	const struct sighting *end = picker->wanted + picker->nr_wanted;
	u32 steps = picker->is_untimed ? STEPS_MAX : 0;

	for (size_t i = 0; i < picker->nr_wanted; i++)
		picker->wanted[i].is_settled = false;
	for (u32 i = picker->nr_entries; i--;) {
		struct dump_entry *entry = &picker->entries[i];
		struct sighting *seen = first_from(picker, entry->start);

		for (; seen < end && seen->address < entry->end; seen++, steps++) {
			if (steps == STEPS_MAX) {
				entry->is_chosen = true;
				break;
			}
			if (seen->is_settled || entry->time > seen->period.until + LATENESS)
				continue;
			entry->is_chosen = true;
			seen->is_settled = entry->time <= seen->period.since;
		}
	}
}

static bool copy_entry(const struct dump_entry *entry, FILE *dump, FILE *out)
{
	size_t size = (size_t)entry->load.size + entry->move.size;
	char *bytes = xmalloc(size);
	bool is_read = (!entry->load.size || read_at(dump, entry->load.offset, bytes, entry->load.size)) &&
		       (!entry->move.size ||
			read_at(dump, entry->move.offset, bytes + entry->load.size, entry->move.size));

	if (is_read)
		fwrite(bytes, size, 1, out);
	free(bytes);
	errand_progress();
	return is_read;
}

void dump_picker_pick(struct dump_picker *picker, FILE *dump, off_t size, struct period life,
		      FILE *out)
{
	/* What stdio has read ahead may be out of date. */
	fflush(dump);
	index_dump(picker, dump, min_t(off_t, size, JITDUMP_SIZE_MAX), life);
	if (!picker->has_news || !picker->nr_wanted)
		return;

	choose(picker);
	for (u32 i = 0; i < picker->nr_entries; i++) {
		struct dump_entry *entry = &picker->entries[i];

		if (!entry->is_chosen || entry->is_picked)
			continue;
		if (ftello(out) > PICK_SIZE_MAX || !copy_entry(entry, dump, out))
			return;
		entry->is_picked = true;
	}
	picker->has_news = false;
}

static int ascending(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

void dump_picker_want(struct dump_picker *picker, const u64 *addresses, size_t count,
		      struct period period)
{
	size_t total = picker->nr_wanted + count;
	struct sighting *last;

	if (!count)
		return;
	picker->wanted = xreallocarray(picker->wanted, total, sizeof(*picker->wanted));
	for (size_t i = 0; i < count; i++)
		picker->wanted[picker->nr_wanted + i] = (struct sighting){ addresses[i], period, false };
	qsort(picker->wanted, total, sizeof(*picker->wanted), ascending);

	last = picker->wanted;
	for (const struct sighting *next = last + 1; next < picker->wanted + total; next++) {
		if (next->address != last->address)
			*++last = *next;
		last->period.since = min(last->period.since, next->period.since);
		last->period.until = max(last->period.until, next->period.until);
	}
	picker->nr_wanted = last + 1 - picker->wanted;
	picker->has_news = true;
}

void dump_picker_unpick(struct dump_picker *picker)
{
	for (u32 i = 0; i < picker->nr_entries; i++) {
		picker->entries[i].is_chosen = false;
		picker->entries[i].is_picked = false;
	}
	picker->has_news = true;
}

void dump_picker_restart(struct dump_picker *picker, u64 now)
{
	size_t left = 0;

	for (size_t i = 0; i < picker->nr_wanted; i++) {
		const struct sighting *seen = &picker->wanted[i];

		if (!seen->is_settled && seen->period.until + LATENESS > now)
			picker->wanted[left++] = *seen;
	}
	picker->nr_wanted = left;
	dump_picker_unpick(picker);
}

void dump_picker_forget(struct dump_picker *picker)
{
	free(picker->entries);
	hash_free(&picker->by_serial);
	*picker = (struct dump_picker){ .wanted = picker->wanted, .nr_wanted = picker->nr_wanted };
}

void dump_picker_free(struct dump_picker *picker)
{
	dump_picker_forget(picker);
	free(picker->wanted);
	*picker = (struct dump_picker){};
}
