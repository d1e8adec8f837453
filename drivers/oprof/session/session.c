// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/memcontrol.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "session/confine.h"
#include "session/hotplug.h"
#include "session/reader.h"
#include "session/run.h"
#include "session/session.h"

static unsigned int max_instances = 64;
module_param(max_instances, uint, 0644);
MODULE_PARM_DESC(max_instances, "How many sessions there can be besides the root");

struct oprof_session *oprof_root __ro_after_init;

/* Nests inside a session's lock. */
static DEFINE_MUTEX(instances_lock);
static LIST_HEAD(instances);
static unsigned int nr_instances;	/* less the members', which have a limit of their own */
static u64 last_private;

static struct oprof_session *allocate(void)
{
	struct oprof_session *session = kvzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return NULL;
	if (oprof_store_init(&session->store)) {
		kvfree(session);
		return NULL;
	}
	kref_init(&session->ref);
	mutex_init(&session->lock);
	session->settings = oprof_initial_settings;
	oprof_worker_init(&session->worker, &session->store);
	oprof_error_log_init(&session->log);
	oprof_hotplug_attach(session);
	return session;
}

static void release(struct kref *ref)
{
	struct oprof_session *session = container_of(ref, struct oprof_session, ref);

	oprof_hotplug_detach(session);
	oprof_store_destroy(&session->store);
	oprof_settings_destroy(&session->settings);
	mem_cgroup_put(session->store.memcg);
	if (session->member)
		oprof_member_put(session->member);
	kvfree(session);
}

void oprof_session_get(struct oprof_session *session)
{
	kref_get(&session->ref);
}

/* Context: Process context, with none of our locks held. */
void oprof_session_put(struct oprof_session *session)
{
	kref_put(&session->ref, release);
}

static int check_name(const char *name, struct oprof_why *why)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

	if (strlen(name) >= OPROF_SESSION_NAME_SIZE)
		return oprof_fail(why, -ENAMETOOLONG,
				  "a session's name has at most %d characters: choose a shorter one",
				  OPROF_SESSION_NAME_SIZE - 1);
	if (name[strspn(name, allowed)] || *name == '.' || *name == '-')
		return oprof_fail(why, -EINVAL,
				  "\"%s\" cannot name a session: use ASCII letters, digits and '_', and after the first also '-' and '.'",
				  name);
	return 0;
}

/* The directory keeps the names unique. */
static int enlist(struct oprof_session *session, const char *name, struct oprof_why *why)
{
	unsigned int limit = READ_ONCE(max_instances);

	lockdep_assert_held(&instances_lock);
	if (!session->member && nr_instances >= limit)
		return oprof_fail(why, -ENOSPC,
				  "there are %u sessions besides the root already: remove one, or raise the module parameter \"max_instances\"",
				  nr_instances);

	if (name)
		strscpy(session->name, name, sizeof(session->name));
	else
		snprintf(session->name, sizeof(session->name), "@%llu", ++last_private);
	oprof_session_get(session);
	list_add_tail(&session->link, &instances);
	nr_instances += !session->member;
	return 0;
}

static int confine(struct oprof_session *session, struct oprof_why *why)
{
	struct oprof_member *member = oprof_member_get(why);

	if (IS_ERR(member))
		return PTR_ERR(member);
	session->member = member;
	session->store.quota = &member->memory;
	session->store.memcg = get_mem_cgroup_from_mm(current->mm);
	if (oprof_is_confined(session))
		oprof_confine_init(session);
	return 0;
}

struct oprof_session *oprof_session_create(const char *name, struct oprof_why *why)
{
	struct oprof_session *session;
	int err = name ? check_name(name, why) : 0;

	if (err)
		return ERR_PTR(err);
	session = allocate();
	if (!session)
		return ERR_PTR(-ENOMEM);
	current_euid_egid(&session->uid, &session->gid);

	mutex_lock(&oprof_root->lock);
	oprof_settings_copy_sizes(&session->settings, oprof_lasting_settings(oprof_root));
	mutex_unlock(&oprof_root->lock);

	/* Not by oprof_is_member(): the group may have been changed since the caller was let in. */
	if (!oprof_is_privileged())
		err = confine(session, why);
	mutex_lock(&instances_lock);
	err = err ?: enlist(session, name, why);
	mutex_unlock(&instances_lock);
	if (err) {
		oprof_session_put(session);
		return ERR_PTR(err);
	}
	return session;
}

/* The caller puts the list's reference, once it has dropped both locks. */
static void delist(struct oprof_session *session)
{
	lockdep_assert_held(&session->lock);
	lockdep_assert_held(&instances_lock);
	WRITE_ONCE(session->closed, true);
	list_del(&session->link);
	nr_instances -= !session->member;
}

static int check_unused(const struct oprof_session *session, struct oprof_why *why)
{
	const struct oprof_reader *reader = session->reader;

	if (session->closed)
		return -ENOENT;
	if (reader)
		return oprof_fail(why, -EBUSY,
				  "process %d (%s) is reading the session: stop that first",
				  pid_vnr(reader->owner.pid), reader->owner.comm);
	if (session->run)
		return oprof_fail(why, -EBUSY,
				  "the session is running: write 0 to its enable first");
	if (session->open_files)
		return oprof_fail(why, -EBUSY, "a file of the session is open: close that first");
	return 0;
}

int oprof_session_try_close(struct oprof_session *session, struct oprof_why *why)
{
	int err;

	mutex_lock(&session->lock);
	mutex_lock(&instances_lock);
	err = check_unused(session, why);
	if (!err)
		delist(session);
	mutex_unlock(&instances_lock);
	mutex_unlock(&session->lock);

	if (!err)
		oprof_session_put(session);
	return err;
}

void oprof_session_close(struct oprof_session *session)
{
	mutex_lock(&session->lock);
	mutex_lock(&instances_lock);
	delist(session);
	mutex_unlock(&instances_lock);
	oprof_run_stop(session);
	mutex_unlock(&session->lock);

	/* A reader must not wait for another run. */
	mutex_lock(&session->store.lock);
	oprof_store_wake_reader(&session->store);
	mutex_unlock(&session->store.lock);
	oprof_session_put(session);
}

bool oprof_session_enter(struct oprof_session *session)
{
	bool alive;

	mutex_lock(&instances_lock);
	alive = !session->closed;
	session->open_files += alive;
	mutex_unlock(&instances_lock);
	return alive;
}

void oprof_session_leave(struct oprof_session *session)
{
	mutex_lock(&instances_lock);
	session->open_files--;
	mutex_unlock(&instances_lock);
}

int oprof_instances_walk(int (*func)(struct oprof_session *session, void *data), void *data)
{
	struct oprof_session *session;
	int err = 0;

	mutex_lock(&instances_lock);
	list_for_each_entry(session, &instances, link)
		err = err ?: func(session, data);
	mutex_unlock(&instances_lock);
	return err;
}

int __init oprof_sessions_init(void)
{
	oprof_root = allocate();
	return oprof_root ? 0 : -ENOMEM;
}

/* Sessions and their runs outlive the last unmount, so some may still be going on. */
void oprof_sessions_exit(void)
{
	while (!list_empty(&instances))
		oprof_session_close(list_first_entry(&instances, struct oprof_session, link));

	mutex_lock(&oprof_root->lock);
	oprof_run_stop(oprof_root);
	mutex_unlock(&oprof_root->lock);
	oprof_session_put(oprof_root);
}
