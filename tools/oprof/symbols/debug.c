// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "util/alloc.h"

void debug_note_problem(struct debug_data *debug, char *problem)
{
	if (debug->problem)
		free(problem);
	else
		debug->problem = problem;
}

static bool has_dwarf(Elf *elf)
{
	struct section section;

	return section_by_name(elf, ".debug_info", &section) ||
	       section_by_name(elf, ".zdebug_info", &section);
}

/* libdwfl does not tell a file that it rejected from none. */
static void check_rejected(struct binary *binary, const char *folder)
{
	const char *home = binary->file->home, *name = basename(home), *link;
	GElf_Word crc;
	char *path;

	link = dwelf_elf_gnu_debuglink(binary->elf, &crc);
	if (!link)
		return;
	path = xasprintf("%.*s%s%s", (int)(name - home), home, folder, link);
	if (strcmp(path, home) != 0 && !access(path, F_OK))
		debug_note_problem(&binary->debug,
				   xasprintf("its debug file %s is of another build, or cannot be read",
					     path));
	free(path);
}

struct elf_file *debug_separate_file(struct binary *binary)
{
	struct debug_data *debug = &binary->debug;
	struct elf_file *file = binary->file;
	int fd;

	if (debug->searched)
		return debug->separate;
	debug->searched = true;
	if (has_dwarf(file->elf) || elf_file_dwarf(file))
		return NULL;

	fd = elf_file_find_linked(file, &debug->path);
	debug->separate = elf_file_open(fd, debug->path ?: file->home, file->debug_path);
	if (!debug->separate) {
		check_rejected(binary, "");
		check_rejected(binary, ".debug/");
	}
	return debug->separate;
}

/* libdw goes on without a section that it cannot decompress. */
static void check_sections(struct debug_data *debug, Elf *elf, const char *path)
{
	Elf_Scn *section = NULL;
	GElf_Chdr header;

	while ((section = elf_nextscn(elf, section))) {
		const char *name = section_name(elf, section);

		if (gelf_getchdr(section, &header) && !strncmp(name, ".debug_", strlen(".debug_")) &&
		    elf_compress(section, 0, 0) < 0)
			debug_note_problem(debug, xasprintf("cannot unpack %s of %s: %s", name, path,
							    header.ch_type == ELFCOMPRESS_ZSTD ?
							    "its zstd data is damaged" :
							    elf_errmsg(-1)));
	}
}

static void load_shared(struct debug_data *debug, struct elf_file *file)
{
	const void *build_id;
	const char *name;
	int fd;

	if (dwelf_dwarf_gnu_debugaltlink(debug->dwarf, &name, &build_id) <= 0)
		return;
	fd = elf_file_find_linked(file, &debug->shared_path);
	debug->shared_elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (debug->shared_elf && has_zstd_sections(debug->shared_elf)) {
		elf_end(debug->shared_elf);
		fd = unpack_sections(fd);
		debug->shared_elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	}
	if (debug->shared_elf && !elf_cntl(debug->shared_elf, ELF_C_FDREAD))
		debug->shared = dwarf_begin_elf(debug->shared_elf, DWARF_C_READ, NULL);
	if (fd >= 0)
		close(fd);

	if (debug->shared)
		dwarf_setalt(debug->dwarf, debug->shared);
	else
		debug_note_problem(debug, xasprintf("its debug information goes on in %s, which is missing or cannot be read",
						    name));
}

Dwarf *debug_dwarf(struct binary *binary)
{
	struct debug_data *debug = &binary->debug;
	struct span span = binary->span;
	const char *path = binary->path;
	struct elf_file *file;

	if (debug->loaded)
		return debug->dwarf;
	debug->loaded = true;

	file = debug_separate_file(binary) ?: binary->file;
	if (debug->separate) {
		path = debug->path ?: "its debug file";
		span = (struct span){};
	}
	if (has_zstd_sections(file->elf)) {
		debug->unpacked = elf_file_open(unpack_sections(unpack_file(path, span)), file->home,
						file->debug_path);
		file = debug->unpacked ?: file;
	}

	check_sections(debug, file->elf, path);
	debug->dwarf = elf_file_dwarf(file);
	if (debug->dwarf)
		load_shared(debug, file);
	else if (has_dwarf(file->elf))
		debug_note_problem(debug, xasprintf("cannot read the debug information in %s: %s",
						    path, dwfl_errmsg(-1)));
	return debug->dwarf;
}

void debug_free(struct debug_data *debug)
{
	elf_file_close(debug->unpacked);
	elf_file_close(debug->separate);
	dwarf_end(debug->shared);
	elf_end(debug->shared_elf);
	free(debug->shared_path);
	free(debug->problem);
	free(debug->path);
}
