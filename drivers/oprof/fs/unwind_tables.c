// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include "fs/file.h"
#include "fs/text.h"
#include "fs/unwind_tables.h"
#include "sample/unwind/arch.h"
#include "sample/unwind/check.h"
#include "session/privilege.h"
#include "session/reader.h"
#include "store/unwind_tables.h"

/**
 * struct loader - an open file, and the table that is being written to it
 * @lock: one write() at a time; nests outside the session's
 * @failed: the errno of a refusal, after which there is no telling where a table starts
 * @transient: so are the tables from here on
 * @length: how much of the table has come
 * @loaded: where it is, once its header is whole
 * @header: where it is until then
 */
struct loader {
	struct mutex lock;	/* see above */
	int failed;
	bool transient;
	size_t length;
	struct oprof_loaded_table *loaded;
	struct oprof_unwind_table header;
};

static struct loader *loader_of(const struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static int check_machine(const struct oprof_unwind_table *table, struct oprof_why *why)
{
	const struct oprof_machine *machine = oprof_machine_find(table->machine);

	if (oprof_arch_runs(machine))
		return 0;
	return oprof_fail(why, -ENOEXEC,
			  "the table for %s is of %s code, which does not run here: make it from this machine's files",
			  table->name, machine->name);
}

static int begin_table(struct file *file, struct oprof_why *why)
{
	struct loader *loader = loader_of(file);
	struct oprof_loaded_table *loaded;
	int err = oprof_unwind_check_start(&loader->header, loader->length, why);

	if (err || loader->length < sizeof(loader->header))
		return err;
	err = check_machine(&loader->header, why);
	if (err)
		return err;
	loaded = oprof_unwind_table_alloc(&oprof_node_of(file)->session->store, &loader->header,
					  why);
	if (IS_ERR(loaded))
		return PTR_ERR(loaded);
	loader->loaded = loaded;
	return 0;
}

/*
 * With offsets of one's choice, any memory of a sampled process could be read as a name.
 * A member's own session samples only processes whose memory is theirs.
 */
static bool may_read_memory(struct file *file)
{
	const struct oprof_session *session = oprof_node_of(file)->session;

	return (oprof_is_callers_own(session) && uid_eq(file->f_cred->euid, session->uid)) ||
	       (file_ns_capable(file, &init_user_ns, CAP_SYS_PTRACE) && capable(CAP_SYS_PTRACE));
}

static noinline_for_stack void vet_python(struct file *file, struct oprof_unwind_table *table)
{
	struct oprof_why why = {};

	if (IS_ENABLED(CONFIG_OPROF_PYTHON) && may_read_memory(file))
		return;
	oprof_why_set(&why, "%s will have no Python frames: %s", table->name,
		      IS_ENABLED(CONFIG_OPROF_PYTHON) ? "reading them needs CAP_SYS_PTRACE" :
							"the driver lacks CONFIG_OPROF_PYTHON");
	table->python_size = 0;
	oprof_refuse(oprof_node_of(file)->session, file->f_path.dentry, 0, &why);
}

static int end_table(struct file *file, struct oprof_why *why)
{
	struct oprof_session *session = oprof_node_of(file)->session;
	struct loader *loader = loader_of(file);
	int err = oprof_unwind_check_rest(&loader->loaded->table, why);

	if (err)
		return err;
	if (loader->loaded->table.python_size)
		vet_python(file, &loader->loaded->table);

	loader->loaded->transient = loader->transient;
	mutex_lock(&session->lock);
	loader->loaded->borrowed = session->reader && session->reader->saved;
	mutex_lock(&session->store.lock);
	err = oprof_unwind_tables_add(&session->store, loader->loaded, why);
	mutex_unlock(&session->store.lock);
	mutex_unlock(&session->lock);
	if (!err)
		loader->loaded = NULL;
	loader->length = 0;
	return err;
}

/* Take bytes up to the end of the header or of the table. Return how many. */
static ssize_t take(struct file *file, const char __user *from, size_t count, struct oprof_why *why)
{
	struct loader *loader = loader_of(file);
	struct oprof_unwind_table *table = loader->loaded ? &loader->loaded->table :
							    &loader->header;
	size_t end = loader->loaded ? table->size : sizeof(*table);
	int err = 0;

	count = min(count, end - loader->length);
	if (copy_from_user((void *)table + loader->length, from, count))
		return -EFAULT;
	loader->length += count;

	if (!loader->loaded)
		err = begin_table(file, why);
	else if (loader->length == end)
		err = end_table(file, why);
	return err ?: (ssize_t)count;
}

static bool says(const char *word, const char __user *from, size_t count)
{
	char text[16] = {};

	return count < sizeof(text) && !copy_from_user(text, from, count) &&
	       !strcmp(strim(text), word);
}

static void abandon_table(struct loader *loader)
{
	if (loader->loaded)
		oprof_unwind_table_free(loader->loaded);
	loader->loaded = NULL;
	loader->length = 0;
}

static int load(struct file *file, const char __user *from, size_t count, struct oprof_why *why)
{
	struct oprof_session *session = oprof_node_of(file)->session;
	struct loader *loader = loader_of(file);
	bool is_between = !loader->failed && !loader->length;
	ssize_t taken;

	if (is_between && says("transient", from, count)) {
		loader->transient = true;
		return 0;
	}
	if (is_between && says("clear", from, count)) {
		mutex_lock(&session->store.lock);
		oprof_unwind_tables_drop(&session->store, false);
		mutex_unlock(&session->store.lock);
		return 0;
	}

	for (; count && !loader->failed; from += taken, count -= taken) {
		taken = take(file, from, count, why);
		if (taken < 0) {
			abandon_table(loader);
			loader->failed = taken;
		}
		cond_resched();
	}
	if (loader->failed == -ENOMEM)
		oprof_why_set(why, "out of memory: free some, or leave some tables out");
	return loader->failed;
}

static ssize_t tables_write(struct file *file, const char __user *from, size_t count, loff_t *ppos)
{
	struct oprof_session *session = oprof_node_of(file)->session;
	struct loader *loader = loader_of(file);
	struct oprof_why why = {};
	int err = oprof_check_access(session, &why);

	if (!err) {
		if (mutex_lock_killable(&loader->lock))
			return -EINTR;
		err = load(file, from, count, &why);
		mutex_unlock(&loader->lock);
	}
	return err ? oprof_refuse(session, file->f_path.dentry, err, &why) : (ssize_t)count;
}

static int tables_show(struct seq_file *m, void *unused)
{
	struct oprof_store *store = &oprof_node_of(m->file)->session->store;
	const struct oprof_unwind_table *table;
	struct oprof_loaded_table *loaded;

	mutex_lock(&store->lock);
	list_for_each_entry_reverse(loaded, &store->unwind_tables, link) {
		table = &loaded->table;
		oprof_text_name(m, table->name);
		seq_printf(m, "\tbytes=%u\tsize=%llu\tmtime=%lld", table->size, table->file_size,
			   table->mtime_sec);
		if (table->build_id_size)
			seq_printf(m, "\tbuild_id=%*phN", table->build_id_size, table->build_id);
		if (table->python_size)
			seq_puts(m, "\tpython=1");
		if (loaded->transient)
			seq_puts(m, "\ttransient=1");
		seq_putc(m, '\n');
	}
	mutex_unlock(&store->lock);
	return 0;
}

static int tables_open(struct inode *inode, struct file *file)
{
	struct loader *loader;
	int err = oprof_file_enter(file);

	if (err)
		return err;
	loader = kzalloc(sizeof(*loader), GFP_KERNEL_ACCOUNT);
	err = loader ? single_open(file, tables_show, loader) : -ENOMEM;
	if (err) {
		kfree(loader);
		oprof_file_leave(file);
		return err;
	}
	mutex_init(&loader->lock);
	return 0;
}

static int tables_release(struct inode *inode, struct file *file)
{
	struct loader *loader = loader_of(file);
	struct oprof_why why = {};

	if (loader->length) {
		oprof_why_set(&why,
			      "the last table ends after %zu bytes, and was discarded: copy it again",
			      loader->length);
		oprof_refuse(oprof_node_of(file)->session, file->f_path.dentry, 0, &why);
	}
	abandon_table(loader);
	kfree(loader);
	oprof_file_leave(file);
	return single_release(inode, file);
}

const struct file_operations oprof_unwind_tables_fops = {
	.owner = THIS_MODULE,
	.open = tables_open,
	.release = tables_release,
	.read = oprof_file_read,
	.write = tables_write,
	.llseek = seq_lseek,
};
