// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/log.h"

#include "bank.h"

#define TYPE_BANK "perfmon"

static bool is_counting(const struct bank *bank, const struct bank_counter *counter)
{
	return counter->event != EVENT_NONE && counter->modes & bank->mode;
}

static uint64_t events_to_overflow(const struct bank *bank, const struct bank_counter *counter)
{
	return ((bank->overflows_at - counter->value - 1) & bank->value_mask) + 1;
}

static uint64_t events_in(struct bank_counter *counter, uint64_t cycles, uint64_t branches)
{
	if (counter->event == EVENT_BRANCHES)
		return branches;
	if (counter->event != EVENT_OTHER)
		return cycles;
	cycles += counter->spare_cycles;
	counter->spare_cycles = cycles % CYCLES_PER_OTHER;
	return cycles / CYCLES_PER_OTHER;
}

/* A branch takes at least a cycle, so for branches this errs on the early side. */
static int64_t cycles_to_overflow(const struct bank *bank, const struct bank_counter *counter)
{
	int64_t events = (int64_t)DIV_ROUND_UP(events_to_overflow(bank, counter), bank->speed);

	if (counter->event != EVENT_OTHER)
		return events;
	return events * CYCLES_PER_OTHER - counter->spare_cycles;
}

void bank_update(struct bank *bank)
{
	int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	uint64_t cycles = bank->running && now > bank->updated_ns ? now - bank->updated_ns : 0;
	uint64_t branches = *bank->branches - bank->updated_branches;
	uint32_t overflowed = 0;

	bank->updated_ns = now;
	bank->updated_branches = *bank->branches;
	for (unsigned int i = 0; i < BANK_COUNTERS_MAX; i++) {
		struct bank_counter *counter = &bank->counters[i];
		uint64_t events;

		if (!is_counting(bank, counter))
			continue;
		events = events_in(counter, cycles, branches) * bank->speed;
		if (events >= events_to_overflow(bank, counter))
			overflowed |= BIT(i);
		counter->value = (counter->value + events) & bank->value_mask;
	}
	bank->signal(bank->cpu, overflowed);
}

/* Never later than it was: moving a timer is dear, and one that is early does no harm. */
void bank_changed(struct bank *bank)
{
	int64_t soonest = INT64_MAX;

	for (unsigned int i = 0; i < BANK_COUNTERS_MAX; i++) {
		if (is_counting(bank, &bank->counters[i]))
			soonest = MIN(soonest, cycles_to_overflow(bank, &bank->counters[i]));
	}
	if (soonest != INT64_MAX && !bank->cpu->halted)
		timer_mod_anticipate(bank->timer, bank->updated_ns + soonest);
}

/* A CPU that is halted, or is waiting for its turn under -icount, counts nothing. */
void bank_set_running(struct bank *bank, bool running)
{
	bank_update(bank);
	bank->running = running;
	if (running)
		bank_changed(bank);
}

void bank_set_mode(struct bank *bank, unsigned int mode)
{
	uint32_t could_do_io = bank->cpu->can_do_io;

	if (mode == bank->mode)
		return;
	/* The whole block has been charged to the clock, and it ends here. */
	bank->cpu->can_do_io = 1;
	bank_update(bank);
	bank->mode = mode;
	bank_changed(bank);
	bank->cpu->can_do_io = could_do_io;
}

void bank_log_write(const struct bank *bank, uint32_t reg, uint64_t value)
{
	if (bank->log)
		qemu_log("cpu%d 0x%" PRIx32 " 0x%" PRIx64 "\n", bank->cpu->cpu_index, reg, value);
}

static void look_again(CPUState *cpu, run_on_cpu_data data)
{
	bank_update(data.host_ptr);
	bank_changed(data.host_ptr);
}

/* Context: The main thread. */
static void timer_expired_elsewhere(void *opaque)
{
	struct bank *bank = opaque;

	async_run_on_cpu(bank->cpu, look_again, RUN_ON_CPU_HOST_PTR(bank));
}

void bank_reset(struct bank *bank)
{
	memset(bank->counters, 0, sizeof(bank->counters));
	timer_del(bank->timer);
}

struct bank *bank_new(CPUState *cpu, const uint64_t *branches)
{
	struct bank *bank = container_of(qdev_new(TYPE_BANK), struct bank, device);

	qdev_realize_and_unref(&bank->device, NULL, &error_fatal);
	bank->cpu = cpu;
	bank->branches = branches;
	bank->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, timer_expired_elsewhere, bank);
	return bank;
}

static Property bank_properties[] = {
	DEFINE_PROP_BOOL("interrupts", struct bank, interrupts, true),
	DEFINE_PROP_UINT8("speed", struct bank, speed, 1),
	DEFINE_PROP_BOOL("log", struct bank, log, false),
	DEFINE_PROP_END_OF_LIST(),
};

static void bank_realize(DeviceState *device, Error **errp)
{
	if (!container_of(device, struct bank, device)->speed)
		error_setg(errp, "perfmon.speed must be at least 1");
}

static void bank_class_init(ObjectClass *class, void *data)
{
	DeviceClass *device_class = DEVICE_CLASS(class);

	device_class->realize = bank_realize;
	device_class->user_creatable = false;
	device_class_set_props(device_class, bank_properties);
}

static const TypeInfo bank_types[] = {
	{
		.name = TYPE_BANK,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct bank),
		.class_init = bank_class_init,
	},
};

DEFINE_TYPES(bank_types)
