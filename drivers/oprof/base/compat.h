/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the supported kernels, 6.1 and later. */
#ifndef _OPROF_BASE_COMPAT_H
#define _OPROF_BASE_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/stacktrace.h>
#include <linux/version.h>

#define OPROF_LINUX_BEFORE(major, minor) \
	(KERNEL_VERSION(LINUX_VERSION_MAJOR, LINUX_VERSION_PATCHLEVEL, 0) < \
	 KERNEL_VERSION(major, minor, 0))

#if OPROF_LINUX_BEFORE(6, 1)
#error "oprof needs Linux 6.1 or later"
#endif

/*
 * Looking up a mapping without its lock needs VMAs freed through RCU, a maple
 * tree whose lookups never wait for a writer (6.6), and get_file_active() (6.7).
 */
#if defined(CONFIG_PER_VMA_LOCK) && !OPROF_LINUX_BEFORE(6, 7)
#define OPROF_LOCKLESS_VMAS	true

/*
 * mm_lock_seq is either a seqcount, odd during a write, or an int that moves
 * only afterwards. Stable kernels have both, so go by the type. Either way the
 * count is the first word.
 */
#define OPROF_MM_SEQ_SHOWS_WRITER \
	(!__same_type(((struct mm_struct *)NULL)->mm_lock_seq, int))

static __always_inline unsigned int oprof_mm_seq(const struct mm_struct *mm)
{
	return READ_ONCE(*(const unsigned int *)&mm->mm_lock_seq);
}
#else
#define OPROF_LOCKLESS_VMAS		false
#define OPROF_MM_SEQ_SHOWS_WRITER	false

static __always_inline unsigned int oprof_mm_seq(const struct mm_struct *mm)
{
	return 0;
}
#endif

#if OPROF_LINUX_BEFORE(6, 3)
#define oprof_idmap			user_namespace
#define oprof_mnt_idmap(mnt)		mnt_user_ns(mnt)
#else
#define oprof_idmap			mnt_idmap
#define oprof_mnt_idmap(mnt)		mnt_idmap(mnt)
#endif

#ifdef PF_USER_WORKER
#define OPROF_PF_NO_USER_MODE	(PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)
#else
#define OPROF_PF_NO_USER_MODE	(PF_KTHREAD | PF_IO_WORKER)
#endif

#if OPROF_LINUX_BEFORE(6, 6)
#define oprof_inode_ctime(inode)	((inode)->i_ctime)
#else
#define oprof_inode_ctime(inode)	inode_get_ctime(inode)
#endif

#if OPROF_LINUX_BEFORE(6, 7)
#define oprof_inode_mtime(inode)	((inode)->i_mtime)
#define oprof_file_user_path(file)	(&(file)->f_path)

/* Only called under the mmap lock on these kernels. */
static inline struct file *oprof_get_vma_file(struct vm_area_struct *vma)
{
	return get_file(vma->vm_file);
}

static inline void oprof_inode_init_times(struct inode *inode)
{
#if OPROF_LINUX_BEFORE(6, 6)
	inode->i_ctime = current_time(inode);
#else
	inode_set_ctime_current(inode);
#endif
	inode->i_mtime = oprof_inode_ctime(inode);
	inode->i_atime = inode->i_mtime;
}
#else
#define oprof_inode_mtime(inode)	inode_get_mtime(inode)
#define oprof_file_user_path(file)	file_user_path(file)
#define oprof_get_vma_file(vma)		get_file_active(&(vma)->vm_file)
#define oprof_inode_init_times(inode)	simple_inode_init_ts(inode)
#endif

static inline void oprof_hrtimer_setup(struct hrtimer *timer,
				       enum hrtimer_restart (*function)(struct hrtimer *),
				       enum hrtimer_mode mode)
{
#if OPROF_LINUX_BEFORE(6, 13)
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#else
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#endif
}

/* Attach @inode to @dentry, which then stays until it is removed or unmounted. */
static inline void oprof_dentry_keep(struct dentry *dentry, struct inode *inode)
{
#if OPROF_LINUX_BEFORE(6, 19)
	if (d_unhashed(dentry))
		d_add(dentry, inode);
	else
		d_instantiate(dentry, inode);
	dget(dentry);
#else
	d_make_persistent(dentry, inode);
#endif
}

#if OPROF_LINUX_BEFORE(6, 15)
#define oprof_mkdir_t			int
#define oprof_mkdir_result(err)		(err)
#else
#define oprof_mkdir_t			struct dentry *
#define oprof_mkdir_result(err)		ERR_PTR(err)
#endif

#if OPROF_LINUX_BEFORE(6, 19)
#define oprof_kill_super	kill_litter_super
#else
#define oprof_kill_super	kill_anon_super
#endif

/* Whether the security modules let the current task sample the kernel, if we can ask. */
static inline bool oprof_perf_allows_kernel(void)
{
#if defined(CONFIG_PERF_EVENTS) && !OPROF_LINUX_BEFORE(6, 12)
	/* It lost its argument in 6.15, and in some stable kernels before that. */
	void *allow = perf_allow_kernel;
	struct perf_event_attr attr = { .size = sizeof(attr) };

	if (__builtin_types_compatible_p(typeof(perf_allow_kernel), int (void)))
		return !((int (*)(void))allow)();
	return !((int (*)(struct perf_event_attr *))allow)(&attr);
#else
	return true;
#endif
}

/* The return addresses on the kernel stack of a task that is not running. */
static inline unsigned int oprof_trace_sleeper(struct task_struct *task, unsigned long *trace,
					       unsigned int size)
{
#if OPROF_LINUX_BEFORE(6, 7) || !defined(CONFIG_STACKTRACE)
	return 0;
#else
	return stack_trace_save_tsk(task, trace, size, 0);
#endif
}

/* Whether @task has left its CPU, and needs a wakeup to run again. */
static inline bool oprof_task_is_asleep(const struct task_struct *task)
{
	bool queued = READ_ONCE(task->on_rq);

#if !OPROF_LINUX_BEFORE(6, 12)
	queued &= !READ_ONCE(task->se.sched_delayed);
#endif
#ifdef CONFIG_SMP
	/* Pairs with the scheduler's barriers: on_cpu is set before it leaves its queue. */
	smp_rmb();
	queued |= READ_ONCE(task->on_cpu);
#endif
	return !queued;
}

#ifndef SUID_DUMP_USER
#include <linux/sched/exec_state.h>
#endif

/* Whether @task, which has @mm, lets its own user look into it. Under RCU. */
static inline bool oprof_is_dumpable(struct task_struct *task, struct mm_struct *mm)
{
#ifdef SUID_DUMP_USER
	return get_dumpable(mm) == SUID_DUMP_USER;
#else
	return READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
#endif
}

/* For cpuid_count(). */
#if defined(CONFIG_X86) && OPROF_LINUX_BEFORE(6, 15)
#include <asm/processor.h>
#elif defined(CONFIG_X86)
#include <asm/cpuid/api.h>
#endif

#ifdef CONFIG_ARM64
#include <asm/pointer_auth.h>
#if OPROF_LINUX_BEFORE(6, 4)
#define oprof_strip_user_pac(address)	ptrauth_strip_insn_pac(address)
#else
#define oprof_strip_user_pac(address)	ptrauth_strip_user_insn_pac(address)
#endif
#endif

#endif /* _OPROF_BASE_COMPAT_H */
