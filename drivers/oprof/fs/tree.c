// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/slab.h>

#include "base/compat.h"
#include "fs/tree.h"
#include "session/privilege.h"
#include "source/cpu_events.h"

/* A link's target must outlast any RCU walk, so all sessions share these. */
static char counter_paths[OPROF_COUNTERS_MAX][sizeof("counters/NN")] __ro_after_init;

void __init oprof_tree_init(void)
{
	unsigned int i;

	for (i = 0; i < OPROF_COUNTERS_MAX; i++)
		snprintf(counter_paths[i], sizeof(counter_paths[i]), "counters/%u", i);
}

/* Reading is left to open(), which knows the file. Writing would also allow truncate(). */
static int member_permission(struct inode *inode, int mask)
{
	const struct oprof_node *node = inode->i_private;
	struct dentry *dentry;
	struct oprof_why why;

	if (!(mask & MAY_WRITE) || !oprof_check_access(node ? node->session : oprof_root, &why))
		return 0;
	dentry = d_find_any_alias(inode);
	if (dentry)
		oprof_refuse(oprof_root, dentry, 0, &why);
	dput(dentry);
	return -EPERM;
}

/* Whoever may profile has the owner's rights, so the modes can keep all others out. */
int oprof_permission(struct oprof_idmap *idmap, struct inode *inode, int mask)
{
	int err = generic_permission(idmap, inode, mask);
	int wanted = mask & (MAY_READ | MAY_WRITE | MAY_EXEC);

	if (err != -EACCES)
		return err;
	if (mask & MAY_NOT_BLOCK)
		return -ECHILD;
	if (wanted & ~(inode->i_mode >> 6))
		return err;
	if (oprof_is_member())
		return member_permission(inode, mask);
	return perfmon_capable() ? 0 : err;
}

struct inode *oprof_make_inode(struct super_block *sb, umode_t mode)
{
	static const struct inode_operations directory_operations = {
		.lookup = simple_lookup,
		.permission = oprof_permission,
	};
	static const struct inode_operations operations = { .permission = oprof_permission };
	struct inode *inode = new_inode(sb);

	if (!inode)
		return NULL;
	inode->i_ino = get_next_ino();
	inode->i_mode = mode;
	oprof_inode_init_times(inode);
	inode->i_op = S_ISDIR(mode) ? &directory_operations : &operations;
	if (S_ISDIR(mode)) {
		inode->i_fop = &simple_dir_operations;
		set_nlink(inode, 2);
	}
	return inode;
}

void oprof_evict_inode(struct inode *inode)
{
	struct oprof_node *node = inode->i_private;

	truncate_inode_pages_final(&inode->i_data);
	clear_inode(inode);
	if (node)
		oprof_session_put(node->session);
	kfree(node);
}

struct inode *oprof_instantiate(struct dentry *dentry, umode_t mode,
				const struct oprof_node *node)
{
	struct inode *inode = oprof_make_inode(dentry->d_sb, mode);

	if (!inode)
		return NULL;
	if (node) {
		inode->i_private = kmemdup(node, sizeof(*node), GFP_KERNEL_ACCOUNT);
		if (!inode->i_private) {
			iput(inode);
			return NULL;
		}
		oprof_session_get(node->session);
	}

	if (S_ISDIR(mode)) {
		inc_nlink(d_inode(dentry->d_parent));
	} else if (S_ISLNK(mode)) {
		inode->i_op = &simple_symlink_inode_operations;
		inode->i_link = counter_paths[node->index];
		inode->i_size = strlen(inode->i_link);
	} else {
		inode->i_fop = node->file->fops ?: &oprof_file_fops;
	}
	oprof_dentry_keep(dentry, inode);
	return inode;
}

/*
 * Others can walk an instance while it is being filled. A lookup that comes too
 * early leaves a negative dentry, which simple_lookup() does not let be cached.
 */
static struct dentry *make_entry(struct dentry *parent, const char *name, umode_t mode,
				 const struct oprof_node *node)
{
	struct dentry *dentry = parent ? d_alloc_name(parent, name) : NULL;
	struct inode *inode;

	if (!dentry)
		return NULL;
	inode = oprof_instantiate(dentry, mode, node);
	dput(dentry);
	return inode ? dentry : NULL;
}

struct dentry *oprof_make_directory(struct dentry *parent, const char *name,
				    const struct oprof_node *node)
{
	return make_entry(parent, name, S_IFDIR | 0755, node);
}

static bool make_file(struct dentry *directory, const char *name, const struct oprof_node *node)
{
	const struct oprof_file *file = node->file;
	umode_t mode = (file->show || file->fops ? 0444 : 0) |
		       (oprof_file_is_writable(file) ? 0200 : 0);

	return make_entry(directory, name, S_IFREG | mode, node);
}

bool oprof_make_files(struct dentry *directory, const struct oprof_file *files,
		      struct oprof_session *session, unsigned int index)
{
	struct oprof_node node = { .session = session, .index = index };

	for (node.file = files; node.file->name; node.file++)
		if (!make_file(directory, node.file->name, &node))
			return false;
	return true;
}

/* OProfile had the counters in the root, and its scripts look for them there. */
static bool make_counters(struct dentry *top, struct oprof_session *session)
{
	struct dentry *counters = oprof_make_directory(top, "counters", NULL);
	struct oprof_node link = { .session = session };
	const char *name;

	for (; link.index < oprof_num_counters(); link.index++) {
		name = kbasename(counter_paths[link.index]);
		if (!make_entry(top, name, S_IFLNK | 0777, &link) ||
		    !oprof_make_files(oprof_make_directory(counters, name, NULL),
				      oprof_counter_files, session, link.index))
			return false;
	}
	return true;
}

static bool make_stat_files(struct dentry *directory, struct oprof_session *session,
			    unsigned int cpu)
{
	struct oprof_node node = { .session = session, .file = &oprof_stat_file, .index = cpu };

	for (; node.stat < OPROF_NR_PUBLIC_STATS; node.stat++)
		if (!make_file(directory, oprof_stat_names[node.stat], &node))
			return false;
	return true;
}

static bool make_stats(struct dentry *top, struct oprof_session *session)
{
	struct dentry *stats = oprof_make_directory(top, "stats", NULL);
	unsigned int cpu;
	char name[16];

	for_each_possible_cpu(cpu) {
		snprintf(name, sizeof(name), "cpu%u", cpu);
		if (!make_stat_files(oprof_make_directory(stats, name, NULL), session, cpu))
			return false;
	}
	return make_stat_files(stats, session, OPROF_NO_INDEX);
}

int oprof_fill_directory(struct dentry *directory, struct oprof_session *session)
{
	if (oprof_make_files(directory, oprof_control_files, session, OPROF_NO_INDEX) &&
	    oprof_make_files(directory, oprof_settings_files, session, OPROF_NO_INDEX) &&
	    oprof_make_files(oprof_make_directory(directory, "filter", NULL), oprof_filter_files,
			     session, OPROF_NO_INDEX) &&
	    make_counters(directory, session) && make_stats(directory, session))
		return 0;
	return -ENOMEM;
}
