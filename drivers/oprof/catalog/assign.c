// SPDX-License-Identifier: GPL-2.0
/*
 * Fitting events to counters is bipartite matching. Augmenting paths find a
 * fit whenever there is one, in polynomial time where backtracking has none.
 */
#include "catalog.h"

#define NOBODY 0xff

struct matching {
	__u8 owner[OPROF_COUNTER_BITS];
	__u8 counter[OPROF_COUNTERS_MAX];
};

/* Hand @counter to the event that reached it, that one's old counter on, and so on. */
static void shift_along(struct matching *m, const __u8 *reached_by, unsigned int counter)
{
	while (counter != NOBODY) {
		unsigned int event = reached_by[counter];
		unsigned int vacated = m->counter[event];

		m->owner[counter] = event;
		m->counter[event] = counter;
		counter = vacated;
	}
}

/* Returns 0, or the events that the search met: one more than their counters. */
static __u32 place(struct matching *m, const struct oprof_encoding *encodings,
		   unsigned int newcomer, __u64 excluded)
{
	__u8 queue[OPROF_COUNTERS_MAX], reached_by[OPROF_COUNTER_BITS];
	unsigned int head = 0, tail = 0;
	__u32 met = 0;

	m->counter[newcomer] = NOBODY;
	queue[tail++] = newcomer;
	while (head < tail) {
		unsigned int event = queue[head++];
		__u64 fresh = encodings[event].counters & ~excluded;

		met |= 1U << event;
		excluded |= fresh;
		for (unsigned int counter = 0; fresh; counter++, fresh >>= 1) {
			if (!(fresh & 1))
				continue;
			reached_by[counter] = event;
			if (m->owner[counter] == NOBODY) {
				shift_along(m, reached_by, counter);
				return 0;
			}
			queue[tail++] = m->owner[counter];
		}
	}
	return met;
}

/* Returns 0 if the encodings from @first on fit into the counters not @taken. */
static __u32 conflict(const struct oprof_encoding *encodings, unsigned int first,
		      unsigned int nr, __u64 taken)
{
	struct matching m;
	__u32 met = 0;

	memset(&m, NOBODY, sizeof(m));
	for (unsigned int i = first; i < nr && !met; i++) {
		if (encodings[i].counters)
			met = place(&m, encodings, i, taken);
	}
	return met;
}

__u32 oprof_assign(struct oprof_encoding *encodings, unsigned int nr)
{
	__u32 culprits = conflict(encodings, 0, nr, 0);
	__u64 taken = 0;

	if (culprits)
		return culprits;
	for (unsigned int i = 0; i < nr; i++) {
		__u64 open = encodings[i].counters & ~taken;

		for (unsigned int counter = 0; open; counter++, open >>= 1) {
			if (open & 1 && !conflict(encodings, i + 1, nr, taken | 1ULL << counter)) {
				encodings[i].counter = counter;
				taken |= 1ULL << counter;
				break;
			}
		}
	}
	return 0;
}
