// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <endian.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sample/unwind/check.h"
#include "symbols/binary.h"
#include "symbols/cache.h"
#include "symbols/vdso.h"
#include "unwind/layout.h"
#include "unwind/python.h"
#include "unwind/sources.h"
#include "unwind/stored.h"
#include "unwind/table.h"
#include "util/alloc.h"
#include "util/errand.h"
#include "util/file.h"

/* Less code than either goes without rules in any file: the start-up files' own. */
#define HOLES_BYTES	512
#define HOLES_PERCENT	2

static bool has_holes(const struct sketch *sketch)
{
	u64 code = 0, open = 0;
	size_t count;
	struct range *holes = sketch_holes(sketch, &count);

	for (size_t i = 0; i < sketch->nr_code; i++)
		code += sketch->code[i].end - sketch->code[i].start;
	for (size_t i = 0; i < count; i++)
		open += holes[i].end - holes[i].start;
	free(holes);
	return open > max_t(u64, HOLES_BYTES, code / 100 * HOLES_PERCENT) || open * 4 > code * 3;
}

static bool has_debug_frame(Elf *elf)
{
	struct section section;

	return section_by_name(elf, ".debug_frame", &section);
}

static bool add_debug_frame(struct sketch *sketch, const char *path, const char *sysroot)
{
	char *debug_path = xasprintf(":.debug:%s/usr/lib/debug:/usr/lib/debug", sysroot ?: "");
	char *opened = xasprintf("/proc/self/fd/%d", sketch->fd);
	struct binary *binary = binary_open(opened, (struct span){}, path, debug_path);
	struct frame_section frames;
	Dwarf *dwarf = NULL;
	bool found;

	if (binary && has_debug_frame((debug_separate_file(binary) ?: binary->file)->elf))
		dwarf = debug_dwarf(binary);
	found = dwarf && frame_section_open(&frames, dwarf_getelf(dwarf), false);
	if (found)
		sketch_from_cfi(sketch, &frames);
	binary_close(binary);
	free(opened);
	free(debug_path);
	return found;
}

/* Returns whether a debug file might have much to add. */
static bool draw(struct sketch *sketch, const char *path, const char *sysroot)
{
	struct frame_section frames;
	bool is_done;

	/* On Arm, glibc's CFI takes its signal trampolines for ordinary functions. */
	for (size_t i = 0; sketch->machine == &oprof_arm && i < sketch->nr_code; i++)
		sketch_from_idioms(sketch, sketch->code[i]);
	sketch_commit(sketch);

	sketch_from_go(sketch);
	if (frame_section_open(&frames, sketch->elf, true))
		sketch_from_cfi(sketch, &frames);
	errand_progress();
	sketch_from_stubs(sketch);
	sketch_fill_padding(sketch);

	is_done = (!has_debug_frame(sketch->elf) && !has_holes(sketch)) ||
		  add_debug_frame(sketch, path, sysroot);
	errand_progress();
	sketch_from_pdr(sketch);
	sketch_fill_padding(sketch);
	is_done = is_done || !has_holes(sketch);
	sketch_from_exidx(sketch);
	sketch_fill_holes(sketch);
	return !is_done;
}

static const struct oprof_machine *machine_of(const GElf_Ehdr *header)
{
	const struct oprof_machine *machine = oprof_machine_find(header->e_machine);

	/* Not x32, nor MIPS's n32 or n64. */
	if (!machine || machine->word != (header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4) ||
	    (machine == &oprof_mips && header->e_flags & EF_MIPS_ABI2))
		return NULL;
	return machine;
}

static const char *identify(struct sketch *sketch)
{
	if (!sketch->elf || !gelf_getehdr(sketch->elf, &sketch->header))
		return "it is not an ELF file";
	if (sketch->header.e_type != ET_EXEC && sketch->header.e_type != ET_DYN)
		return "it is neither a program nor a shared library";
	sketch->machine = machine_of(&sketch->header);
	if (!sketch->machine)
		return "its code is not for x86, arm64, 32-bit Arm or MIPS o32";
	sketch_init(sketch);
	return sketch->nr_code ? NULL : "it has no code; name the program, not its debug file";
}

static void label(struct oprof_unwind_table *table, const char *path, const struct stat *status)
{
	memset(table->name, 0, sizeof(table->name));
	snprintf(table->name, sizeof(table->name), "%s", basename(path));
	/* The driver knows a vDSO by its name alone. */
	table->file_size = *path == '[' ? 0 : status->st_size;
	table->mtime_sec = *path == '[' ? 0 : status->st_mtim.tv_sec;
	table->checksum = oprof_unwind_checksum(table);
}

static void make(struct table_result *result, struct sketch *sketch, const char *path,
		 const char *sysroot)
{
	const void *build_id = NULL;
	ssize_t id_size = dwelf_elf_gnu_build_id(sketch->elf, &build_id);
	struct oprof_python python;
	struct stat status = {};
	bool is_new;

	if (id_size < 0 || id_size > OPROF_BUILD_ID_MAX)
		id_size = 0;
	fstat(sketch->fd, &status);
	result->table = stored_table_find(build_id, id_size);
	is_new = !result->table;
	if (is_new) {
		result->lacks_rules = draw(sketch, path, sysroot);
		result->table = table_lay_out(sketch, python_describe(sketch, &python) ? &python : NULL);
	}
	if (!result->table) {
		result->problem = "its table would be over 64 MiB";
		return;
	}

	result->table->build_id_size = id_size;
	if (id_size)
		memcpy(result->table->build_id, build_id, id_size);
	label(result->table, path, &status);
	result->is_swapped = (sketch->header.e_ident[EI_DATA] == ELFDATA2MSB) !=
			     (BYTE_ORDER == BIG_ENDIAN);
	if (is_new && !result->lacks_rules && *path != '[' && cache_may_share(&status))
		stored_table_keep(result->table);
}

struct table_result unwind_table_make(int fd, const char *path, const char *sysroot)
{
	struct table_result result = {};
	struct sketch sketch = { .fd = fd };

	elf_version(EV_CURRENT);
	sketch.elf = elf_begin(fd, ELF_C_READ, NULL);
	result.problem = identify(&sketch);
	if (!result.problem)
		make(&result, &sketch, path, sysroot);
	sketch_destroy(&sketch);
	elf_end(sketch.elf);
	return result;
}

struct table_result unwind_table_of_vdso(const char *name)
{
	struct table_result result = { .problem = "this kernel shows no such vDSO" };
	size_t size;
	const void *vdso = own_vdso(name, &size);
	int fd = vdso ? memfd_create(name, MFD_CLOEXEC) : -1;

	if (fd < 0)
		return result;
	if (!write_all(fd, vdso, size))
		result = unwind_table_make(fd, name, NULL);
	close(fd);
	return result;
}
