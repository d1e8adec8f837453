// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "store/symbol.h"

#define UNANNOUNCED	XA_MARK_1
#define DISTANCE_MAX	OPROF_FRAME_SYMBOL_OFFSET(~0ULL)
/* Any user can make Python functions. They get no more memory, nor the last quarter of the ids. */
#define MEMORY_MAX	SZ_32M

static ushort max_symbols = OPROF_SYMBOL_IDS - 1;
module_param(max_symbols, ushort, 0644);
MODULE_PARM_DESC(max_symbols, "How many kernel and Python functions a session can have names for at a time");

struct symbol {
	struct hlist_node by_name;
	u32 id;
	u32 length;
	u32 pins;	/* frames of open text files */
	u16 image;
	u16 lines_size;	/* they follow the name */
	char name[];
};

static const u8 *lines_of(const struct symbol *symbol)
{
	return symbol->name + strlen(symbol->name) + 1;
}

static size_t size_of(const struct symbol *symbol)
{
	return struct_size(symbol, name, strlen(symbol->name) + 1 + symbol->lines_size);
}

/* @name may have @lines_size bytes after its NUL. One is added only if there are under @limit. */
static struct symbol *intern(struct oprof_symbols *symbols, const char *name, u16 lines_size,
			     u32 length, u16 image, u32 limit)
{
	size_t size = strlen(name) + 1 + lines_size;
	u32 hash = full_name_hash(NULL, name, size);
	struct symbol *symbol;

	hash_for_each_possible(symbols->by_name, symbol, by_name, hash)
		if (symbol->image == image && symbol->length == length &&
		    size_of(symbol) == struct_size(symbol, name, size) &&
		    !memcmp(symbol->name, name, size))
			return symbol;

	if (symbols->count >= limit)
		return NULL;
	symbol = kzalloc(struct_size(symbol, name, size), GFP_KERNEL_ACCOUNT);
	if (!symbol)
		return NULL;
	symbol->length = length;
	symbol->image = image;
	symbol->lines_size = lines_size;
	memcpy(symbol->name, name, size);
	if (xa_alloc(&symbols->by_id, &symbol->id, symbol, XA_LIMIT(1, OPROF_SYMBOL_IDS - 1),
		     GFP_KERNEL_ACCOUNT)) {
		kfree(symbol);
		return NULL;
	}
	xa_set_mark(&symbols->by_id, symbol->id, UNANNOUNCED);
	symbols->count++;
	symbols->grown = true;
	symbols->memory += size_of(symbol);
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
		image = oprof_label_named(labels, OPROF_IMAGE_MODULE, module);
	symbol = image < 0 ? NULL : intern(symbols, text, 0, length, image, READ_ONCE(max_symbols));
	if (!symbol) {
		symbols->ran_out = true;
		return NULL;
	}

	/* BPF programs and trampolines come and go without notice. */
	if (!str_has_prefix(text, "bpf_") && !(module && str_has_prefix(module, "[__builtin__")))
		mtree_insert_range(&symbols->by_address, address - *offset,
				   address - *offset + length - 1, symbol, GFP_KERNEL_ACCOUNT);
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
	return oprof_symbolic_frame(symbol->image, symbol->id, offset);
}

/* Return its id, or 0 if there is no room. The @lines_size bytes of its lines follow @name. */
u32 oprof_symbol_add_python(struct oprof_symbols *symbols, unsigned int image, const char *name,
			    u16 lines_size, u32 first_line)
{
	u32 limit = symbols->memory < MEMORY_MAX ? READ_ONCE(max_symbols) / 4 * 3 : 0;
	struct symbol *symbol = intern(symbols, name, lines_size, first_line, image, limit);

	/* The reader may have made room by the next sweep. */
	symbols->grown |= !symbol;
	return symbol ? symbol->id : 0;
}

/* Return NULL for code without a name. */
const char *oprof_symbol_name(struct oprof_symbols *symbols, u64 frame)
{
	const struct symbol *symbol = xa_load(&symbols->by_id, OPROF_FRAME_SYMBOL(frame));

	return symbol ? symbol->name : NULL;
}

/* While a symbol has pins, it is not recycled. */
void oprof_symbol_pin(struct oprof_symbols *symbols, u64 frame, int change)
{
	struct symbol *symbol = xa_load(&symbols->by_id, OPROF_FRAME_SYMBOL(frame));

	if (symbol)
		symbol->pins += change;
}

/* Whether it is time to recycle: room is short, and trying may now give more. */
bool oprof_symbols_crowded(const struct oprof_symbols *symbols)
{
	u32 limit = READ_ONCE(max_symbols);

	return symbols->count >= limit ||
	       (symbols->grown && (symbols->count > limit / 2 || symbols->memory > MEMORY_MAX / 2));
}

/* Free those that are neither marked as used nor pinned. */
void oprof_symbols_sweep(struct oprof_symbols *symbols)
{
	u32 before = symbols->count;
	struct symbol *symbol;
	unsigned long id;

	xa_for_each(&symbols->by_id, id, symbol) {
		if (symbol->pins || test_bit(id, symbols->used))
			continue;
		xa_erase(&symbols->by_id, id);
		hash_del(&symbol->by_name);
		symbols->count--;
		symbols->memory -= size_of(symbol);
		kfree(symbol);
	}
	if (symbols->count != before)
		oprof_symbols_forget_addresses(symbols);
	symbols->grown = false;
}

void oprof_symbols_mark_modules(struct oprof_symbols *symbols, unsigned long *images)
{
	struct symbol *symbol;
	unsigned long id;

	xa_for_each(&symbols->by_id, id, symbol)
		__set_bit(symbol->image, images);
}

/* Code has come or gone, so an address may now have another name. */
void oprof_symbols_forget_addresses(struct oprof_symbols *symbols)
{
	mtree_destroy(&symbols->by_address);
}

void oprof_symbols_init(struct oprof_symbols *symbols)
{
	xa_init_flags(&symbols->by_id, XA_FLAGS_ALLOC1);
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
	struct symbol *symbol;
	unsigned long id;

	xa_for_each(&symbols->by_id, id, symbol)
		xa_set_mark(&symbols->by_id, id, UNANNOUNCED);
}

static size_t emit_lines(const struct symbol *symbol, struct oprof_lines_record *record)
{
	size_t size = ALIGN(struct_size(record, bytes, symbol->lines_size), 8);

	memset(record, 0, size);
	record->record = (struct oprof_record) { OPROF_RECORD_LINES, size };
	record->id = symbol->id;
	record->length = symbol->lines_size;
	memcpy(record->bytes, lines_of(symbol), symbol->lines_size);
	return size;
}

size_t oprof_symbol_emit(struct oprof_symbols *symbols, void *to)
{
	struct oprof_symbol_record *record = to;
	const struct symbol *symbol;
	unsigned long id = 0;
	size_t length, size;

	symbol = xa_find(&symbols->by_id, &id, ULONG_MAX, UNANNOUNCED);
	if (!symbol)
		return 0;
	xa_clear_mark(&symbols->by_id, id, UNANNOUNCED);
	length = strlen(symbol->name);
	size = ALIGN(struct_size(record, name, length + 1), 8);

	memset(to, 0, size);
	record->record = (struct oprof_record) { OPROF_RECORD_SYMBOL, size };
	record->id = symbol->id;
	record->length = symbol->length;
	memcpy(record->name, symbol->name, length);
	return size + (symbol->lines_size ? emit_lines(symbol, to + size) : 0);
}
