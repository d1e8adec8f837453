// SPDX-License-Identifier: GPL-2.0
/*
 * The Pentium 4 without Hyper-Threading, after volume 3B of Intel's manual. Each counter
 * has a CCCR, which picks one of the few ESCRs that are wired to that counter. The ESCR
 * names the event and the modes, so a wrong pair counts something else, or nothing.
 */
#include "qemu/osdep.h"

#include "x86.h"

#define NR_COUNTERS		18
#define COUNTER_WIDTH		40
#define FIRST_COUNTER		0x300
#define FIRST_CCCR		0x360
#define FIRST_ESCR		0x3a0
#define RDPMC_FAST		BIT(31)

#define CCCR_ENABLE		BIT_ULL(12)
#define CCCR_ESCR_SELECT(cccr)	extract64(cccr, 13, 3)
#define CCCR_COMPARE		BIT_ULL(18)
#define CCCR_COMPLEMENT		BIT_ULL(19)
#define CCCR_THRESHOLD		MAKE_64BIT_MASK(20, 4)
#define CCCR_EDGE		BIT_ULL(24)
#define CCCR_OVF_PMI		BIT_ULL(26)
#define CCCR_OVF		BIT_ULL(31)
/* "At most 15 events in this cycle" is always true, whatever the ESCR lets through. */
#define CCCR_EVERY_CYCLE	(CCCR_COMPARE | CCCR_COMPLEMENT | CCCR_THRESHOLD)

#define ESCR_USR		BIT_ULL(2)
#define ESCR_OS			BIT_ULL(3)
#define ESCR_MASK(escr)		extract64(escr, 9, 16)
#define ESCR_EVENT(escr)	extract64(escr, 25, 6)

/* Each is the first of a pair. */
enum escr {
	BSU = 0x3a0, FSB = 0x3a2, FIRM = 0x3a4, FLAME = 0x3a6, DAC = 0x3a8, MOB = 0x3aa,
	PMH = 0x3ac, SAAT = 0x3ae, U2L = 0x3b0, BPU = 0x3b2, IS = 0x3b4, ITLB = 0x3b6,
	CRU0 = 0x3b8, IQ = 0x3ba, RAT = 0x3bc, SSU = 0x3be, MS = 0x3c0, TBPU = 0x3c2,
	TC = 0x3c4, IX = 0x3c8, ALF = 0x3ca, CRU2 = 0x3cc, CRU4 = 0x3e0,
};

/* By block of counters, and then by the CCCR's ESCR select. */
static const enum escr wiring[4][8] = {
	{ BPU, IS, MOB, ITLB, PMH, IX, FSB, BSU },
	{ MS, TC, TBPU },
	{ FLAME, FIRM, SAAT, U2L, [5] = DAC },
	{ IQ, ALF, RAT, SSU, CRU0, CRU2, CRU4 },
};

/* The events that are really counted, if all of these mask bits are set. */
static const struct {
	enum escr escr;
	unsigned int select, mask;
	enum bank_event event;
} real_events[] = {
	{ FSB,	0x13, 0x01, EVENT_CYCLES },		/* global_power_events */
	{ CRU0,	0x02, 0x01, EVENT_INSTRUCTIONS },	/* instr_retired */
	{ CRU2,	0x06, 0x0f, EVENT_BRANCHES },		/* branch_retired */
	{ TBPU,	0x04, 0x1e, EVENT_BRANCHES },		/* retired_branch_type */
};

static void netburst_reset(struct perfmon *pmu)
{
	pmu->nr_general = NR_COUNTERS;
	pmu->bank->value_mask = MAKE_64BIT_MASK(0, COUNTER_WIDTH);
}

static uint64_t *netburst_find(struct perfmon *pmu, uint32_t msr)
{
	if (msr - FIRST_COUNTER < NR_COUNTERS)
		return &pmu->bank->counters[msr - FIRST_COUNTER].value;
	if (msr - FIRST_CCCR < NR_COUNTERS)
		return &pmu->regs.control[msr - FIRST_CCCR];
	return msr - FIRST_ESCR < NR_ESCRS ? &pmu->regs.escr[msr - FIRST_ESCR] : NULL;
}

static uint32_t netburst_counter_msr(const struct perfmon *pmu, uint32_t index)
{
	index &= ~RDPMC_FAST;
	return index < NR_COUNTERS ? FIRST_COUNTER + index : 0;
}

static enum bank_event event_of(enum escr pair, uint64_t escr, uint64_t cccr)
{
	if (!ESCR_MASK(escr))
		return EVENT_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(real_events) && !(cccr & CCCR_COMPARE); i++) {
		if (real_events[i].escr == pair && real_events[i].select == ESCR_EVENT(escr) &&
		    !(real_events[i].mask & ~ESCR_MASK(escr)))
			return real_events[i].event;
	}
	return EVENT_OTHER;
}

static void netburst_decode(struct perfmon *pmu)
{
	for (unsigned int i = 0; i < NR_COUNTERS; i++) {
		struct bank_counter *counter = &pmu->bank->counters[i];
		uint64_t cccr = pmu->regs.control[i], escr;
		enum escr pair = wiring[MIN(i / 4, 3)][CCCR_ESCR_SELECT(cccr)];
		/* The upper half of a block has the second ESCR of each pair. */
		unsigned int second = i < 16 ? i / 2 % 2 : i % 2;

		counter->event = EVENT_NONE;
		if (!(cccr & CCCR_ENABLE) || !pair)
			continue;
		escr = pmu->regs.escr[pair + second - FIRST_ESCR];
		counter->event = event_of(pair, escr, cccr);
		counter->modes = modes_from(escr & ESCR_OS, escr & ESCR_USR);
		if ((cccr & (CCCR_EVERY_CYCLE | CCCR_EDGE)) == CCCR_EVERY_CYCLE) {
			counter->event = EVENT_CYCLES;
			counter->modes = MODE_KERNEL | MODE_USER;
		}
	}
}

/* A counter goes on asking for its interrupt until its flag is cleared. */
static bool netburst_overflow(struct perfmon *pmu, uint32_t counters)
{
	bool interrupt = false;

	for (unsigned int i = 0; i < NR_COUNTERS; i++) {
		uint64_t *cccr = &pmu->regs.control[i];

		if (counters & BIT(i))
			*cccr |= CCCR_OVF;
		interrupt |= *cccr & CCCR_OVF && *cccr & CCCR_OVF_PMI;
	}
	return interrupt;
}

const struct x86_model netburst_model = {
	.reset = netburst_reset,
	.find = netburst_find,
	.counter_msr = netburst_counter_msr,
	.decode = netburst_decode,
	.overflow = netburst_overflow,
	.masks_lvt = true,
};
