// SPDX-License-Identifier: GPL-2.0
#include <linux/fs_context.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat.h"
#include "cpus.h"
#include "filter.h"
#include "fs.h"
#include "fs_file.h"
#include "privilege.h"
#include "settings.h"
#include "stats.h"

#define OPROFILEFS_MAGIC	0x6f70726f

/* Indexed by enum oprof_stat. */
static struct oprof_file stat_files[OPROF_NR_PUBLIC_STATS + 1];

static struct inode *make_inode(struct super_block *sb, umode_t mode)
{
	struct inode *inode = new_inode(sb);

	if (!inode)
		return NULL;
	inode->i_ino = get_next_ino();
	inode->i_mode = mode;
	oprof_inode_init_times(inode);
	if (S_ISDIR(mode)) {
		inode->i_op = &simple_dir_inode_operations;
		inode->i_fop = &simple_dir_operations;
		set_nlink(inode, 2);
	}
	return inode;
}

/* The tree is built before anyone can see it, and all freed together. */
static struct dentry *make_entry(struct dentry *parent, const char *name, umode_t mode,
				 char *target)
{
	struct dentry *dentry = parent ? d_alloc_name(parent, name) : NULL;
	struct inode *inode;

	if (!dentry)
		return NULL;
	inode = make_inode(parent->d_sb, mode);
	if (!inode) {
		dput(dentry);
		return NULL;
	}
	if (S_ISDIR(mode))
		inc_nlink(d_inode(parent));
	if (S_ISLNK(mode)) {
		inode->i_op = &simple_symlink_inode_operations;
		inode->i_link = target;
		inode->i_size = strlen(target);
	}
	oprof_dentry_keep(dentry, inode);
	return dentry;
}

static struct dentry *make_directory(struct dentry *parent, const char *name)
{
	return make_entry(parent, name, S_IFDIR | 0755, NULL);
}

static bool make_files(struct dentry *directory, const struct oprof_file *file,
		       unsigned int index)
{
	struct dentry *dentry;
	umode_t mode;

	for (; file->name; file++) {
		mode = (file->show || file->fops ? 0444 : 0) | (file->store ? 0200 : 0);
		dentry = make_entry(directory, file->name, S_IFREG | mode, NULL);
		if (!dentry)
			return false;
		dentry->d_fsdata = (void *)(unsigned long)index;
		d_inode(dentry)->i_private = (void *)file;
		d_inode(dentry)->i_fop = file->fops ?: &oprof_file_fops;
	}
	return true;
}

/* OProfile had the counters in the root, and its scripts look for them there. */
static bool make_counters(struct dentry *root)
{
	static char targets[OPROF_COUNTERS_MAX][sizeof("counters/NN")];
	struct dentry *counters = make_directory(root, "counters");
	const char *name;
	unsigned int i;

	for (i = 0; i < oprof_num_counters() && i < OPROF_COUNTERS_MAX; i++) {
		snprintf(targets[i], sizeof(targets[i]), "counters/%u", i);
		name = kbasename(targets[i]);
		if (!make_entry(root, name, S_IFLNK | 0777, targets[i]) ||
		    !make_files(make_directory(counters, name), oprof_counter_files, i))
			return false;
	}
	return true;
}

static bool make_stats(struct dentry *root)
{
	struct dentry *stats = make_directory(root, "stats");
	unsigned int cpu;
	char name[16];

	for_each_possible_cpu(cpu) {
		snprintf(name, sizeof(name), "cpu%u", cpu);
		if (!make_files(make_directory(stats, name), stat_files, cpu))
			return false;
	}
	return make_files(stats, stat_files, OPROF_NO_INDEX);
}

/* Tell someone whom the mode keeps out what they really lack. */
static int root_permission(struct oprof_idmap *idmap, struct inode *inode, int mask)
{
	int err = generic_permission(idmap, inode, mask);
	struct oprof_why why;

	if (err != -EACCES)
		return err;
	if (mask & MAY_NOT_BLOCK)
		return -ECHILD;
	if (!oprof_check_capability(&why))
		return err;
	oprof_error_log_add(inode->i_sb->s_root, &why);
	return -EPERM;
}

static int fill_super(struct super_block *sb, struct fs_context *fc)
{
	static const struct super_operations super_operations = {
		.statfs = simple_statfs,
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

	root = d_make_root(make_inode(sb, S_IFDIR | 0700));
	if (!root)
		return -ENOMEM;
	d_inode(root)->i_op = &root_operations;
	sb->s_root = root;

	if (make_files(root, oprof_control_files, OPROF_NO_INDEX) &&
	    make_files(root, oprof_settings_files, OPROF_NO_INDEX) &&
	    make_files(make_directory(root, "filter"), oprof_filter_files, OPROF_NO_INDEX) &&
	    make_counters(root) && make_stats(root))
		return 0;
	return -ENOMEM;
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

int oprof_fs_init(void)
{
	unsigned int i;

	for (i = 0; i < OPROF_NR_PUBLIC_STATS; i++)
		stat_files[i] = (struct oprof_file) {
			.name = oprof_stat_names[i],
			.show = oprof_stat_show,
			.stat = i,
		};
	return register_filesystem(&oprofilefs);
}

void oprof_fs_exit(void)
{
	unregister_filesystem(&oprofilefs);
	oprof_control_exit();
}
