// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/kallsyms.h>
#include <linux/maple_tree.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/xarray.h>

#include "image.h"
#include "store.h"
#include "symbol.h"

#define SYMBOLS_MAX	SZ_64K
#define DISTANCE_MAX	OPROF_FRAME_SYMBOL_OFFSET(~0ULL)

struct symbol {
	struct hlist_node by_name;
	u32 id;
	u32 length;
	u16 image;
	char name[];
};

static DEFINE_XARRAY(by_id);
static DEFINE_HASHTABLE(symbols_by_name, 10);
static u32 last_id, last_announced;

/* kallsyms takes thousands of instructions to answer, so keep what it has said. */
static DEFINE_MTREE(by_address);

static struct symbol *intern(const char *name, u32 length, u16 image)
{
	size_t size = strlen(name) + 1;
	u32 hash = full_name_hash(NULL, name, size);
	struct symbol *symbol;

	hash_for_each_possible(symbols_by_name, symbol, by_name, hash)
		if (symbol->image == image && symbol->length == length &&
		    !strcmp(symbol->name, name))
			return symbol;

	if (last_id == SYMBOLS_MAX)
		return NULL;
	symbol = kmalloc(struct_size(symbol, name, size), GFP_KERNEL);
	if (!symbol)
		return NULL;
	symbol->id = last_id + 1;
	symbol->length = length;
	symbol->image = image;
	memcpy(symbol->name, name, size);
	if (xa_insert(&by_id, symbol->id, symbol, GFP_KERNEL)) {
		kfree(symbol);
		return NULL;
	}
	last_id++;
	hash_add(symbols_by_name, &symbol->by_name, hash);
	return symbol;
}

/* Parse "name+0x10/0x80 [module]". For an address without a name there is no '+'. */
static struct symbol *ask_kallsyms(unsigned long address, unsigned long *offset)
{
	static char text[KSYM_SYMBOL_LEN];
	int image = OPROF_ID_KERNEL;
	struct symbol *symbol;
	unsigned long length;
	char *plus, *module;

	/* Keeps a module's name from being freed while it is printed. */
	rcu_read_lock();
	sprint_symbol(text, address);
	rcu_read_unlock();

	plus = strchr(text, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", offset, &length) != 2 || *offset >= length)
		return NULL;
	*plus = '\0';
	module = strchr(plus + 1, '[');
	if (module)
		image = oprof_image_of_module(module);
	if (image < 0)
		return NULL;

	symbol = intern(text, length, image);
	/* BPF programs and trampolines come and go without notice. */
	if (symbol && !str_has_prefix(text, "bpf_") &&
	    !(module && str_has_prefix(module, "[__builtin__")))
		mtree_insert_range(&by_address, address - *offset, address - *offset + length - 1,
				   symbol, GFP_KERNEL);
	return symbol;
}

u64 oprof_symbol_frame(unsigned long address)
{
	MA_STATE(mas, &by_address, address, address);
	struct symbol *symbol;
	unsigned long offset;

	rcu_read_lock();
	symbol = mas_walk(&mas);
	rcu_read_unlock();
	if (symbol)
		offset = address - mas.index;
	else
		symbol = ask_kallsyms(address, &offset);

	if (!symbol || offset > DISTANCE_MAX)
		return oprof_frame(OPROF_ID_KERNEL, 0);
	return oprof_frame(symbol->image, (u64)symbol->id << 24 | offset);
}

/* Return NULL for code without a name. A view may call this without the lock. */
const char *oprof_symbol_name(u64 frame)
{
	const struct symbol *symbol = xa_load(&by_id, OPROF_FRAME_SYMBOL(frame));

	return symbol ? symbol->name : NULL;
}

/* A module's init code is freed after LIVE, and the rest after GOING. */
static int module_event(struct notifier_block *block, unsigned long state, void *module)
{
	mutex_lock(&oprof_store_lock);
	oprof_store_flush();
	mtree_destroy(&by_address);
	mutex_unlock(&oprof_store_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_event };

void oprof_symbols_watch_modules(void)
{
	register_module_notifier(&module_notifier);
}

void oprof_symbols_unwatch_modules(void)
{
	unregister_module_notifier(&module_notifier);
	mutex_lock(&oprof_store_lock);
	mtree_destroy(&by_address);
	mutex_unlock(&oprof_store_lock);
}

void oprof_symbols_destroy(void)
{
	struct symbol *symbol;
	unsigned long id;

	mtree_destroy(&by_address);
	xa_for_each(&by_id, id, symbol)
		kfree(symbol);
	xa_destroy(&by_id);
	hash_init(symbols_by_name);
	last_id = 0;
	last_announced = 0;
}

void oprof_symbols_announce_all(void)
{
	last_announced = 0;
}

size_t oprof_symbol_emit(void *to)
{
	struct oprof_symbol_record *record = to;
	const struct symbol *symbol;
	size_t length, size;

	if (last_announced == last_id)
		return 0;
	symbol = xa_load(&by_id, ++last_announced);
	length = strlen(symbol->name);
	size = ALIGN(struct_size(record, name, length + 1), 8);

	memset(to, 0, size);
	record->record = (struct oprof_record) { OPROF_RECORD_SYMBOL, size };
	record->id = symbol->id;
	record->length = symbol->length;
	memcpy(record->name, symbol->name, length);
	return size;
}
