// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "symbols/unpack.h"
#include "util/alloc.h"
#include "util/file.h"

#define UNPACKED_SIZE_MAX	(4ULL << 30)
#define PAGE_SIZE_MIN		4096
#define SECTION_ALIGNMENT	64

struct mapped_file {
	char *bytes;
	size_t size;
};

/* Private and writable, as libelf wants it. */
static bool map_file(struct mapped_file *file, int fd)
{
	file->size = lseek(fd, 0, SEEK_END);
	file->bytes = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	return file->bytes != MAP_FAILED;
}

static int keep_if(bool is_good, int fd)
{
	if (is_good)
		return fd;
	close(fd);
	errno = ENOEXEC;
	return -1;
}

int file_from_bytes(const void *bytes, size_t size)
{
	int fd = memfd_create("unpacked", MFD_CLOEXEC);

	return fd < 0 ? -1 : keep_if(!write_all(fd, bytes, size), fd);
}

static bool write_unpacked(int fd, const void *bytes, size_t size)
{
	ZSTD_inBuffer in = { bytes, size, 0 };
	ZSTD_DStream *stream = ZSTD_createDStream();
	char block[1 << 16];
	size_t wanted = 1;
	u64 total = 0;

	while (stream && (wanted || in.pos < in.size)) {
		ZSTD_outBuffer out = { block, sizeof(block), 0 };

		wanted = ZSTD_decompressStream(stream, &out, &in);
		total += out.pos;
		if (ZSTD_isError(wanted) || (wanted && !out.pos && in.pos == in.size) ||
		    total > UNPACKED_SIZE_MAX || write_all(fd, block, out.pos)) {
			wanted = 1;
			break;
		}
	}
	ZSTD_freeDStream(stream);
	return !wanted;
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

int unpack_file(const char *path, struct span span)
{
	int fd = open_regular(path), plain = -1;
	struct mapped_file file;
	u32 magic;

	if (fd < 0 || pread(fd, &magic, sizeof(magic), 0) != sizeof(magic) ||
	    (!span.size && le32toh(magic) != ZSTD_MAGICNUMBER))
		return fd;

	if (map_file(&file, fd)) {
		errno = ENOEXEC;
		if (!span.size) {
			plain = file_from_bytes(NULL, 0);
			if (plain >= 0)
				plain = keep_if(write_unpacked(plain, file.bytes, file.size), plain);
		} else if (span.offset + span.size <= file.size) {
			plain = file_from_bytes(file.bytes + span.offset, span.size);
		}
		munmap(file.bytes, file.size);
	}
	close(fd);
	return plain;
}

static bool is_zstd(Elf_Scn *section)
{
	GElf_Chdr header;

	return gelf_getchdr(section, &header) && header.ch_type == ELFCOMPRESS_ZSTD;
}

bool has_zstd_sections(Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (is_zstd(section))
			return true;
	return false;
}

/* Appends the section's contents to @copy, and points its header there. */
static bool unpack_section(Elf *elf, Elf_Scn *section, int copy)
{
	size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	off_t start = (lseek(copy, 0, SEEK_END) / SECTION_ALIGNMENT + 1) * SECTION_ALIGNMENT;
	const Elf_Data *packed = elf_rawdata(section, NULL);
	GElf_Shdr header, stored;
	Elf_Data from = { .d_type = ELF_T_SHDR, .d_version = EV_CURRENT }, to = from;
	GElf_Ehdr file;

	if (!packed || !gelf_getehdr(elf, &file) || !gelf_getshdr(section, &header) ||
	    lseek(copy, start, SEEK_SET) < 0 ||
	    !write_unpacked(copy, (char *)packed->d_buf + skip, packed->d_size - skip))
		return false;
	header.sh_flags &= ~(u64)SHF_COMPRESSED;
	header.sh_offset = start;
	header.sh_size = lseek(copy, 0, SEEK_CUR) - start;
	if (!gelf_update_shdr(section, &header))
		return false;

	from.d_buf = elf32_getshdr(section) ?: (void *)elf64_getshdr(section);
	from.d_size = gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT);
	to.d_buf = &stored;
	to.d_size = sizeof(stored);
	return gelf_xlatetof(elf, &to, &from, file.e_ident[EI_DATA]) &&
	       pwrite(copy, &stored, to.d_size,
		      (off_t)(file.e_shoff + elf_ndxscn(section) * to.d_size)) > 0;
}

int unpack_sections(int fd)
{
	Elf *elf = dwelf_elf_begin(fd);
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);
	int copy = bytes ? file_from_bytes(bytes, size) : -1;

	for (Elf_Scn *section = NULL; copy >= 0 && (section = elf_nextscn(elf, section));)
		if (is_zstd(section))
			copy = keep_if(unpack_section(elf, section, copy), copy);
	elf_end(elf);
	close(fd);
	return copy;
}

/* How far the ELF file at the start of @bytes reaches; 0 if there is none with code. */
static u64 elf_size(char *bytes, size_t room)
{
	Elf *elf = memcmp(bytes, ELFMAG, SELFMAG) ? NULL : elf_memory(bytes, room);
	GElf_Phdr segment;
	GElf_Shdr section;
	GElf_Ehdr file;
	u64 size = 0;

	if (elf && gelf_getehdr(elf, &file) && file.e_phnum) {
		size = file.e_shoff + (u64)file.e_shnum * file.e_shentsize;
		for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
			size = max(size, (u64)(segment.p_offset + segment.p_filesz));
		for (int i = 1; gelf_getshdr(elf_getscn(elf, i), &section); i++)
			if (section.sh_type != SHT_NOBITS)
				size = max(size, (u64)(section.sh_offset + section.sh_size));
	}
	elf_end(elf);
	return size <= room ? size : 0;
}

/* What is mapped must be stored as it is, from the start of a page, whatever the format. */
struct span *find_embedded_files(const char *path, u32 *count)
{
	int fd = open_regular(path);
	struct span *spans = NULL;
	struct mapped_file file;

	*count = 0;
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	if (map_file(&file, fd)) {
		for (u64 at = 0; at + SELFMAG <= file.size; at += PAGE_SIZE_MIN) {
			u64 size = elf_size(file.bytes + at, file.size - at);

			if (!size)
				continue;
			*array_push(spans, *count) = (struct span){ at, size };
			at += (size - 1) / PAGE_SIZE_MIN * PAGE_SIZE_MIN;
		}
		munmap(file.bytes, file.size);
	}
	close(fd);
	return spans;
}
