// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "base/compat.h"
#include "fs/instances.h"
#include "fs/members.h"
#include "fs/tree.h"
#include "session/privilege.h"

static struct oprof_session *session_of(const struct dentry *directory)
{
	return ((const struct oprof_node *)d_inode(directory)->i_private)->session;
}

static int refuse(const struct dentry *dentry, int err, struct oprof_why *why)
{
	if (err == -ENOMEM)
		oprof_why_set(why, "out of memory: free some, or remove a session");
	return oprof_refuse(oprof_root, dentry, err, why);
}

/* Remove @session, and its directory if it has got one. Its parent must not be locked. */
static void remove_instance(struct oprof_session *session, struct dentry *directory)
{
	oprof_session_close(session);
	if (directory && d_really_is_positive(directory))
		simple_recursive_removal(directory, NULL);
}

/*
 * Make @directory, which is negative, that of @session. The session counts as open
 * from here on, so that no rmdir can come in between.
 */
static int add_instance(struct oprof_session *session, struct dentry *directory)
{
	oprof_session_enter(session);
	if (!directory ||
	    !oprof_instantiate(directory, S_IFDIR | 0755, &(struct oprof_node) { session }))
		return -ENOMEM;
	return oprof_fill_directory(directory, session);
}

static int make_named(struct inode *parent, struct dentry *directory, struct oprof_why *why)
{
	struct oprof_session *session = oprof_session_create(directory->d_name.name, why);
	int err;

	if (IS_ERR(session))
		return PTR_ERR(session);

	err = add_instance(session, directory);
	if (err && d_really_is_positive(directory)) {
		inode_unlock(parent);
		remove_instance(session, directory);
		inode_lock_nested(parent, I_MUTEX_PARENT);
	} else if (err) {
		/* With the lock dropped, another mkdir could take over the dentry. */
		oprof_session_close(session);
	}
	oprof_session_leave(session);
	oprof_session_put(session);
	return err;
}

static oprof_mkdir_t instances_mkdir(struct oprof_idmap *idmap, struct inode *parent,
				     struct dentry *directory, umode_t mode)
{
	struct oprof_why why = {};
	int err = oprof_check_capability(&why) ?: make_named(parent, directory, &why);

	return oprof_mkdir_result(err ? refuse(directory, err, &why) : 0);
}

static int instances_rmdir(struct inode *parent, struct dentry *directory)
{
	struct oprof_why why = {};
	int err = oprof_check_capability(&why) ?:
		  oprof_session_try_close(session_of(directory), &why);

	if (err)
		return refuse(directory, err, &why);

	/* The removal takes these locks itself. Only one caller can have closed the session. */
	inode_unlock(d_inode(directory));
	inode_unlock(parent);
	simple_recursive_removal(directory, NULL);
	inode_lock_nested(parent, I_MUTEX_PARENT);
	inode_lock(d_inode(directory));
	return 0;
}

static const struct inode_operations instances_operations = {
	.lookup = simple_lookup,
	.permission = oprof_permission,
	.mkdir = instances_mkdir,
	.rmdir = instances_rmdir,
};

static int make_private(struct file *file, struct oprof_why *why)
{
	struct oprof_session *session = oprof_session_create(NULL, why);
	struct dentry *parent = file->f_path.dentry->d_parent, *directory;
	int err;

	if (IS_ERR(session))
		return PTR_ERR(session);

	inode_lock_nested(d_inode(parent), I_MUTEX_PARENT);
	directory = d_alloc_name(parent, session->name);
	err = add_instance(session, directory);
	inode_unlock(d_inode(parent));

	if (err) {
		remove_instance(session, directory);
		dput(directory);
	} else {
		file->private_data = directory;
	}
	oprof_session_put(session);
	return err;
}

static int new_open(struct inode *inode, struct file *file)
{
	struct oprof_why why = {};
	int err = oprof_file_enter(file);

	if (err)
		return err;
	err = make_private(file, &why);
	if (!err)
		return 0;
	oprof_file_leave(file);
	return refuse(file->f_path.dentry, err, &why);
}

static ssize_t new_read(struct file *file, char __user *to, size_t count, loff_t *ppos)
{
	char line[OPROF_SESSION_NAME_SIZE + 1];
	int length = scnprintf(line, sizeof(line), "%s\n", session_of(file->private_data)->name);

	return simple_read_from_buffer(to, count, ppos, line, length);
}

static int new_release(struct inode *inode, struct file *file)
{
	struct dentry *directory = file->private_data;

	remove_instance(session_of(directory), directory);
	dput(directory);
	oprof_file_leave(file);
	return 0;
}

static const struct file_operations new_fops = {
	.owner = THIS_MODULE,
	.open = new_open,
	.release = new_release,
	.read = new_read,
	.llseek = default_llseek,
};

static const struct oprof_file instances_files[] = {
	{ .name = "new", .fops = &new_fops, .for_members = true },
#ifdef CONFIG_OPROF_MEMBERS
	/* No session's name begins with a dot. */
	{ .name = ".error_log", .show = oprof_members_log_show, .for_members = true },
#endif
	{}
};

/* Only named sessions are left by now: an open "new" would have kept the old mount. */
static int restore(struct oprof_session *session, void *parent)
{
	struct dentry *directory = oprof_make_directory(parent, session->name,
							&(struct oprof_node) { session });

	return directory ? oprof_fill_directory(directory, session) : -ENOMEM;
}

int oprof_make_instances(struct dentry *root)
{
	struct dentry *instances = oprof_make_directory(root, "instances", NULL);

	if (!oprof_make_files(instances, instances_files, oprof_root, OPROF_NO_INDEX))
		return -ENOMEM;
	d_inode(instances)->i_op = &instances_operations;
	if (IS_ENABLED(CONFIG_OPROF_MEMBERS))
		d_inode(instances)->i_fop = &oprof_members_directory_fops;
	return oprof_instances_walk(restore, instances);
}
