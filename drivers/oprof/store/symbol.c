// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "store/symbol.h"

#define SYMBOLS_MAX	SZ_64K
#define DISTANCE_MAX	OPROF_FRAME_SYMBOL_OFFSET(~0ULL)

struct symbol {
	struct hlist_node by_name;
	u32 id;
	u32 length;
	u16 image;
	char name[];
};

static struct symbol *intern(struct oprof_symbols *symbols, const char *name, u32 length,
			     u16 image)
{
	size_t size = strlen(name) + 1;
	u32 hash = full_name_hash(NULL, name, size);
	struct symbol *symbol;

	hash_for_each_possible(symbols->by_name, symbol, by_name, hash)
		if (symbol->image == image && symbol->length == length &&
		    !strcmp(symbol->name, name))
			return symbol;

	if (symbols->last_id == SYMBOLS_MAX)
		return NULL;
	symbol = kmalloc(struct_size(symbol, name, size), GFP_KERNEL);
	if (!symbol)
		return NULL;
	symbol->id = symbols->last_id + 1;
	symbol->length = length;
	symbol->image = image;
	memcpy(symbol->name, name, size);
	if (xa_insert(&symbols->by_id, symbol->id, symbol, GFP_KERNEL)) {
		kfree(symbol);
		return NULL;
	}
	symbols->last_id++;
	symbols->memory += struct_size(symbol, name, size);
	hash_add(symbols->by_name, &symbol->by_name, hash);
	return symbol;
}

/* Parse "name+0x10/0x80 [module]". For an address without a name there is no '+'. */
static struct symbol *ask_kallsyms(struct oprof_symbols *symbols, struct oprof_labels *labels,
				   unsigned long address, unsigned long *offset)
{
	char *text = symbols->text;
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
		image = oprof_label_module(labels, module);
	if (image < 0)
		return NULL;

	symbol = intern(symbols, text, length, image);
	/* BPF programs and trampolines come and go without notice. */
	if (symbol && !str_has_prefix(text, "bpf_") &&
	    !(module && str_has_prefix(module, "[__builtin__")))
		mtree_insert_range(&symbols->by_address, address - *offset,
				   address - *offset + length - 1, symbol, GFP_KERNEL);
	return symbol;
}

u64 oprof_symbol_frame(struct oprof_symbols *symbols, struct oprof_labels *labels,
		       unsigned long address)
{
	MA_STATE(mas, &symbols->by_address, address, address);
	struct symbol *symbol;
	unsigned long offset;

	rcu_read_lock();
	symbol = mas_walk(&mas);
	rcu_read_unlock();
	if (symbol)
		offset = address - mas.index;
	else
		symbol = ask_kallsyms(symbols, labels, address, &offset);

	if (!symbol || offset > DISTANCE_MAX)
		return oprof_frame(OPROF_ID_KERNEL, 0);
	return oprof_frame(symbol->image, (u64)symbol->id << 24 | offset);
}

/* Return NULL for code without a name. */
const char *oprof_symbol_name(struct oprof_symbols *symbols, u64 frame)
{
	const struct symbol *symbol = xa_load(&symbols->by_id, OPROF_FRAME_SYMBOL(frame));

	return symbol ? symbol->name : NULL;
}

/* Code has come or gone, so an address may now have another name. */
void oprof_symbols_forget_addresses(struct oprof_symbols *symbols)
{
	mtree_destroy(&symbols->by_address);
}

void oprof_symbols_init(struct oprof_symbols *symbols)
{
	xa_init(&symbols->by_id);
	mt_init(&symbols->by_address);
}

void oprof_symbols_destroy(struct oprof_symbols *symbols)
{
	struct symbol *symbol;
	unsigned long id;

	mtree_destroy(&symbols->by_address);
	xa_for_each(&symbols->by_id, id, symbol)
		kfree(symbol);
	xa_destroy(&symbols->by_id);
}

void oprof_symbols_announce_all(struct oprof_symbols *symbols)
{
	symbols->last_announced = 0;
}

size_t oprof_symbol_emit(struct oprof_symbols *symbols, void *to)
{
	struct oprof_symbol_record *record = to;
	const struct symbol *symbol;
	size_t length, size;

	if (symbols->last_announced == symbols->last_id)
		return 0;
	symbol = xa_load(&symbols->by_id, ++symbols->last_announced);
	length = strlen(symbol->name);
	size = ALIGN(struct_size(record, name, length + 1), 8);

	memset(to, 0, size);
	record->record = (struct oprof_record) { OPROF_RECORD_SYMBOL, size };
	record->id = symbol->id;
	record->length = symbol->length;
	memcpy(record->name, symbol->name, length);
	return size;
}
