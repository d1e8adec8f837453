// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "fs.h"
#include "fs_file.h"
#include "privilege.h"
#include "run.h"

#define WRITE_MAX	4095

static struct oprof_node node_of(const struct file *file)
{
	return (struct oprof_node) {
		.file = file_inode(file)->i_private,
		.index = (unsigned long)file->f_path.dentry->d_fsdata,
	};
}

/* The check at open(). The modes are not enough: anyone may have been given them. */
int oprof_fs_permit(struct file *file)
{
	const struct oprof_file *kind = node_of(file).file;
	struct oprof_why why;
	int err = 0;

	if (!kind->public)
		err = oprof_check_capability(&why);
	if (!err && file->f_mode & FMODE_WRITE && !kind->store)
		err = oprof_fail(&why, -EACCES, "it can only be read");
	if (!err && file->f_mode & FMODE_READ && !kind->show && !kind->fops)
		err = oprof_fail(&why, -EACCES, "it can only be written");
	if (err)
		oprof_error_log_add(file->f_path.dentry, &why);
	return err;
}

static int file_show(struct seq_file *m, void *unused)
{
	struct oprof_node node = node_of(m->file);

	if (mutex_lock_killable(&oprof_run_lock))
		return -EINTR;
	node.file->show(m, &node);
	mutex_unlock(&oprof_run_lock);
	return 0;
}

static int file_open(struct inode *inode, struct file *file)
{
	return oprof_fs_permit(file) ?: single_open(file, file_show, NULL);
}

static int store_text(const struct oprof_node *node, char *text, size_t length,
		      struct oprof_why *why)
{
	int err;

	/* Programs often write a string's terminator along with it. */
	if (memchr_inv(text + strlen(text), 0, length - strlen(text)))
		return oprof_fail(why, -EINVAL, "the value has a NUL byte in it: write text");
	text = strim(text);
	if (!length || (!*text && !node->file->any_text))
		return oprof_fail(why, -EINVAL, "the write is empty: give a value");

	if (mutex_lock_killable(&oprof_run_lock))
		return -EINTR;
	if (oprof_running() && !node->file->command)
		err = oprof_fail(why, -EBUSY,
				 "settings cannot change while running: write 0 to enable first");
	else
		err = node->file->store(node, text, why);
	mutex_unlock(&oprof_run_lock);
	return err;
}

static int store(const struct oprof_node *node, const char __user *from, size_t count,
		 struct oprof_why *why)
{
	char *text;
	int err;

	/* The descriptor may have been passed on since it was opened. */
	err = oprof_check_capability(why);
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
	struct oprof_node node = node_of(file);
	struct oprof_why why = {};
	int err = store(&node, from, count, &why);

	if (err == -ENOMEM)
		oprof_why_set(&why,
			      "out of memory: free some, or lower buffer_size and cpu_buffer_size");
	if (err && why.text[0])
		oprof_error_log_add(file->f_path.dentry, &why);
	return err ?: count;
}

const struct file_operations oprof_file_fops = {
	.owner = THIS_MODULE,
	.open = file_open,
	.release = single_release,
	.read = seq_read,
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
	return node->file->number + node->index * node->file->stride;
}

void oprof_number_show(struct seq_file *m, const struct oprof_node *node)
{
	const void *number = number_of(node);

	if (node->file->size == sizeof(u64))
		seq_printf(m, "%llu\n", *(const u64 *)number);
	else if (node->file->size == sizeof(u32))
		seq_printf(m, "%u\n", *(const u32 *)number);
	else
		seq_printf(m, "%d\n", *(const bool *)number);
}

int oprof_number_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	void *number = number_of(node);
	u64 value;
	int err = oprof_parse_number(text, node->file->min, node->file->max, &value, why);

	if (err)
		return err;
	if (node->file->size == sizeof(u64))
		*(u64 *)number = value;
	else if (node->file->size == sizeof(u32))
		*(u32 *)number = value;
	else
		*(bool *)number = value;
	return 0;
}
