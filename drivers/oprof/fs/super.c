// SPDX-License-Identifier: GPL-2.0
#include <linux/fs_context.h>
#include <linux/fs_parser.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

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
	if (!oprof_is_member())
		oprof_error_log_add(&oprof_root->log, NULL, &why);
	return -EPERM;
}

static int show_options(struct seq_file *m, struct dentry *root)
{
	kgid_t group = oprof_members_group();

	if (gid_valid(group))
		seq_printf(m, ",gid=%u", from_kgid_munged(&init_user_ns, group));
	return 0;
}

static int fill_super(struct super_block *sb, struct fs_context *fc)
{
	static const struct super_operations super_operations = {
		.statfs = simple_statfs,
		.evict_inode = oprof_evict_inode,
		.show_options = show_options,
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

enum { OPTION_GID, OPTION_NOGID };

static const struct fs_parameter_spec parameters[] = {
	fsparam_u32("gid", OPTION_GID),
	fsparam_flag("nogid", OPTION_NOGID),
	{}
};

/* A context's private data is the group that it names, or NULL if it names none. */
static int parse_param(struct fs_context *fc, struct fs_parameter *parameter)
{
	struct fs_parse_result result;
	int option = fs_parse(fc, parameters, parameter, &result);
	kgid_t group = INVALID_GID;

	if (option < 0)
		return option;
	if (option == OPTION_GID) {
		if (!IS_ENABLED(CONFIG_OPROF_MEMBERS))
			return invalfc(fc, "gid= needs CONFIG_OPROF_MEMBERS");
		group = make_kgid(current_user_ns(), result.uint_32);
		if (!gid_valid(group))
			return invalfc(fc, "there is no group %u", result.uint_32);
	}
	kfree(fc->fs_private);
	fc->fs_private = kmemdup(&group, sizeof(group), GFP_KERNEL);
	return fc->fs_private ? 0 : -ENOMEM;
}

static int reconfigure(struct fs_context *fc)
{
	const kgid_t *group = fc->fs_private;

	if (group)
		oprof_members_set_group(*group);
	return 0;
}

/* All mounts share one superblock, so the options of any but the first would be ignored. */
static int get_tree(struct fs_context *fc)
{
	return get_tree_single(fc, fill_super) ?: reconfigure(fc);
}

static void free_context(struct fs_context *fc)
{
	kfree(fc->fs_private);
}

static int init_fs_context(struct fs_context *fc)
{
	static const struct fs_context_operations operations = {
		.parse_param = parse_param,
		.get_tree = get_tree,
		.reconfigure = reconfigure,
		.free = free_context,
	};

	fc->ops = &operations;
	return 0;
}

/* Without FS_USERNS_MOUNT, it cannot be mounted from a user namespace. */
static struct file_system_type oprofilefs = {
	.owner = THIS_MODULE,
	.name = "oprofilefs",
	.init_fs_context = init_fs_context,
	.parameters = parameters,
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
