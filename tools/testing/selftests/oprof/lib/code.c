// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "code.h"

typedef ElfW(Phdr) phdr_t;
typedef ElfW(Nhdr) nhdr_t;

LOCATED(spin)
void spin(unsigned long turns)
{
	while (turns--)
		asm volatile("");
}

static int address_to_offset(struct dl_phdr_info *info, size_t size, void *data)
{
	uint64_t *place = data;

	for (int i = 0; i < info->dlpi_phnum; i++) {
		const phdr_t *segment = &info->dlpi_phdr[i];
		uint64_t into = *place - info->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && into < segment->p_filesz) {
			*place = segment->p_offset + into;
			return 1;
		}
	}
	return 0;
}

struct range file_range(const char *start, const char *end)
{
	uint64_t place = (uintptr_t)start;

	if (!dl_iterate_phdr(address_to_offset, &place))
		errx(EXIT_FAILURE, "%p is in no segment", start);
	return (struct range){ place, place + ((uintptr_t)end - (uintptr_t)start) };
}

const char *own_program(void)
{
	static char *path;

	if (!path)
		path = realpath("/proc/self/exe", NULL);
	if (!path)
		err(EXIT_FAILURE, "/proc/self/exe");
	return path;
}

static int find_build_id(struct dl_phdr_info *info, size_t size, void *hex)
{
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const phdr_t *segment = &info->dlpi_phdr[i];
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		const unsigned char *at = (void *)(info->dlpi_addr + segment->p_vaddr);
		const unsigned char *end = at + segment->p_filesz;

		while (segment->p_type == PT_NOTE && at < end) {
			const nhdr_t *note = (const void *)at;

			at += sizeof(*note) + (note->n_namesz + 3) / 4 * 4UL;
			if (note->n_type == NT_GNU_BUILD_ID) {
				for (size_t n = 0; n < note->n_descsz; n++)
					sprintf((char *)hex + 2 * n, "%02x", at[n]);
				return 1;
			}
			at += (note->n_descsz + 3) / 4 * 4UL;
		}
	}
	return 0;
}

const char *own_build_id(void)
{
	static char hex[129];

	if (!dl_iterate_phdr(find_build_id, hex))
		errx(EXIT_FAILURE, "this program has no build ID");
	return hex;
}

struct range slot_range(unsigned int slot)
{
	return (struct range){ (uint64_t)slot * SLOT_SIZE, (uint64_t)(slot + 1) * SLOT_SIZE };
}

static void fill_slot(char *code, unsigned int slot)
{
	size_t size = (uintptr_t)__stop_code_spin - (uintptr_t)__start_code_spin;

	if (size > SLOT_SIZE)
		errx(EXIT_FAILURE, "spin() has %zu bytes, too many for a slot", size);
	memcpy(code + slot_range(slot).start, __start_code_spin, size);
}

static int create_file(const char *path, const void *bytes, size_t size)
{
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0755);

	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		err(EXIT_FAILURE, "writing %s", path);
	return fd;
}

void write_code_file(const char *path, unsigned int slot)
{
	char code[CODE_FILE_SIZE] = { };

	fill_slot(code, slot);
	close(create_file(path, code, sizeof(code)));
}

static void *map_executable(void *address, size_t size, int fd)
{
	void *mapping = mmap(address, size, PROT_READ | PROT_EXEC,
			     MAP_PRIVATE | (address ? MAP_FIXED : 0), fd, 0);

	if (mapping == MAP_FAILED)
		err(EXIT_FAILURE, "mapping code");
	close(fd);
	return mapping;
}

void *map_code_file(const char *path, void *address)
{
	return map_executable(address, CODE_FILE_SIZE, open(path, O_RDONLY | O_CLOEXEC));
}

spin_fn slot_function(void *mapping, unsigned int slot)
{
	return (spin_fn)((char *)mapping + slot_range(slot).start);
}

void *map_many_slots(const char *path, unsigned int slots)
{
	size_t size = (size_t)slots * SLOT_SIZE;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (unsigned int slot = 0; slot < slots; slot++)
		fill_slot(code, slot);
	__builtin___clear_cache(code, code + size);
	return path ? map_executable(code, size, create_file(path, code, size)) : code;
}
