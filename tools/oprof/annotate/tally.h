/* SPDX-License-Identifier: GPL-2.0 */
/* A model's samples, added up by function and by address. */
#ifndef OPROF_ANNOTATE_TALLY_H
#define OPROF_ANNOTATE_TALLY_H

#include "model/model.h"

/* These come in rows, with one for each event. */
struct count {
	u64 samples;
	u64 weight;
};

/* A sampled address. */
struct spot {
	u32 place;
	u64 address;
	bool is_elsewhere;	/* not in the code of its subject, but in another copy */
	const char *file;	/* of its innermost frame; or NULL */
	unsigned int line;
	struct count *counts;
};

struct instruction;

/* A function with samples. */
struct subject {
	const struct function *function;
	struct count *counts;
	struct spot *spots;
	u32 nr_spots;

	/* From subject_locate(): */
	struct binary *binary;		/* NULL in a runtime */
	const struct jit_code *code;	/* there, the copy with the most samples; or NULL */
	u64 start, end;
	const char *file;	/* where it is defined; or NULL */
	unsigned int line;

	/* From disassemble(): */
	struct instruction *instructions;
	u32 nr_instructions;
};

struct tally {
	struct model *model;
	u32 nr_events;
	struct count *totals;
	struct subject *subjects;	/* hottest first; idle time counts for nothing in that */
	u32 nr_subjects;
};

void tally_init(struct tally *tally, struct model *model);
void tally_free(struct tally *tally);

struct count *counts_new(const struct tally *tally);
void counts_add(const struct tally *tally, struct count *sum, const struct count *part);
/* Of all the event's weight, in percent. */
double count_share(const struct tally *tally, const struct count *counts, u32 event);

/*
 * Finds the subject's code and its spots' addresses and lines, and sorts the spots.
 * Those that cannot be placed are dropped. Returns whether any are left.
 */
bool subject_locate(const struct tally *tally, struct subject *subject);
/* source_at() for an address in a located subject's code. */
unsigned int subject_source(const struct subject *subject, u64 address,
			    struct source_frame frames[SOURCE_DEPTH_MAX]);

#endif
