// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/binary.h"
#include "symbols/demangle.h"
#include "symbols/go.h"
#include "symbols/readers.h"
#include "symbols/source.h"
#include "util/alloc.h"

struct binary *binary_open(const char *path, struct span span, const char *home,
			   const char *debug_path)
{
	struct elf_file *file = elf_file_open(unpack_file(path, span), home, debug_path);
	struct binary *binary;

	if (!file)
		return NULL;
	binary = xcalloc(1, sizeof(*binary));
	binary->path = xstrdup(path);
	binary->span = span;
	binary->file = file;
	binary->elf = file->elf;
	binary->go = go_table_open(file->elf);
	segments_read(&binary->segments, binary->elf);
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	source_index_free(binary->source);
	symbol_table_free(&binary->functions);
	symbol_table_free(&binary->stubs);
	symbol_table_free(&binary->frames);
	segments_free(&binary->segments);
	elf_file_close(binary->file);
	debug_free(&binary->debug);
	free(binary->go);
	free(binary->path);
	free(binary);
}

size_t binary_build_id(const struct binary *binary, const u8 **build_id)
{
	GElf_Addr address;

	return max(dwfl_module_build_id(binary->file->module, build_id, &address), 0);
}

bool binary_read_symbols(struct binary *binary, struct symbol_table *table)
{
	struct elf_file *file = binary->file, *separate;
	struct section symtab;
	bool names_locals;

	if (!section_by_name(file->elf, ".symtab", &symtab)) {
		separate = debug_separate_file(binary);
		if (separate && section_by_name(separate->elf, ".symtab", &symtab))
			file = separate;
	}
	names_locals = read_symtab(file->module, table);
	if (!names_locals && binary->go)
		go_read_functions(binary->go, table);
	return names_locals;
}

const struct symbol_table *binary_functions(struct binary *binary)
{
	if (!binary->have_functions) {
		binary->names_locals = binary_read_symbols(binary, &binary->functions);
		symbol_table_sort(&binary->functions);
		binary->have_functions = true;
	}
	return &binary->functions;
}

static void read_nameless(struct binary *binary)
{
	if (binary->have_nameless)
		return;
	read_plt(binary->elf, binary_functions(binary), &binary->stubs);
	symbol_table_sort(&binary->stubs);
	read_eh_frame(binary->elf, &binary->frames);
	symbol_table_sort(&binary->frames);
	binary->have_nameless = true;
}

const struct symbol *binary_symbol_at(struct binary *binary, u64 address)
{
	const struct symbol *named = symbol_table_find(binary_functions(binary), address);
	const struct symbol *stub, *frame;

	if (named && !named->is_label)
		return named;

	read_nameless(binary);
	stub = symbol_table_find(&binary->stubs, address);
	if (stub)
		return stub;

	/* A label must not lend its name to a stripped function that follows it. */
	frame = symbol_table_find(&binary->frames, address);
	if (named && (frame ? frame->start <= named->start : binary->names_locals))
		return named;
	return frame;
}

bool binary_can_unwind(struct binary *binary, u64 address)
{
	read_nameless(binary);
	return symbol_table_find(&binary->frames, address);
}

static bool defines_version(Elf *elf, const char *name)
{
	struct section versions;
	GElf_Verdef version;
	GElf_Verdaux own;

	if (!section_by_name(elf, ".gnu.version_d", &versions))
		return false;
	for (u64 at = 0; at < INT32_MAX && gelf_getverdef(versions.data, (int)at, &version);
	     at += version.vd_next ?: INT32_MAX)
		if (gelf_getverdaux(versions.data, (int)(at + version.vd_aux), &own) &&
		    !strcmp(elf_strptr(elf, versions.header.sh_link, own.vda_name) ?: "", name))
			return true;
	return false;
}

/* Without a version, as in memcpy@GLIBC_2.2.5. Any other '@' is part of the name. */
static size_t unversioned_length(const struct binary *binary, const char *name)
{
	const char *mark = strrchr(name, '@');

	if (!mark || mark == name || !mark[1])
		return strlen(name);
	if (mark[-1] == '@' && mark - 1 > name)
		return mark - 1 - name;
	return defines_version(binary->elf, mark + 1) ? (size_t)(mark - name) : strlen(name);
}

char *binary_symbol_name(const struct binary *binary, const struct symbol *symbol)
{
	char *bare = xstrndup(symbol->name, unversioned_length(binary, symbol->name));
	char *target = demangle(bare), *name = target;

	if (symbol->is_stub) {
		name = xasprintf("%s@plt", target);
		free(target);
	}
	free(bare);
	return name;
}
