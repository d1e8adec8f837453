// SPDX-License-Identifier: GPL-2.0
#include "fs/members.h"

static struct oprof_error_log refusals = { .lock = __MUTEX_INITIALIZER(refusals.lock) };

void oprof_members_log(const char *path, const struct oprof_why *why)
{
	oprof_error_log_replace(&refusals, path, why);
}

void oprof_members_log_show(struct seq_file *m, const struct oprof_node *node)
{
	if (uid_eq(m->file->f_cred->euid, current_euid()))
		oprof_error_log_show(&refusals, m, current_euid());
}

/* A listing for a member, which passes on to @outer only what they may see. */
struct listing {
	struct dir_context inner;
	struct dir_context *outer;
	struct qstr name;
};

static int is_own_by_that_name(struct oprof_session *session, void *data)
{
	const struct qstr *name = data;

	return oprof_is_callers_own(session) && strlen(session->name) == name->len &&
	       !memcmp(session->name, name->name, name->len);
}

static bool emit(struct dir_context *inner, const char *name, int length, loff_t position,
		 u64 inode, unsigned int type)
{
	struct listing *listing = container_of(inner, struct listing, inner);

	listing->name = (struct qstr)QSTR_INIT(name, length);
	if (type == DT_DIR && *name != '.' &&
	    !oprof_instances_walk(is_own_by_that_name, &listing->name))
		return true;
	listing->outer->pos = position;
	return dir_emit(listing->outer, name, length, inode, type);
}

static int list_instances(struct file *file, struct dir_context *outer)
{
	struct listing listing = { .inner = { .actor = emit, .pos = outer->pos }, .outer = outer };
	int err;

	if (!oprof_is_member())
		return dcache_readdir(file, outer);
	err = dcache_readdir(file, &listing.inner);
	outer->pos = listing.inner.pos;
	return err;
}

const struct file_operations oprof_members_directory_fops = {
	.open = dcache_dir_open,
	.release = dcache_dir_close,
	.llseek = dcache_dir_lseek,
	.read = generic_read_dir,
	.iterate_shared = list_instances,
	.fsync = noop_fsync,
};
