/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's counters, whatever its registers look like. A model decodes those into
 * an event and modes for each counter, and turns overflows into its interrupt.
 *
 * Nothing is counted as it happens. The counters are brought up to date whenever
 * the CPU starts, stops, changes mode or touches one of their registers, and a
 * timer stops it at the earliest moment at which one could overflow.
 *
 * All of this runs in the CPU's own thread.
 */
#ifndef PERFMON_BANK_H
#define PERFMON_BANK_H

#include "hw/core/cpu.h"
#include "qemu/timer.h"

#define BANK_COUNTERS_MAX	18

enum bank_event {
	EVENT_NONE,
	EVENT_CYCLES,		/* one for each nanosecond that the CPU runs */
	EVENT_INSTRUCTIONS,	/* the same, which is exact under -icount shift=0 */
	EVENT_BRANCHES,		/* counted by the translated code */
	EVENT_OTHER,		/* one for every CYCLES_PER_OTHER cycles */
};

#define CYCLES_PER_OTHER	8

#define MODE_KERNEL		BIT(0)
#define MODE_USER		BIT(1)

struct bank_counter {
	uint64_t value;
	enum bank_event event;
	unsigned int modes;
	unsigned int spare_cycles;
};

struct bank {
	DeviceState device;

	/* Properties, as in "-global perfmon.speed=2". The first two make faulty CPUs. */
	bool interrupts;
	uint8_t speed;
	bool log;

	/* The model sets these. */
	struct bank_counter counters[BANK_COUNTERS_MAX];
	uint64_t value_mask;
	uint64_t overflows_at;
	/* Called after each update, with a bit for each counter that has just overflowed. */
	void (*signal)(CPUState *cpu, uint32_t overflowed);

	CPUState *cpu;
	const uint64_t *branches;
	QEMUTimer *timer;
	bool running;
	unsigned int mode;
	int64_t updated_ns;
	uint64_t updated_branches;
};

struct bank *bank_new(CPUState *cpu, const uint64_t *branches);
void bank_reset(struct bank *bank);

/* Call the first before reading or changing a counter, and the second after a change. */
void bank_update(struct bank *bank);
void bank_changed(struct bank *bank);

void bank_set_running(struct bank *bank, bool running);
/* Only between two translation blocks, or in the last instruction of one. */
void bank_set_mode(struct bank *bank, unsigned int mode);

void bank_log_write(const struct bank *bank, uint32_t reg, uint64_t value);

#endif /* PERFMON_BANK_H */
