// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/readers.h"
#include "symbols/source.h"
#include "util/alloc.h"

/*
 * libdwfl checks a debug file by build ID or by the debug link's CRC. With
 * neither, it would trust any file of the right name.
 */
static int find_debuginfo(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
			  const char *file, const char *link, GElf_Word crc, char **found)
{
	const unsigned char *build_id;
	GElf_Addr address;

	if (!crc && dwfl_module_build_id(module, &build_id, &address) <= 0)
		return -1;
	return dwfl_standard_find_debuginfo(module, userdata, name, base, file, link, crc, found);
}

/* The path comes from a recording, and opening a device or a FIFO has effects. */
static int open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = ENOEXEC;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

struct binary *binary_open(const char *path, const char *home, const char *debug_path)
{
	int fd = open_regular(path);
	struct binary *binary;
	Dwarf_Addr bias;

	if (fd < 0)
		return NULL;

	binary = xcalloc(1, sizeof(*binary));
	binary->path = xstrdup(path);
	binary->debug_path = xstrdup(debug_path);
	binary->callbacks = (Dwfl_Callbacks){
		.find_debuginfo = find_debuginfo,
		.section_address = dwfl_offline_section_address,
		.debuginfo_path = &binary->debug_path,
	};
	binary->dwfl = dwfl_begin(&binary->callbacks);
	binary->module = dwfl_report_elf(binary->dwfl, home, home, fd, 0, true);
	if (binary->module) {
		dwfl_report_end(binary->dwfl, NULL, NULL);
		binary->elf = dwfl_module_getelf(binary->module, &bias);
	} else {
		close(fd);
	}
	if (!binary->elf) {
		binary_close(binary);
		errno = ENOEXEC;
		return NULL;
	}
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
	dwfl_end(binary->dwfl);
	free(binary->debug_path);
	free(binary->path);
	free(binary);
}

size_t binary_build_id(const struct binary *binary, const u8 **build_id)
{
	GElf_Addr address;

	return max(dwfl_module_build_id(binary->module, build_id, &address), 0);
}

const char *binary_debug_file(struct binary *binary)
{
	const char *debug_file;
	Dwarf_Addr bias;

	dwfl_module_getdwarf(binary->module, &bias);
	dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
	return debug_file;
}

const struct symbol_table *binary_functions(struct binary *binary)
{
	if (!binary->have_functions) {
		binary->names_locals = read_symtab(binary->module, &binary->functions);
		symbol_table_sort(&binary->functions);
		binary->have_functions = true;
	}
	return &binary->functions;
}

static void read_nameless(struct binary *binary)
{
	read_plt(binary->elf, &binary->functions, &binary->stubs);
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

	if (!binary->have_nameless)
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
