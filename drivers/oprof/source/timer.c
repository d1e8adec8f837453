// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>

#include "base/compat.h"
#include "source/timer.h"

/* Without "hard", PREEMPT_RT would run it in a thread, and we would sample that. */
#define MODE		HRTIMER_MODE_REL_PINNED_HARD

/* Below this period, taking a sample can itself fill most of one. */
#define SHORT_PERIOD	(100 * NSEC_PER_USEC)
/* A tick that is later than this was held up by something other than its own entry. */
#define ENTRY_MAX	(250 * NSEC_PER_USEC)
#define SLOW_TICKS_MAX	8
#define PAUSE_MAX	(10 * NSEC_PER_MSEC)

/*
 * Nothing else keeps a timer from starving its CPU. When tick after tick is done
 * late, pause for as long as they took. The next sample stands for the pause too.
 * Return whether it pauses.
 *
 * Context: Hard IRQ.
 */
static bool throttle(struct oprof_timer *timer, ktime_t due, ktime_t begun)
{
	bool suspect = timer->period < SHORT_PERIOD || begun - due > timer->period / 8;
	ktime_t done = suspect ? ktime_get() : begun;
	u64 pause;

	due = max_t(ktime_t, due, begun - ENTRY_MAX);
	if (likely(done - due <= timer->period / 2)) {
		timer->slow_ticks = 0;
		return false;
	}
	if (!timer->slow_ticks++)
		timer->slow_since = due;
	if (timer->slow_ticks < SLOW_TICKS_MAX)
		return false;

	timer->slow_ticks = 0;
	pause = min_t(u64, done - timer->slow_since, PAUSE_MAX);
	timer->skipped = div64_u64(pause, timer->period);
	hrtimer_add_expires_ns(&timer->hrtimer, timer->skipped * timer->period);
	return timer->skipped;
}

/*
 * The time to the next tick. Each period gets one tick, so the rate is exact, but
 * at a phase that is a quarter to three quarters on from the last one's.
 */
static u64 next_interval(struct oprof_source *source)
{
	struct oprof_timer *timer = &source->timer;
	u32 before = timer->phase;

	if (!timer->varies)
		return timer->period;
	timer->phase += timer->period / 4 + oprof_source_random(source, timer->period / 2);
	if (timer->phase >= timer->period)
		timer->phase -= timer->period;
	return timer->period + timer->phase - before;
}

/* Context: Hard IRQ. */
static enum hrtimer_restart tick(struct hrtimer *hrtimer)
{
	struct oprof_source *source = container_of(hrtimer, struct oprof_source, timer.hrtimer);
	ktime_t due = hrtimer_get_expires(hrtimer), now = ktime_get();
	struct oprof_timer *timer = &source->timer;
	struct pt_regs *regs = get_irq_regs();
	u64 weight = (1 + timer->skipped) * timer->period, late = 0;

	timer->skipped = 0;
	hrtimer_add_expires_ns(hrtimer, next_interval(source));
	if (unlikely(hrtimer_get_expires(hrtimer) <= now))
		late = hrtimer_forward(hrtimer, now, timer->period) * timer->period;

	if (unlikely(!regs)) {
		oprof_sample_drop(&source->inlet, OPROF_STAT_LOST_NO_REGS);
	} else if (!oprof_sample_try_plain(&source->inlet, false, regs, weight)) {
		if (unlikely(!source->inlet.wanted[!!user_mode(regs)]))
			timer->excluded += weight + late;
		oprof_sample_take(&source->inlet, regs, weight);
	}
	if (unlikely(late) && regs)
		oprof_sample_late(&source->inlet, regs, late);

	if (throttle(timer, due, now))
		source->throttled++;
	return HRTIMER_RESTART;
}

void oprof_timer_init(struct oprof_source *source)
{
	oprof_hrtimer_setup(&source->timer.hrtimer, tick, MODE);
}

/* Going offline would move the timer to another CPU, pinned or not. */
void oprof_timer_cpu_down(struct oprof_source *source)
{
	if (hrtimer_cancel(&source->timer.hrtimer))
		WRITE_ONCE(source->timer.stopped, ktime_get());
}

static int timer_open(struct oprof_source *source, const struct oprof_request *request,
		      struct oprof_encoding *encoding, struct oprof_why *why)
{
	encoding->tick_ns = hrtimer_resolution > 1 ? hrtimer_resolution : 0;
	source->timer.period = oprof_timer_period(request, encoding->tick_ns);
	source->timer.varies = !request->count && !encoding->tick_ns;
	source->timer.phase = 0;
	source->inlet.in_scheduler = false;
	source->arrival = "timer";
	return 0;
}

static void timer_prepare(struct oprof_source *source)
{
	source->harvested = (struct oprof_tally) {};
	source->timer.excluded = 0;
	source->throttled = 0;
	source->timer.slow_ticks = 0;
	source->timer.skipped = 0;
	source->timer.stopped = 0;
}

/* Context: Hard IRQ. */
static void timer_start(struct oprof_source *source)
{
	source->started = ktime_get();
	hrtimer_start(&source->timer.hrtimer, source->timer.period, MODE);
}

static bool timer_read(struct oprof_source *source, struct oprof_tally *tally)
{
	u64 excluded = READ_ONCE(source->timer.excluded);
	u64 elapsed = (READ_ONCE(source->timer.stopped) ?: ktime_get()) - source->started;

	*tally = (struct oprof_tally) {
		/* A tick excludes a whole period at once; the total must not go back. */
		.events = max(elapsed - excluded, source->harvested.events),
		.enabled = elapsed,
		.running = elapsed,
		.throttled = READ_ONCE(source->throttled),
	};
	return true;
}

static void timer_close(struct oprof_source *source)
{
	hrtimer_cancel(&source->timer.hrtimer);
}

const struct oprof_source_ops oprof_timer_ops = {
	.open = timer_open,
	.prepare = timer_prepare,
	.start = timer_start,
	.read = timer_read,
	.close = timer_close,
};
