// SPDX-License-Identifier: GPL-2.0
#include <linux/fs_context.h>
#include <linux/module.h>

#include "base/compat.h"
#include "fs/instances.h"
#include "fs/super.h"
#include "fs/tree.h"
#include "session/privilege.h"

#define OPROFILEFS_MAGIC	0x6f70726f

/* Tell someone whom the mode keeps out what they really lack. */
static int root_permission(struct oprof_idmap *idmap, struct inode *inode, int mask)
{
	int err = oprof_permission(idmap, inode, mask);
	struct oprof_why why;

	if (err != -EACCES || !oprof_check_capability(&why))
		return err;
	oprof_error_log_add(&oprof_root->log, NULL, &why);
	return -EPERM;
}

static int fill_super(struct super_block *sb, struct fs_context *fc)
{
	static const struct super_operations super_operations = {
		.statfs = simple_statfs,
		.evict_inode = oprof_evict_inode,
	};
	static const struct inode_operations root_operations = {
		.lookup = simple_lookup,
		.permission = root_permission,
	};
	struct dentry *root;

	sb->s_blocksize = PAGE_SIZE;
	sb->s_blocksize_bits = PAGE_SHIFT;
	sb->s_magic = OPROFILEFS_MAGIC;
	sb->s_op = &super_operations;
	sb->s_time_gran = 1;
	sb->s_iflags |= SB_I_NOEXEC;

	root = d_make_root(oprof_make_inode(sb, S_IFDIR | 0700));
	if (!root)
		return -ENOMEM;
	d_inode(root)->i_op = &root_operations;
	sb->s_root = root;

	return oprof_fill_directory(root, oprof_root) ?: oprof_make_instances(root);
}

static int get_tree(struct fs_context *fc)
{
	return get_tree_single(fc, fill_super);
}

static int init_fs_context(struct fs_context *fc)
{
	static const struct fs_context_operations operations = { .get_tree = get_tree };

	fc->ops = &operations;
	return 0;
}

/* Without FS_USERNS_MOUNT, it cannot be mounted from a user namespace. */
static struct file_system_type oprofilefs = {
	.owner = THIS_MODULE,
	.name = "oprofilefs",
	.init_fs_context = init_fs_context,
	.kill_sb = oprof_kill_super,
};
MODULE_ALIAS_FS("oprofilefs");

int __init oprof_fs_init(void)
{
	oprof_tree_init();
	return register_filesystem(&oprofilefs);
}

void oprof_fs_exit(void)
{
	unregister_filesystem(&oprofilefs);
}
