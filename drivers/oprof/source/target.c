// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/delay.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/user_namespace.h>

#include "base/compat.h"
#include "base/error_log.h"
#include "source/target.h"

/* An exec can hang in a filesystem, and our caller holds its session's lock. */
#define EXEC_TRIES	100
#define EXEC_WAIT_MS	20

static bool has_owners_ids(const struct oprof_target *target, const struct cred *cred)
{
	if (!uid_eq(cred->uid, target->uid) || !uid_eq(cred->euid, target->uid) ||
	    !uid_eq(cred->suid, target->uid) || !gid_eq(cred->gid, target->gid) ||
	    !gid_eq(cred->egid, target->gid) || !gid_eq(cred->sgid, target->gid))
		return false;
	/* In a namespace of their own, a user has every capability already. */
	if (cred->user_ns != &init_user_ns)
		return uid_eq(cred->user_ns->owner, target->uid);
	return cap_isclear(cred->cap_permitted);
}

/* With fs.suid_dumpable=1, nothing else marks one that has dropped its privilege. */
static bool runs_setid_program(struct mm_struct *mm)
{
	struct file *program = rcu_dereference(mm->exe_file);
	struct inode *inode = program ? READ_ONCE(program->f_inode) : NULL;

	return !inode || READ_ONCE(inode->i_mode) & (S_ISUID | S_ISGID);
}

/* Return what @task, whose @mm may be NULL, is that keeps it from being sampled, or NULL. */
static const char *objection(const struct oprof_target *target, struct task_struct *task,
			     struct mm_struct *mm)
{
	const char *found = NULL;

	rcu_read_lock();
	if (!has_owners_ids(target, __task_cred(task)))
		found = "has other credentials than yours";
	else if (!mm)
		found = "has ended";
	else if (!oprof_is_dumpable(task, mm))
		found = "is not dumpable";
	else if (runs_setid_program(mm))
		found = "runs a setuid or setgid program";
	rcu_read_unlock();
	return found;
}

/**
 * oprof_target_admits_current() - whether a task that has inherited a counter is still fair game
 * @target: the run's
 *
 * Context: Any, NMI included.
 * Return: true if the current task may be sampled.
 */
bool oprof_target_admits_current(const struct oprof_target *target)
{
	return !objection(target, current, current->mm);
}

static int check(const struct oprof_target *target, struct task_struct *task, struct oprof_why *why)
{
	struct mm_struct *mm = get_task_mm(task);
	const char *found = objection(target, task, mm);

	if (mm)
		mmput_async(mm);
	if (found)
		return oprof_fail(why, -EPERM,
				  "process %d %s: choose one of your own, or profile with CAP_PERFMON",
				  pid_vnr(target->process), found);
	if (get_nr_threads(task) > 1)
		return oprof_fail(why, -EPERM,
				  "process %d has threads already, which only CAP_PERFMON could reach: start sampling before it makes any",
				  pid_vnr(target->process));
	return 0;
}

struct task_struct *oprof_target_lock(const struct oprof_target *target, struct oprof_why *why)
{
	struct task_struct *task = get_pid_task(target->process, PIDTYPE_TGID);
	unsigned int tries = EXEC_TRIES;
	int err;

	if (!task)
		return ERR_PTR(oprof_fail(why, -ESRCH, "the process has ended: choose another"));

	while (!down_read_trylock(&task->signal->exec_update_lock)) {
		if (!--tries) {
			put_task_struct(task);
			return ERR_PTR(oprof_fail(why, -EAGAIN,
						  "the process is stuck in an exec: try again"));
		}
		msleep(EXEC_WAIT_MS);
	}
	err = check(target, task, why);
	if (!err)
		return task;
	oprof_target_unlock(task);
	return ERR_PTR(err);
}

void oprof_target_unlock(struct task_struct *task)
{
	up_read(&task->signal->exec_update_lock);
	put_task_struct(task);
}
