// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "annotate/objdump.h"
#include "util/alloc.h"
#include "util/error.h"

#define ANY 0

static const struct toolchain {
	u16 machine;
	u8 class;
	u8 byte_order;
	const char *native;	/* the hosts whose own objdump will do */
	const char *objdump;
} toolchains[] = {
	{ EM_X86_64,  ANY,	  ANY,		"x86_64",  "x86_64-linux-gnu-objdump" },
	{ EM_386,     ANY,	  ANY,		"*86*",	   "x86_64-linux-gnu-objdump" },
	{ EM_AARCH64, ANY,	  ANY,		"aarch64", "aarch64-linux-gnu-objdump" },
	{ EM_ARM,     ANY,	  ANY,		"arm*",	   "arm-linux-gnueabihf-objdump" },
	{ EM_MIPS,    ELFCLASS64, ANY,		"mips*",   "mips64el-linux-gnuabi64-objdump" },
	{ EM_MIPS,    ANY,	  ELFDATA2MSB,	"mips*",   "mips-linux-gnu-objdump" },
	{ EM_MIPS,    ANY,	  ANY,		"mips*",   "mipsel-linux-gnu-objdump" },
	{ EM_PPC64,   ANY,	  ANY,		"ppc64*",  "powerpc64le-linux-gnu-objdump" },
	{ EM_RISCV,   ANY,	  ANY,		"riscv*",  "riscv64-linux-gnu-objdump" },
	{ EM_S390,    ANY,	  ANY,		"s390*",   "s390x-linux-gnu-objdump" },
};

static const char *objdump_for(Elf *elf)
{
	struct utsname host;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) || uname(&host))
		return "objdump";
	for (size_t i = 0; i < ARRAY_SIZE(toolchains); i++) {
		const struct toolchain *tools = &toolchains[i];

		if (tools->machine == header.e_machine &&
		    (!tools->class || tools->class == header.e_ident[EI_CLASS]) &&
		    (!tools->byte_order || tools->byte_order == header.e_ident[EI_DATA]))
			return fnmatch(tools->native, host.machine, 0) ? tools->objdump : "objdump";
	}
	return "objdump";
}

/* objdump cannot read what is compressed or inside another file, so it gets a plain copy. */
static int unpack(const struct binary *binary)
{
	int packed = unpack_file(binary->path, binary->span), plain;
	Elf *elf = dwelf_elf_begin(packed);
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	plain = bytes ? file_from_bytes(bytes, size) : -1;
	if (plain >= 0)
		fcntl(plain, F_SETFD, 0);
	elf_end(elf);
	close(packed);
	return plain;
}

struct command {
	char **words;
	u32 count;
};

static void add_word(struct command *command, char *word)
{
	*array_push(command->words, command->count) = word;
}

static void add_words(struct command *command, const char *text)
{
	for (text += strspn(text, " \t"); *text; text += strspn(text, " \t")) {
		size_t length = strcspn(text, " \t");

		add_word(command, xstrndup(text, length));
		text += length;
	}
}

static int spawn(struct objdump *objdump, char **words)
{
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	errno = posix_spawnp(&objdump->pid, words[0], &actions, NULL, words, environ);
	objdump->output = errno ? NULL : fdopen(ends[0], "r");
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!objdump->output)
		close(ends[0]);
	return objdump->output ? 0 : -1;
}

int objdump_start(struct objdump *objdump, const struct objdump_options *options,
		  const struct binary *binary, const char *section, u64 start, u64 end)
{
	bool is_packed = section || binary->span.size;
	int plain = is_packed ? unpack(binary) : -1, error;
	struct command command = {};

	if (is_packed && plain < 0)
		return pr_err("cannot unpack %s: %m", binary->path);

	objdump->program = options->program ?: objdump_for(binary->elf);
	add_word(&command, xstrdup(objdump->program));
	add_words(&command, "--disassemble --disassemble-zeroes --no-show-raw-insn");
	add_words(&command, options->arguments ?: "");
	add_word(&command, xasprintf("--start-address=0x%llx", start));
	add_word(&command, xasprintf("--stop-address=0x%llx", end));
	if (section) {
		add_word(&command, xstrdup("--reloc"));
		add_word(&command, xasprintf("--section=%s", section));
	}
	if (is_packed)
		add_word(&command, xasprintf("/proc/self/fd/%d", plain));
	else
		add_word(&command, xasprintf("%s%s", binary->path[0] == '/' ? "" : "./", binary->path));
	add_word(&command, NULL);

	error = spawn(objdump, command.words);
	if (error)
		pr_err("cannot run %s: %m; install binutils for the code in %s", objdump->program,
		       binary->path);
	for (u32 i = 0; i < command.count; i++)
		free(command.words[i]);
	free(command.words);
	if (plain >= 0)
		close(plain);
	return error;
}

int objdump_finish(struct objdump *objdump)
{
	int status;

	fclose(objdump->output);
	if (TEMP_FAILURE_RETRY(waitpid(objdump->pid, &status, 0)) < 0 || status)
		return pr_err("%s failed", objdump->program);
	return 0;
}
