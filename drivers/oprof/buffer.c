// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/mount.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "buffer.h"
#include "event.h"
#include "image.h"
#include "label.h"
#include "run.h"
#include "snapshot.h"
#include "store.h"
#include "symbol.h"

/* Take no more than this from the store at a time, so as not to keep the worker out. */
#define CHUNK		SZ_64K

static_assert(sizeof(struct oprof_header_record) == 16);
static_assert(sizeof(struct oprof_event_record) == 176);
static_assert(sizeof(struct oprof_image_record) == 80);
static_assert(sizeof(struct oprof_symbol_record) == 16);
static_assert(sizeof(struct oprof_samples_record) == 56);
static_assert(sizeof(struct oprof_mappings_record) == 16);
static_assert(sizeof(struct oprof_snapshot_record) == 352);

/**
 * struct reader - the one open file
 * @owner: who opened it
 * @owns_run: the run started while it was open, and so stops with it
 * @lock: one read() at a time; nests outside oprof_store_lock
 * @start: the next byte of @staged to give out
 * @end: the end of those
 * @staged: whole records, taken from the store but not yet read
 */
struct reader {
	struct oprof_owner owner;
	bool owns_run;
	struct mutex lock;	/* see above */
	size_t start;
	size_t end;
	u8 staged[CHUNK + OPROF_RECORD_MAX] __aligned(8);
};

/* Changed under both oprof_run_lock and oprof_store_lock. */
static struct reader *reader;

/* Changed under oprof_store_lock. */
static bool woken;
static bool end_of_run;
static DECLARE_WAIT_QUEUE_HEAD(waiting);

bool oprof_buffer_has_reader(void)
{
	return reader;
}

const struct oprof_owner *oprof_buffer_owner(void)
{
	return reader ? &reader->owner : NULL;
}

void oprof_buffer_wake(void)
{
	WRITE_ONCE(woken, true);
	wake_up_interruptible_poll(&waiting, EPOLLIN | EPOLLRDNORM);
}

void oprof_buffer_run_started(void)
{
	end_of_run = false;
	if (reader)
		reader->owns_run = true;
}

void oprof_buffer_run_stopped(void)
{
	end_of_run = true;
	if (reader)
		reader->owns_run = false;
	oprof_buffer_wake();
}

void oprof_buffer_forget_run(void)
{
	end_of_run = false;
}

static int buffer_open(struct inode *inode, struct file *file)
{
	struct oprof_header_record *header;
	struct oprof_why why;
	struct reader *new;
	int err = oprof_fs_permit(file);

	if (err)
		return err;
	new = kvmalloc(sizeof(*new), GFP_KERNEL);
	if (!new)
		return -ENOMEM;

	mutex_lock(&oprof_run_lock);
	if (reader) {
		err = oprof_fail(&why, -EBUSY,
				 "process %d (%s) is reading it already: stop that first",
				 pid_vnr(reader->owner.pid), reader->owner.comm);
		mutex_unlock(&oprof_run_lock);
		oprof_error_log_add(file->f_path.dentry, &why);
		kvfree(new);
		return err;
	}

	memset(new, 0, offsetof(struct reader, staged));
	mutex_init(&new->lock);
	oprof_owner_set(&new->owner);
	header = (void *)new->staged;
	*header = (struct oprof_header_record) {
		.record = { OPROF_RECORD_HEADER, sizeof(*header) },
		.magic = OPROF_BUFFER_MAGIC,
		.version = OPROF_ABI_VERSION,
	};
	new->end = sizeof(*header);

	mutex_lock(&oprof_store_lock);
	reader = new;
	oprof_events_announce_all();
	oprof_images_announce_all();
	oprof_symbols_announce_all();
	woken = true;
	mutex_unlock(&oprof_store_lock);
	mutex_unlock(&oprof_run_lock);

	return stream_open(inode, file);
}

static int buffer_release(struct inode *inode, struct file *file)
{
	struct reader *old = reader;

	mutex_lock(&oprof_run_lock);
	if (old->owns_run)
		oprof_run_stop();

	mutex_lock(&oprof_store_lock);
	reader = NULL;
	oprof_label_release_all();
	/* A run that has rings is one that we owned. */
	oprof_rings_destroy();
	mutex_unlock(&oprof_store_lock);
	mutex_unlock(&oprof_run_lock);

	oprof_owner_clear(&old->owner);
	kvfree(old);
	return 0;
}

