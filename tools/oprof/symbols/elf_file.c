// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <unistd.h>

#include "symbols/elf_file.h"
#include "util/alloc.h"

static int find_nothing(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word crc, char **found)
{
	errno = 0;
	return -1;
}

struct elf_file *elf_file_open(int fd, const char *home, const char *debug_path)
{
	struct elf_file *file;
	Dwarf_Addr bias;

	if (fd < 0)
		return NULL;

	file = xcalloc(1, sizeof(*file));
	file->home = xstrdup(home);
	file->debug_path = xstrdup(debug_path);
	file->callbacks.find_debuginfo = find_nothing;
	file->callbacks.section_address = dwfl_offline_section_address;
	file->callbacks.debuginfo_path = &file->debug_path;
	file->dwfl = dwfl_begin(&file->callbacks);
	/* Unlike dwfl_report_elf(), this closes the descriptor. */
	file->module = dwfl_report_offline(file->dwfl, home, home, fd);
	if (file->module) {
		dwfl_report_end(file->dwfl, NULL, NULL);
		file->elf = dwfl_module_getelf(file->module, &bias);
	} else {
		close(fd);
	}
	if (file->elf)
		return file;
	elf_file_close(file);
	errno = ENOEXEC;
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	dwfl_end(file->dwfl);
	free(file->debug_path);
	free(file->home);
	free(file);
}

Dwarf *elf_file_dwarf(struct elf_file *file)
{
	Dwarf_Addr bias;

	return dwfl_module_getdwarf(file->module, &bias);
}

int elf_file_find_linked(struct elf_file *file, char **path)
{
	Dwarf *dwarf = elf_file_dwarf(file);
	const unsigned char *build_id;
	const char *link = NULL;
	void *userdata = NULL;
	GElf_Addr address;
	GElf_Word crc = 0;

	if (dwarf) {
		if (dwelf_dwarf_gnu_debugaltlink(dwarf, &link, (const void **)&build_id) <= 0)
			return -1;
	} else {
		link = dwelf_elf_gnu_debuglink(file->elf, &crc);
		/* With nothing to check, libdwfl would trust any file of the right name. */
		if (!crc && dwfl_module_build_id(file->module, &build_id, &address) <= 0)
			return -1;
	}
	return dwfl_standard_find_debuginfo(file->module, &userdata, file->home, 0, file->home,
					    link, crc, path);
}
