// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "fs/file.h"
#include "fs/members.h"
#include "session/confine.h"
#include "session/privilege.h"

#define WRITE_MAX	4095

static const char *name_in_session(const struct oprof_session *session, const char *path)
{
	size_t skipped = *session->name ? strlen("/instances/") + strlen(session->name) : 0;

	return path + (strlen(path) > skipped ? skipped : 0) + 1;
}

int oprof_refuse(struct oprof_session *session, const struct dentry *dentry, int err,
		 struct oprof_why *why)
{
	char buffer[sizeof("/instances/") + OPROF_SESSION_NAME_SIZE +
		    sizeof_field(struct oprof_refusal, file)];
	const char *path = dentry_path_raw(dentry, buffer, sizeof(buffer));

	if (!why->text[0])
		return err;

	/* Only a name given to mkdir can be that long. */
	if (IS_ERR(path))
		path = "/instances";
	if (IS_ENABLED(CONFIG_OPROF_MEMBERS) && oprof_is_member() && !oprof_is_callers_own(session))
		oprof_members_log(path + 1, why);
	else
		oprof_error_log_add(&session->log, name_in_session(session, path), why);
	return err;
}

/* The modes are not enough: anyone may have been given them. */
static int permit(const struct file *file, const struct oprof_file *kind, struct oprof_why *why)
{
	bool is_open = oprof_is_member() ? kind->for_members : kind->public;

	if (!is_open && oprof_check_access(oprof_node_of(file)->session, why))
		return -EPERM;
	if (file->f_mode & FMODE_WRITE && !oprof_file_is_writable(kind))
		return oprof_fail(why, -EACCES, "it can only be read");
	if (file->f_mode & FMODE_READ && !kind->show && !kind->fops)
		return oprof_fail(why, -EACCES, "it can only be written");
	return 0;
}

int oprof_file_enter(struct file *file)
{
	const struct oprof_node *node = oprof_node_of(file);
	struct oprof_why why;
	int err = permit(file, node->file, &why);

	if (err)
		return oprof_refuse(node->session, file->f_path.dentry, err, &why);
	return oprof_session_enter(node->session) ? 0 : -ENOENT;
}

void oprof_file_leave(struct file *file)
{
	oprof_session_leave(oprof_node_of(file)->session);
}

/* Until there are members, a program may give up its privilege and go on reading. */
int oprof_file_check_reader(struct file *file)
{
	const struct oprof_node *node = oprof_node_of(file);
	struct oprof_why why;

	if (node->file->public || node->file->for_members ||
	    (!oprof_is_confined(node->session) && !gid_valid(oprof_members_group())) ||
	    !oprof_check_access(node->session, &why))
		return 0;
	return oprof_refuse(node->session, file->f_path.dentry, -EPERM, &why);
}

ssize_t oprof_file_read(struct file *file, char __user *to, size_t count, loff_t *ppos)
{
	return oprof_file_check_reader(file) ?: seq_read(file, to, count, ppos);
}

static int file_show(struct seq_file *m, void *unused)
{
	const struct oprof_node *node = oprof_node_of(m->file);

	if (mutex_lock_killable(&node->session->lock))
		return -EINTR;
	node->file->show(m, node);
	mutex_unlock(&node->session->lock);
	return 0;
}

static int file_open(struct inode *inode, struct file *file)
{
	int err = oprof_file_enter(file);

	if (err)
		return err;
	err = single_open(file, file_show, NULL);
	if (err)
		oprof_file_leave(file);
	return err;
}

static int file_release(struct inode *inode, struct file *file)
{
	oprof_file_leave(file);
	return single_release(inode, file);
}

static int store_text(const struct oprof_node *node, char *text, size_t length,
		      struct oprof_why *why)
{
	struct oprof_session *session = node->session;
	int err;

	/* Programs often write a string's terminator along with it. */
	if (memchr_inv(text + strlen(text), 0, length - strlen(text)))
		return oprof_fail(why, -EINVAL, "the value has a NUL byte in it: write text");
	text = strim(text);
	if (!length || (!*text && !node->file->any_text))
		return oprof_fail(why, -EINVAL, "the write is empty: give a value");

	if (mutex_lock_killable(&session->lock))
		return -EINTR;
	if (session->closed)
		err = oprof_fail(why, -ENODEV, "the session has been removed: make another");
	else if (session->run && !node->file->command)
		err = oprof_fail(why, -EBUSY,
				 "settings cannot change while running: write 0 to enable first");
	else
		err = node->file->store(node, text, why);
	mutex_unlock(&session->lock);
	return err;
}

static int store(const struct oprof_node *node, const char __user *from, size_t count,
		 struct oprof_why *why)
{
	char *text;
	int err;

	/* The descriptor may have been passed on since it was opened. */
	err = oprof_check_access(node->session, why);
	if (err)
		return err;
	if (count > WRITE_MAX)
		return oprof_fail(why, -EINVAL, "the write is too long: the limit is %d bytes",
				  WRITE_MAX);

	text = memdup_user_nul(from, count);
	if (IS_ERR(text))
		return PTR_ERR(text);
	err = store_text(node, text, count, why);
	kfree(text);
	return err;
}

/* Each write is a whole value, wherever the file's position is. */
static ssize_t file_write(struct file *file, const char __user *from, size_t count,
			  loff_t *ppos)
{
	const struct oprof_node *node = oprof_node_of(file);
	struct oprof_why why = {};
	int err = store(node, from, count, &why);

	if (err == -ENOMEM)
		oprof_why_set(&why,
			      "out of memory: free some, or lower buffer_size and cpu_buffer_size");
	if (err)
		return oprof_refuse(node->session, file->f_path.dentry, err, &why);
	return count;
}

const struct file_operations oprof_file_fops = {
	.owner = THIS_MODULE,
	.open = file_open,
	.release = file_release,
	.read = oprof_file_read,
	.write = file_write,
	.llseek = seq_lseek,
};

int oprof_parse_number(const char *text, u64 min, u64 max, u64 *value, struct oprof_why *why)
{
	int err = kstrtou64(text, 0, value);

	if (!err && *value >= min && *value <= max)
		return 0;
	return oprof_fail(why, -EINVAL, "\"%.40s\" is %s: write %s%llu %s %llu", text,
			  err != -EINVAL ? "out of range" :
			  *text == '-' ? "negative" : "not a number",
			  max == 1 ? "" : "a number from ", min, max == 1 ? "or" : "to", max);
}

static void *number_of(const struct oprof_node *node)
{
	size_t offset = node->file->initial - (const void *)&oprof_initial_settings;

	return (void *)&node->session->settings + offset + node->index * node->file->stride;
}

static u64 get_number(const struct oprof_node *node)
{
	const void *number = number_of(node);

	if (node->file->size == sizeof(u64))
		return *(const u64 *)number;
	if (node->file->size == sizeof(u32))
		return *(const u32 *)number;
	return *(const bool *)number;
}

static void set_number(const struct oprof_node *node, u64 value)
{
	void *number = number_of(node);

	if (node->file->size == sizeof(u64))
		*(u64 *)number = value;
	else if (node->file->size == sizeof(u32))
		*(u32 *)number = value;
	else
		*(bool *)number = value;
}

void oprof_number_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_printf(m, "%llu\n", get_number(node));
}

int oprof_number_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	u64 value, before = get_number(node);
	int err = oprof_parse_number(text, node->file->min, node->file->max, &value, why);

	if (err)
		return err;
	set_number(node, value);
	if (oprof_is_confined(node->session))
		err = oprof_confine_settings(node->session, why);
	if (err)
		set_number(node, before);
	return err;
}