/* Add records from @emit to those before @end. Return the new end. */
static size_t stage_each(size_t (*emit)(void *to), size_t end, size_t wanted)
{
	size_t size;

	while (end < wanted && (size = emit(reader->staged + end)))
		end += size;
	return end;
}

/* Stage about @wanted bytes. A kind of record is exhausted before any that may refer to it. */
static void stage(size_t wanted)
{
	size_t end = stage_each(oprof_event_emit, 0, wanted);

	end = stage_each(oprof_image_emit, end, wanted);
	end = stage_each(oprof_symbol_emit, end, wanted);
	if (end < wanted)
		end += oprof_store_emit(reader->staged + end, wanted - end);
	end = stage_each(oprof_snapshot_emit, end, wanted);

	if (end < wanted && !end_of_run)
		WRITE_ONCE(woken, false);
	reader->start = 0;
	WRITE_ONCE(reader->end, end);
}

static ssize_t read_available(char __user *to, size_t count)
{
	size_t part, done = 0;
	bool ended = false;

	while (done < count) {
		if (reader->start == reader->end) {
			mutex_lock(&oprof_store_lock);
			stage(min_t(size_t, count - done, CHUNK));
			if (!reader->end && !done)
				swap(ended, end_of_run);
			mutex_unlock(&oprof_store_lock);
			if (!reader->end)
				break;
		}

		part = min(count - done, reader->end - reader->start);
		if (copy_to_user(to + done, reader->staged + reader->start, part))
			return done ?: -EFAULT;
		WRITE_ONCE(reader->start, reader->start + part);
		done += part;
	}
	return done || ended ? done : -EAGAIN;
}

static ssize_t buffer_read(struct file *file, char __user *to, size_t count, loff_t *ppos)
{
	ssize_t ret;

	if (!count)
		return 0;

	for (;;) {
		if (mutex_lock_interruptible(&reader->lock))
			return -ERESTARTSYS;
		ret = read_available(to, count);
		mutex_unlock(&reader->lock);

		if (ret != -EAGAIN || file->f_flags & O_NONBLOCK)
			return ret;
		if (wait_event_interruptible(waiting, READ_ONCE(woken)))
			return -ERESTARTSYS;
	}
}

static __poll_t buffer_poll(struct file *file, poll_table *table)
{
	bool ready;

	poll_wait(file, &waiting, table);

	mutex_lock(&oprof_store_lock);
	ready = READ_ONCE(reader->start) != READ_ONCE(reader->end) || end_of_run ||
		(woken && (oprof_store_used() || oprof_images_unannounced() ||
			   oprof_snapshots_unread()));
	mutex_unlock(&oprof_store_lock);
	return ready ? EPOLLIN | EPOLLRDNORM : 0;
}

/* The mapped file itself would share its position and its write access. */
static int open_as_reader(struct file *mapped)
{
	const struct path *path = oprof_file_user_path(mapped);
	struct file *file;
	int fd;

	fd = inode_permission(oprof_mnt_idmap(path->mnt), d_inode(path->dentry),
			      MAY_READ | MAY_OPEN) ?: get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;

	/* Do not wait for someone's lease to be broken. */
	file = dentry_open(path, O_RDONLY | O_LARGEFILE | O_NONBLOCK, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

static long buffer_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct file *mapped;
	u64 cookie;
	int ret;

	if (command != OPROF_IOC_OPEN_IMAGE)
		return -ENOTTY;
	if (copy_from_user(&cookie, (void __user *)argument, sizeof(cookie)))
		return -EFAULT;

	mutex_lock(&oprof_store_lock);
	mapped = oprof_label_get_held(cookie);
	mutex_unlock(&oprof_store_lock);
	if (!mapped)
		return -ESTALE;

	ret = open_as_reader(mapped);
	fput(mapped);
	return ret;
}

const struct file_operations oprof_buffer_fops = {
	.owner = THIS_MODULE,
	.open = buffer_open,
	.release = buffer_release,
	.read = buffer_read,
	.poll = buffer_poll,
	.unlocked_ioctl = buffer_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
