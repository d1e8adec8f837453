// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "fs/buffer.h"
#include "fs/file.h"
#include "session/privilege.h"
#include "session/reader.h"
#include "store/held.h"
#include "store/stream.h"

/* Take no more than this from the store at a time, so as not to keep the worker out. */
#define CHUNK		SZ_64K

/**
 * struct buffer - the one open file of a session
 * @session: which
 * @reader: what the session knows of it
 * @lock: one read() at a time; nests outside the store's
 * @start: the next byte of @staged to give out
 * @end: the end of those
 * @staged: whole records, taken from the store but not yet read
 */
struct buffer {
	struct oprof_session *session;
	struct oprof_reader reader;
	struct mutex lock;	/* see above */
	size_t start;
	size_t end;
	u8 staged[CHUNK + OPROF_RECORD_MAX] __aligned(8);
};

static struct buffer *make_buffer(struct oprof_session *session)
{
	struct buffer *buffer = kvmalloc(sizeof(*buffer), GFP_KERNEL_ACCOUNT);
	struct oprof_header_record *header;

	if (!buffer)
		return NULL;
	buffer->session = session;
	mutex_init(&buffer->lock);
	header = (void *)buffer->staged;
	*header = (struct oprof_header_record) {
		.record = { OPROF_RECORD_HEADER, sizeof(*header) },
		.magic = OPROF_BUFFER_MAGIC,
		.version = OPROF_ABI_VERSION,
	};
	buffer->start = 0;
	buffer->end = sizeof(*header);
	return buffer;
}

static int buffer_open(struct inode *inode, struct file *file)
{
	struct oprof_session *session = oprof_node_of(file)->session;
	struct oprof_why why = {};
	struct buffer *buffer;
	int err = oprof_file_enter(file);

	if (err)
		return err;

	buffer = make_buffer(session);
	mutex_lock(&session->lock);
	err = buffer ? oprof_reader_attach(session, &buffer->reader, &why) : -ENOMEM;
	mutex_unlock(&session->lock);
	if (err) {
		kvfree(buffer);
		oprof_file_leave(file);
		return oprof_refuse(session, file->f_path.dentry, err, &why);
	}

	file->private_data = buffer;
	return stream_open(inode, file);
}

static int buffer_release(struct inode *inode, struct file *file)
{
	struct buffer *buffer = file->private_data;

	mutex_lock(&buffer->session->lock);
	oprof_reader_detach(buffer->session);
	mutex_unlock(&buffer->session->lock);
	kvfree(buffer);
	oprof_file_leave(file);
	return 0;
}

/* A session that has been removed will never run again. Its store's lock is held. */
static bool is_over(const struct oprof_session *session)
{
	return READ_ONCE(session->closed) && cpumask_empty(&session->store.sampling);
}

static ssize_t read_available(struct buffer *buffer, char __user *to, size_t count)
{
	struct oprof_store *store = &buffer->session->store;
	size_t part, done = 0;
	bool ended = false;

	while (done < count) {
		if (buffer->start == buffer->end) {
			mutex_lock(&store->lock);
			buffer->start = 0;
			buffer->end = oprof_stream_take(store, buffer->staged,
							min_t(size_t, count - done, CHUNK));
			if (!buffer->end && !done) {
				ended = store->end_of_run || is_over(buffer->session);
				store->end_of_run = false;
			}
			mutex_unlock(&store->lock);
			if (!buffer->end)
				break;
		}

		part = min(count - done, buffer->end - buffer->start);
		if (copy_to_user(to + done, buffer->staged + buffer->start, part))
			return done ?: -EFAULT;
		WRITE_ONCE(buffer->start, buffer->start + part);
		done += part;
	}
	return done || ended ? done : -EAGAIN;
}

static ssize_t buffer_read(struct file *file, char __user *to, size_t count, loff_t *ppos)
{
	struct buffer *buffer = file->private_data;
	struct oprof_store *store = &buffer->session->store;
	ssize_t ret = oprof_file_check_reader(file);

	if (ret || !count)
		return ret;

	for (;;) {
		if (mutex_lock_interruptible(&buffer->lock))
			return -ERESTARTSYS;
		ret = read_available(buffer, to, count);
		mutex_unlock(&buffer->lock);

		if (ret != -EAGAIN || file->f_flags & O_NONBLOCK)
			return ret;
		if (wait_event_interruptible(store->waiting, READ_ONCE(store->woken)))
			return -ERESTARTSYS;
	}
}

static __poll_t buffer_poll(struct file *file, poll_table *table)
{
	struct buffer *buffer = file->private_data;
	struct oprof_store *store = &buffer->session->store;
	bool ready;

	poll_wait(file, &store->waiting, table);

	mutex_lock(&store->lock);
	ready = READ_ONCE(buffer->start) != buffer->end || oprof_stream_ready(store) ||
		is_over(buffer->session);
	mutex_unlock(&store->lock);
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

static int open_image(struct oprof_store *store, const u64 __user *from)
{
	struct file *mapped;
	u64 cookie;
	int ret;

	if (copy_from_user(&cookie, from, sizeof(cookie)))
		return -EFAULT;

	mutex_lock(&store->lock);
	mapped = oprof_held_get(store, cookie);
	mutex_unlock(&store->lock);
	if (!mapped)
		return -ESTALE;

	ret = open_as_reader(mapped);
	fput(mapped);
	return ret;
}

static int set_borrowed(struct file *file, struct oprof_session *session, bool borrowed)
{
	struct oprof_why why = {};
	int err = oprof_check_access(session, &why);

	mutex_lock(&session->lock);
	if (!err && borrowed)
		err = oprof_reader_borrow(session, &why);
	else if (!err)
		oprof_reader_give_back(session);
	mutex_unlock(&session->lock);
	return oprof_refuse(session, file->f_path.dentry, err, &why);
}

static long buffer_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct oprof_session *session = oprof_node_of(file)->session;

	switch (command) {
	case OPROF_IOC_OPEN_IMAGE:
		return oprof_file_check_reader(file) ?:
		       open_image(&session->store, (const u64 __user *)argument);
	case OPROF_IOC_BORROW:
	case OPROF_IOC_GIVE_BACK:
		return set_borrowed(file, session, command == OPROF_IOC_BORROW);
	default:
		return -ENOTTY;
	}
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
