// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "push/spool.h"
#include "recording/load.h"
#include "recording/series.h"
#include "util/clock.h"
#include "util/error.h"

#define DOUBLINGS_MAX 6

enum outcome { OUTCOME_ANSWERED, OUTCOME_LATE, OUTCOME_GAVE_UP };

void spool_sleep(u64 ns)
{
	nanosleep(&(struct timespec){ (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) }, NULL);
}

/* To stop halfway through an interval would send its first half twice. */
static void hold_signals(bool hold)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

/* Up to half as long again, so that a fleet does not come back all at once. */
static void back_off(const struct spool *spool, u64 failures, u64 at_least, const char *name,
		     const char *cause)
{
	u64 wait = max(spool->retry_delay << min_t(u64, failures, DOUBLINGS_MAX), at_least);

	wait += clock_ns(CLOCK_MONOTONIC) / 1000 % 500 * (wait / 1000);
	pr_warn("%s: %s; trying again in %.1f s", name, cause, (double)wait / NSEC_PER_SEC);
	hold_signals(false);
	spool_sleep(wait);
	hold_signals(true);
}

static bool is_too_old(const struct spool *spool, const struct series_member *member)
{
	/* Without a time it is unreadable, and loading it will say why. */
	return member->start_time &&
	       member->start_time + spool->max_age < clock_ns(CLOCK_REALTIME);
}

static enum outcome send_part(struct spool *spool, const struct series_member *member,
			      const struct part *part, struct answer *answer)
{
	for (u64 failures = 0;; failures++) {
		server_post(&spool->server, &part->request, answer);
		if (answer->verdict == VERDICT_TAKEN || answer->verdict == VERDICT_REFUSED)
			return OUTCOME_ANSWERED;
		if (!spool->follows &&
		    (answer->verdict == VERDICT_MISTAKE || failures == spool->retries)) {
			pr_err("cannot send %s, which is left for the next run: %s",
			       basename(member->path), answer->text);
			return OUTCOME_GAVE_UP;
		}
		back_off(spool, failures, answer->retry_after, basename(member->path), answer->text);
		if (is_too_old(spool, member))
			return OUTCOME_LATE;
	}
}

static enum outcome send_interval(struct spool *spool, const struct series_member *member,
				  const struct interval *interval)
{
	struct answer answer, refusal = {};
	u64 samples = 0, refused = 0;

	for (u32 i = 0; i < interval->nr_parts; i++) {
		const struct part *part = &interval->parts[i];
		enum outcome outcome = send_part(spool, member, part, &answer);

		if (outcome != OUTCOME_ANSWERED)
			return outcome;
		samples += part->samples;
		if (answer.verdict == VERDICT_REFUSED) {
			refused += part->samples;
			refusal = answer;
		}
	}
	if (refused)
		pr_err("%s: the server refused %llu of %llu samples: %s", basename(member->path),
		       refused, samples, refusal.text);
	else
		pr_info("%s: sent %llu samples in %u profile%s", basename(member->path), samples,
			interval->nr_parts, interval->nr_parts == 1 ? "" : "s");
	spool->lost_samples |= !!refused;
	return OUTCOME_ANSWERED;
}

/* To go on without the mark would send the interval again at every look. */
static int mark(struct spool *spool, enum fate fate, const char *name)
{
	for (u64 failures = 0; ledger_add(&spool->ledger, fate, name); failures++) {
		char cause[ANSWER_MAX];

		snprintf(cause, sizeof(cause), "cannot write in %s: %m", spool->ledger.path);
		if (!spool->follows)
			return pr_err("%s: %s", name, cause);
		back_off(spool, failures, 0, name, cause);
	}
	spool->lost_samples |= fate != FATE_DONE;
	return 0;
}

static int mark_late(struct spool *spool, const char *name, u64 *nr_late)
{
	if (ledger_has(&spool->ledger, FATE_LATE, name))
		return 0;
	++*nr_late;
	return mark(spool, FATE_LATE, name);
}

static int push_member(struct spool *spool, const struct series_member *member, u64 *nr_late)
{
	const char *name = basename(member->path);
	struct interval interval;
	enum outcome outcome;

	if (is_too_old(spool, member))
		return mark_late(spool, name, nr_late);
	if (access(member->path, F_OK) && errno == ENOENT) {
		pr_err("%s was removed before it could be sent", name);
		spool->lost_samples = true;
		return 0;
	}
	if (interval_load(&interval, member, &spool->packing))
		return mark(spool, FATE_UNUSABLE, name);

	hold_signals(true);
	outcome = send_interval(spool, member, &interval);
	interval_free(&interval);
	if (outcome == OUTCOME_GAVE_UP)
		return -1;
	return outcome == OUTCOME_LATE ? mark_late(spool, name, nr_late) : mark(spool, FATE_DONE, name);
}

static bool is_settled(const struct spool *spool, const char *name)
{
	return ledger_has(&spool->ledger, FATE_DONE, name) ||
	       ledger_has(&spool->ledger, FATE_UNUSABLE, name);
}

/* Long retries let the recorder make intervals and remove them between two listings. */
static void report_gap(struct spool *spool, u64 oldest_serial)
{
	if (!spool->last_serial || oldest_serial <= spool->last_serial + 1)
		return;
	pr_err("intervals that were removed before they could be sent: %llu",
	       oldest_serial - spool->last_serial - 1);
	spool->last_serial = oldest_serial - 1;
}

int spool_drain(struct spool *spool)
{
	size_t count = 0;
	struct series_member *members = series_list(spool->series, &count);
	u64 nr_late = 0;
	int error = 0;

	if (count)
		report_gap(spool, members[0].serial);
	for (size_t i = 0; !error && i < count; i++) {
		if (!is_settled(spool, basename(members[i].path))) {
			if (recording_is_live(members[i].path))
				continue;
			error = push_member(spool, &members[i], &nr_late);
			hold_signals(false);
		}
		spool->last_serial = max(spool->last_serial, members[i].serial);
	}
	if (nr_late)
		pr_err("intervals that were not sent, being older than --max-age: %llu", nr_late);
	if (count)
		ledger_prune(&spool->ledger, members[0].path);
	series_free(members, count);
	return error;
}
