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
	const char *bfd_name;	/* for bare code */
} toolchains[] = {
	{ EM_X86_64,  ANY,	  ANY,		"x86_64",  "x86_64-linux-gnu-objdump", "i386:x86-64" },
	{ EM_386,     ANY,	  ANY,		"*86*",	   "x86_64-linux-gnu-objdump", "i386" },
	{ EM_AARCH64, ANY,	  ANY,		"aarch64", "aarch64-linux-gnu-objdump", "aarch64" },
	{ EM_ARM,     ANY,	  ANY,		"arm*",	   "arm-linux-gnueabihf-objdump", "arm" },
	{ EM_MIPS,    ELFCLASS64, ANY,		"mips*",   "mips64el-linux-gnuabi64-objdump", "mips" },
	{ EM_MIPS,    ANY,	  ELFDATA2MSB,	"mips*",   "mips-linux-gnu-objdump", "mips" },
	{ EM_MIPS,    ANY,	  ANY,		"mips*",   "mipsel-linux-gnu-objdump", "mips" },
	{ EM_PPC64,   ANY,	  ANY,		"ppc64*",  "powerpc64le-linux-gnu-objdump", "powerpc" },
	{ EM_RISCV,   ANY,	  ANY,		"riscv*",  "riscv64-linux-gnu-objdump", "riscv" },
	{ EM_S390,    ANY,	  ANY,		"s390*",   "s390x-linux-gnu-objdump", "s390" },
};

static const struct toolchain *find_toolchain(u32 machine, u8 class, u8 byte_order)
{
	for (const struct toolchain *tools = toolchains; tools < toolchains + ARRAY_SIZE(toolchains); tools++)
		if (tools->machine == machine && (!tools->class || tools->class == class) &&
		    (!tools->byte_order || tools->byte_order == byte_order))
			return tools;
	return NULL;
}

static const struct toolchain *toolchain_for(Elf *elf)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return NULL;
	return find_toolchain(header.e_machine, header.e_ident[EI_CLASS], header.e_ident[EI_DATA]);
}

/* objdump cannot read what is compressed or inside another file, so it gets a plain copy. */
static int unpack(const struct binary *binary)
{
	int packed = unpack_file(binary->path, binary->span), plain;
	Elf *elf = dwelf_elf_begin(packed);
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	plain = bytes ? file_from_bytes(bytes, size) : -1;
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

static struct command begin_command(struct objdump *objdump, const struct objdump_options *options,
				    const struct toolchain *tools)
{
	struct command command = {};
	struct utsname host;
	bool is_foreign = tools && !uname(&host) && fnmatch(tools->native, host.machine, 0);

	objdump->program = options->program ?: is_foreign ? tools->objdump : "objdump";
	add_word(&command, xstrdup(objdump->program));
	add_words(&command, "--disassemble --disassemble-zeroes --no-show-raw-insn");
	add_words(&command, options->arguments ?: "");
	return command;
}

/* On @copy, which is closed; or if that is -1, on @path. */
static int run_command(struct objdump *objdump, struct command command, int copy, const char *path)
{
	int error;

	if (copy >= 0) {
		fcntl(copy, F_SETFD, 0);
		add_word(&command, xasprintf("/proc/self/fd/%d", copy));
	} else {
		add_word(&command, xasprintf("%s%s", path[0] == '/' ? "" : "./", path));
	}
	add_word(&command, NULL);

	error = spawn(objdump, command.words);
	if (error)
		pr_err("cannot run %s: %m; install binutils for the code in %s", objdump->program, path);
	for (u32 i = 0; i < command.count; i++)
		free(command.words[i]);
	free(command.words);
	if (copy >= 0)
		close(copy);
	return error;
}

int objdump_start(struct objdump *objdump, const struct objdump_options *options,
		  const struct binary *binary, const char *section, u64 start, u64 end)
{
	bool is_packed = section || binary->span.size;
	int plain = is_packed ? unpack(binary) : -1;
	struct command command;

	if (is_packed && plain < 0)
		return pr_err("cannot unpack %s: %m", binary->path);

	command = begin_command(objdump, options, toolchain_for(binary->elf));
	add_word(&command, xasprintf("--start-address=0x%llx", start));
	add_word(&command, xasprintf("--stop-address=0x%llx", end));
	if (section) {
		add_word(&command, xstrdup("--reloc"));
		add_word(&command, xasprintf("--section=%s", section));
	}
	return run_command(objdump, command, plain, binary->path);
}

int objdump_start_jit(struct objdump *objdump, const struct objdump_options *options,
		      const struct jit_code *code)
{
	const struct jit_body *body = code->body;
	const struct toolchain *tools = find_toolchain(body->machine, ANY,
						       body->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB);
	int copy = tools ? file_from_bytes(body->bytes, body->size) : -1;
	struct command command;

	if (!tools)
		return pr_err("%s is for an unknown machine, number %u", body->name, body->machine);
	if (copy < 0)
		return pr_err("cannot copy the code of %s: %m", body->name);

	command = begin_command(objdump, options, tools);
	add_words(&command, "--disassemble-all --target=binary");
	add_word(&command, xasprintf("--architecture=%s", tools->bfd_name));
	add_word(&command, xasprintf("--endian=%s", body->is_big_endian ? "big" : "little"));
	add_word(&command, xasprintf("--adjust-vma=0x%llx", code->start));
	return run_command(objdump, command, copy, body->name);
}

int objdump_finish(struct objdump *objdump)
{
	int status;

	fclose(objdump->output);
	if (TEMP_FAILURE_RETRY(waitpid(objdump->pid, &status, 0)) < 0 || status)
		return pr_err("%s failed", objdump->program);
	return 0;
}
