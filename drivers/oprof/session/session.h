/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session is one set of settings, one store and at most one run and one reader.
 * The root session always exists; the others are its instances. They share only
 * the hardware counters.
 *
 * Locks nest as: a session's, its store's, the CPU hotplug lock. No task holds the
 * locks of two sessions.
 */
#ifndef _OPROF_SESSION_SESSION_H
#define _OPROF_SESSION_SESSION_H

#include <linux/cred.h>
#include <linux/kref.h>

#include "base/error_log.h"
#include "session/member.h"
#include "session/settings.h"
#include "session/worker.h"
#include "store/store.h"

#define OPROF_SESSION_NAME_SIZE	33

/**
 * struct oprof_session - one user's profiling
 * @ref: held by the list of sessions, and by each of its files' inodes
 * @name: empty for the root
 * @uid: who made it
 * @gid: and in which group
 * @member: that user, if the session is confined to their own programs; else NULL
 * @link: on the list of instances, under that list's lock
 * @open_files: how many there are, likewise
 * @closed: it has been removed; changed under both that lock and @lock
 * @lock: guards @settings, @run, @reader and @suspended
 * @settings: constant during a run
 * @run: from enable to disable
 * @reader: who has "buffer" open
 * @suspended: the machine is going to sleep
 * @power_notifier: says so
 * @reconcile: brings the run in line with the CPUs
 * @worker: does what the samplers leave
 * @store: the samples
 * @log: the last refusals
 */
struct oprof_session {
	struct kref ref;
	char name[OPROF_SESSION_NAME_SIZE];
	kuid_t uid;
	kgid_t gid;
	struct oprof_member *member;
	struct list_head link;
	unsigned int open_files;
	bool closed;

	struct mutex lock;	/* see above */
	struct oprof_settings settings;
	struct oprof_run *run;
	struct oprof_reader *reader;
	bool suspended;

	struct notifier_block power_notifier;
	struct work_struct reconcile;
	struct oprof_worker worker;
	struct oprof_store store;
	struct oprof_error_log log;
};

extern struct oprof_session *oprof_root;

static inline bool oprof_is_confined(const struct oprof_session *session)
{
	return IS_ENABLED(CONFIG_OPROF_MEMBERS) && session->member;
}

static inline bool oprof_is_callers_own(const struct oprof_session *session)
{
	return oprof_is_confined(session) && uid_eq(session->uid, current_euid());
}

int oprof_sessions_init(void);
void oprof_sessions_exit(void);

/* The caller gets a reference. With a NULL @name, it gets one that no user can choose. */
struct oprof_session *oprof_session_create(const char *name, struct oprof_why *why);
/* Remove an instance, unless it is running or open. */
int oprof_session_try_close(struct oprof_session *session, struct oprof_why *why);
/* Remove it regardless. Its open files keep what it has sampled. */
void oprof_session_close(struct oprof_session *session);

void oprof_session_get(struct oprof_session *session);
void oprof_session_put(struct oprof_session *session);

/* Count an open file, or return false if the session has been removed. */
bool oprof_session_enter(struct oprof_session *session);
void oprof_session_leave(struct oprof_session *session);

/* Call @func, which takes no session's lock, on each instance until it fails. */
int oprof_instances_walk(int (*func)(struct oprof_session *session, void *data), void *data);

#endif /* _OPROF_SESSION_SESSION_H */
