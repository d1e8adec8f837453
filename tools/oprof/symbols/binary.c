// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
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
	struct binary *binary = *userdata;
	GElf_Addr address;
	Dwarf_Addr bias;
	char **path;
	int fd;

	if (!crc && dwfl_module_build_id(module, &build_id, &address) <= 0)
		return -1;
	fd = dwfl_standard_find_debuginfo(module, userdata, name, base, file, link, crc, found);

	/* Once the DWARF has been opened, the search is for the file that it shares. */
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	path = !crc && link && bias != (Dwarf_Addr)-1 ? &binary->shared_debug_file :
							&binary->debug_file;
	if (fd >= 0 && *found && !*path)
		*path = xstrdup(*found);
	return fd;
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
	void **userdata;

	if (fd < 0)
		return NULL;

	binary = xcalloc(1, sizeof(*binary));
	binary->path = xstrdup(path);
	binary->debug_path = xstrdup(debug_path);
	binary->callbacks.find_debuginfo = find_debuginfo;
	binary->callbacks.section_address = dwfl_offline_section_address;
	binary->callbacks.debuginfo_path = &binary->debug_path;
	binary->dwfl = dwfl_begin(&binary->callbacks);
	binary->module = dwfl_report_elf(binary->dwfl, home, home, fd, 0, true);
	if (binary->module) {
		dwfl_report_end(binary->dwfl, NULL, NULL);
		dwfl_module_info(binary->module, &userdata, NULL, NULL, NULL, NULL, NULL, NULL);
		*userdata = binary;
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
	free(binary->shared_debug_file);
	free(binary->debug_file);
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
	Dwarf_Addr bias;

	dwfl_module_getdwarf(binary->module, &bias);
	return binary->debug_file;
}

size_t binary_shared_debug_id(struct binary *binary, const u8 **build_id)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &bias);
	const char *name;

	return dwarf ? max(dwelf_dwarf_gnu_debugaltlink(dwarf, &name, (const void **)build_id), 0) : 0;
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
