// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "unwind/sketch.h"
#include "util/alloc.h"

#define WINDOW_SIZE	65536
#define RULES_MAX	(1U << OPROF_UNWIND_RULE_BITS)

static u32 rule_number(struct sketch *sketch, const struct oprof_unwind_rule *rule)
{
	u64 words[sizeof(*rule) / sizeof(u64)];
	u32 hash;

	memcpy(words, rule, sizeof(words));
	hash = hash_mix(0, words[0] + 31 * words[1] + 1021 * words[2]);
	hash_for_each_match(&sketch->rule_index, hash, i)
		if (!memcmp(&sketch->rules[i], rule, sizeof(*rule)))
			return i;
	if (sketch->nr_rules == RULES_MAX)
		return 0;
	hash_add(&sketch->rule_index, hash, sketch->nr_rules);
	*array_push(sketch->rules, sketch->nr_rules) = *rule;
	return sketch->nr_rules - 1;
}

/* For both sorts of range. */
static int by_start(const void *left, const void *right)
{
	const u64 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void add_code(struct sketch *sketch, u64 start, u64 size)
{
	u64 first, last;

	if (size && segments_offset(&sketch->segments, start, &first) &&
	    segments_offset(&sketch->segments, start + size - 1, &last) && last - first == size - 1)
		*array_push(sketch->code, sketch->nr_code) = (struct range){ start, start + size };
}

void sketch_init(struct sketch *sketch)
{
	const struct segments *segments = &sketch->segments;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	rule_number(sketch, &(struct oprof_unwind_rule){});
	segments_read(&sketch->segments, sketch->elf);
	while ((section = elf_nextscn(sketch->elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_flags & SHF_EXECINSTR && header.sh_type == SHT_PROGBITS)
			add_code(sketch, header.sh_addr, header.sh_size);
	for (size_t i = 0, have_sections = sketch->nr_code; !have_sections && i < segments->count; i++)
		if (segments->headers[i].p_flags & PF_X)
			add_code(sketch, segments->headers[i].p_vaddr, segments->headers[i].p_filesz);
	if (sketch->nr_code)
		qsort(sketch->code, sketch->nr_code, sizeof(*sketch->code), by_start);
}

void sketch_destroy(struct sketch *sketch)
{
	segments_free(&sketch->segments);
	hash_free(&sketch->rule_index);
	free(sketch->code);
	free(sketch->rules);
	free(sketch->ranges);
	free(sketch->added);
	free(sketch->window);
}

void sketch_add(struct sketch *sketch, u64 start, u64 end, const struct oprof_unwind_rule *rule)
{
	struct ruled_range *last = sketch->nr_added ? &sketch->added[sketch->nr_added - 1] : NULL;

	if (start >= end)
		return;
	if (last && last->end == start && !memcmp(&sketch->rules[last->rule], rule, sizeof(*rule)))
		last->end = end;
	else
		*array_push(sketch->added, sketch->nr_added) =
			(struct ruled_range){ start, end, rule_number(sketch, rule) };
}

static bool is_in_order(const struct ruled_range *ranges, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (ranges[i].start < ranges[i - 1].start)
			return false;
	return true;
}

void sketch_commit(struct sketch *sketch)
{
	const struct ruled_range *old = sketch->ranges;
	size_t count = 0, kept = 0;
	struct ruled_range *merged;
	u64 covered = 0;

	if (!sketch->nr_added)
		return;
	if (!is_in_order(sketch->added, sketch->nr_added))
		qsort(sketch->added, sketch->nr_added, sizeof(*sketch->added), by_start);

	/* Each old range can split one new one. */
	merged = xreallocarray(NULL, 2 * sketch->nr_ranges + sketch->nr_added, sizeof(*merged));
	for (size_t i = 0; i < sketch->nr_added; i++) {
		struct ruled_range new = sketch->added[i];

		while ((new.start = max(new.start, covered)) < new.end) {
			u64 next = kept < sketch->nr_ranges ? old[kept].start : UINT64_MAX;

			if (next <= new.start)
				merged[count] = old[kept++];
			else
				merged[count] = (struct ruled_range){ new.start, min(new.end, next),
								      new.rule };
			covered = merged[count++].end;
		}
	}
	while (kept < sketch->nr_ranges)
		merged[count++] = old[kept++];

	free(sketch->ranges);
	free(sketch->added);
	sketch->ranges = merged;
	sketch->nr_ranges = count;
	sketch->added = NULL;
	sketch->nr_added = 0;
}

struct range *sketch_holes(const struct sketch *sketch, size_t *count)
{
	struct range *holes = NULL;
	size_t next = 0;
	u64 at = 0;

	*count = 0;
	for (size_t i = 0; i < sketch->nr_code; i++) {
		u64 end = sketch->code[i].end;

		for (at = max(at, sketch->code[i].start); at < end;) {
			u64 start = next < sketch->nr_ranges ? sketch->ranges[next].start : end;

			if (start <= at) {
				at = max(at, sketch->ranges[next].end);
				next++;
				continue;
			}
			*array_push(holes, *count) = (struct range){ at, min(start, end) };
			at = min(start, end);
		}
	}
	return holes;
}

/* The file is not mapped: it may be rewritten in place meanwhile. */
const u8 *sketch_read(struct sketch *sketch, u64 address, size_t size)
{
	struct range *held = &sketch->in_window;
	size_t wanted = max_t(size_t, size, WINDOW_SIZE);
	u64 offset;
	ssize_t got;

	if (!segments_offset(&sketch->segments, address, &offset))
		return NULL;
	if (offset < held->start || offset + size > held->end) {
		sketch->window = xrealloc(sketch->window, wanted);
		got = pread(sketch->fd, sketch->window, wanted, (off_t)offset);
		*held = (struct range){ offset, offset + max_t(ssize_t, got, 0) };
	}
	return offset + size <= held->end ? sketch->window + (offset - held->start) : NULL;
}

u32 sketch_read_u32(struct sketch *sketch, u64 address)
{
	const u8 *bytes = sketch_read(sketch, address, sizeof(u32));

	return bytes ? elf_number(sketch->elf, bytes, sizeof(u32)) : 0;
}
