// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/vdso.h"
#include "util/alloc.h"

#define PROBE_ADDRESS	0x100000
#define VDSO_SIZE_MAX	(1 << 20)

typedef ElfW(Ehdr) native_ehdr_t;

struct probe {
	Elf32_Ehdr header;
	Elf32_Phdr segment;
};

/* The smallest 32-bit program that the kernel will load. It has no code, and never runs. */
static int write_probe(const native_ehdr_t *own)
{
	bool is_arm = own->e_machine == EM_AARCH64;
	struct probe probe = {
		.header = {
			.e_type = ET_EXEC,
			.e_machine = is_arm ? EM_ARM : EM_386,
			.e_version = EV_CURRENT,
			.e_entry = PROBE_ADDRESS,
			.e_phoff = sizeof(probe.header),
			.e_flags = is_arm ? EF_ARM_EABI_VER5 : 0,
			.e_ehsize = sizeof(probe.header),
			.e_phentsize = sizeof(probe.segment),
			.e_phnum = 1,
		},
		.segment = {
			.p_type = PT_LOAD,
			.p_vaddr = PROBE_ADDRESS,
			.p_filesz = sizeof(probe),
			.p_memsz = sizeof(probe),
			.p_flags = PF_R,
		},
	};
	int fd = memfd_create("vdso32", MFD_CLOEXEC);

	memcpy(probe.header.e_ident, own->e_ident, EI_NIDENT);
	probe.header.e_ident[EI_CLASS] = ELFCLASS32;
	return write(fd, &probe, sizeof(probe)) == sizeof(probe) ? fd : -1;
}

static ssize_t read_process(pid_t pid, const char *file, off_t offset, void *bytes, size_t size)
{
	char *path = xasprintf("/proc/%d/%s", pid, file);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? -1 : pread(fd, bytes, size, offset);

	if (fd >= 0)
		close(fd);
	free(path);
	return got;
}

static void *copy_vdso(pid_t pid, size_t *size)
{
	Elf32_auxv_t vector[64] = {};
	Elf32_Ehdr header;
	u32 address = 0;
	void *copy;

	read_process(pid, "auxv", 0, vector, sizeof(vector));
	for (size_t i = 0; i < ARRAY_SIZE(vector); i++)
		if (vector[i].a_type == AT_SYSINFO_EHDR)
			address = vector[i].a_un.a_val;
	if (read_process(pid, "mem", address, &header, sizeof(header)) != sizeof(header))
		return NULL;

	*size = min_t(size_t, header.e_shoff + header.e_shnum * sizeof(Elf32_Shdr), VDSO_SIZE_MAX);
	copy = xmalloc(*size);
	if (read_process(pid, "mem", address, copy, *size) == (ssize_t)*size)
		return copy;
	free(copy);
	return NULL;
}

/*
 * Only a 32-bit process has this one. A sampled one may have gone or changed its
 * copy, so load a program for the purpose, and stop it before it starts.
 */
static void *fetch_vdso32(const native_ehdr_t *own, size_t *size)
{
	char *const arguments[] = { "vdso32", NULL };
	int probe = write_probe(own), status;
	pid_t pid = probe < 0 ? -1 : fork();
	void *copy = NULL;
	sigset_t none;

	if (!pid) {
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			fexecve(probe, arguments, arguments + 1);
		_exit(1);
	}
	if (pid > 0 && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && WIFSTOPPED(status)) {
		if (WSTOPSIG(status) == SIGTRAP)
			copy = copy_vdso(pid, size);
		kill(pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	}
	if (probe >= 0)
		close(probe);
	return copy;
}

static const void *vdso32(const native_ehdr_t *own, size_t *size)
{
	static const void *copy;
	static size_t copy_size;
	static bool tried;

	if (!tried && (own->e_machine == EM_X86_64 || own->e_machine == EM_AARCH64))
		copy = fetch_vdso32(own, &copy_size);
	tried = true;
	*size = copy_size;
	return copy;
}

const void *own_vdso(const char *name, size_t *size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes it as a number */
	const native_ehdr_t *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	const char *own_name = "[vdso]";
	struct utsname system;

	if (!header)
		return NULL;
	if (sizeof(long) == 4 && !uname(&system) && strstr(system.machine, "64"))
		own_name = "[vdso32]";
	if (strcmp(name, own_name) != 0)
		return strcmp(name, "[vdso32]") ? NULL : vdso32(header, size);
	*size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	return header;
}

const char *vdso_notes(const char *vdso, size_t *size)
{
	const Elf32_Ehdr *narrow = (const void *)vdso;
	const Elf64_Ehdr *wide = (const void *)vdso;
	bool is_wide = vdso[EI_CLASS] == ELFCLASS64;
	const char *table = vdso + (is_wide ? wide->e_phoff : narrow->e_phoff);

	for (int i = 0; i < (is_wide ? wide->e_phnum : narrow->e_phnum); i++) {
		const Elf32_Phdr *segment32 = (const Elf32_Phdr *)table + i;
		const Elf64_Phdr *segment64 = (const Elf64_Phdr *)table + i;

		if ((is_wide ? segment64->p_type : segment32->p_type) != PT_NOTE)
			continue;
		*size = is_wide ? segment64->p_filesz : segment32->p_filesz;
		return vdso + (is_wide ? segment64->p_offset : segment32->p_offset);
	}
	return NULL;
}
