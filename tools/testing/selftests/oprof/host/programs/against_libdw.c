// SPDX-License-Identifier: GPL-2.0
/*
 * against_libdw STOPS MICROSECONDS COMMAND...: stop an x86-64 command that often, and
 * unwind its first thread's stack both by our tables and by libdw. With 0 microseconds
 * it is stopped at every instruction. Prints the stops, how many of our stacks are
 * whole, the frames that were compared, and how many stacks differ.
 */
#include <elfutils/libdwfl.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tables.h"

/* OpenSSL keeps its CFA there, where the driver can read it. */
#define RED_ZONE 128

static struct unwinder *unwinder;
static struct known_images known;
static struct oprof_mappings_record *space;
static struct oprof_snapshot_record *snapshot;
static u64 ours[OPROF_UNWIND_DEPTH_MAX], theirs[OPROF_UNWIND_DEPTH_MAX];
static u32 their_depth;

static void take_snapshot(pid_t pid)
{
	struct user_regs_struct r;
	char path[64];
	ssize_t size;
	int memory;

	ptrace(PTRACE_GETREGS, pid, 0, &r);
	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	read_mappings(unwinder, &known, path, space);
	*snapshot = (struct oprof_snapshot_record){
		.key.depth = 1, .machine = EM_X86_64, .pc = r.rip, .sp = r.rsp - RED_ZONE,
		.regs = { r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
			  r.r11, r.r12, r.r13, r.r14, r.r15 },
	};
	snapshot->frames[0] = frame_at(space, r.rip);
	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	memory = open(path, O_RDONLY);
	size = pread(memory, &snapshot->frames[1], OPROF_USER_STACK_MAX, (off_t)snapshot->sp);
	snapshot->stack_size = size < 0 ? 0 : size;
	close(memory);
}

static bool has_cfi(struct Dwfl_Module *module, bool is_eh, u64 address)
{
	struct Dwarf_Frame_s *frame = NULL;
	struct Dwarf_CFI_s *cfi;
	Dwarf_Addr bias;
	bool found;

	cfi = is_eh ? dwfl_module_eh_cfi(module, &bias) : dwfl_module_dwarf_cfi(module, &bias);
	found = cfi && !dwarf_cfi_addrframe(cfi, address - bias, &frame);
	free(frame);
	return found;
}

static int note_frame(Dwfl_Frame *frame, void *dwfl)
{
	Dwfl_Module *module;
	bool was_interrupted;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, &was_interrupted) || their_depth == ARRAY_SIZE(theirs))
		return DWARF_CB_ABORT;
	pc -= !was_interrupted;
	theirs[their_depth++] = pc;

	/* Without CFI it guesses, and in lld's stubs it guesses wrong. */
	module = dwfl_addrmodule(dwfl, pc);
	return has_cfi(module, true, pc) || has_cfi(module, false, pc) ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void ask_libdw(pid_t pid)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_linux_proc_find_elf, .find_debuginfo = dwfl_standard_find_debuginfo,
	};
	static struct Dwfl *dwfl;
	static u32 nr_mappings;

	if (!dwfl || nr_mappings != space->count) {
		nr_mappings = space->count;
		dwfl_end(dwfl);
		dwfl = dwfl_begin(&callbacks);
		if (dwfl_linux_proc_report(dwfl, pid) || dwfl_report_end(dwfl, NULL, NULL) ||
		    dwfl_linux_proc_attach(dwfl, pid, true))
			errx(EXIT_FAILURE, "libdw: %s", dwfl_errmsg(-1));
	}
	their_depth = 0;
	dwfl_getthread_frames(dwfl, pid, note_frame, dwfl);
}

static void print_frames(const char *whose, const u64 *frames, u32 depth)
{
	fputs(whose, stderr);
	for (u32 i = 0; i < min(depth, 8U); i++)
		fprintf(stderr, " %s+%llx", OPROF_FRAME_IMAGE(frames[i]) ?
			basename(known.names[OPROF_FRAME_IMAGE(frames[i]) - 1]) : "",
			OPROF_FRAME_OFFSET(frames[i]));
	fputc('\n', stderr);
}

/* Returns how many frames both have, or 0 if one of those differs. */
static u32 compare(u32 depth)
{
	u32 common = min(depth, their_depth);

	for (u32 i = 0; i < their_depth; i++) {
		/* It does not take one off the address of a signal's trampoline. */
		if (i && i < depth && frame_at(space, theirs[i] - 1) == ours[i])
			theirs[i]--;
		theirs[i] = frame_at(space, theirs[i]);
	}
	if (!memcmp(ours, theirs, common * sizeof(*ours)))
		return common;
	print_frames("ours:  ", ours, depth);
	print_frames("libdw: ", theirs, their_depth);
	return 0;
}

/* Returns false if it has ended. */
static bool run_a_little(pid_t pid, unsigned int microseconds)
{
	long signal = 0;
	int status;

	do {
		ptrace(microseconds ? PTRACE_CONT : PTRACE_SINGLESTEP, pid, 0, signal);
		if (microseconds && !signal) {
			usleep(microseconds);
			ptrace(PTRACE_INTERRUPT, pid, 0, 0);
		}
		if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
			return false;
		signal = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
		if (signal && microseconds)
			ptrace(PTRACE_INTERRUPT, pid, 0, 0);
	} while (signal);
	return true;
}

static pid_t start(char **command)
{
	int gate[2], status;
	pid_t pid;
	char go;

	if (pipe(gate))
		err(EXIT_FAILURE, "pipe");
	pid = fork();
	if (!pid) {
		if (freopen("/dev/null", "w", stdout) && read(gate[0], &go, 1) == 1)
			execvp(command[0], command);
		err(EXIT_FAILURE, "%s", command[0]);
	}
	if (ptrace(PTRACE_SEIZE, pid, 0, PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL) ||
	    write(gate[1], "", 1) != 1 || waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
		err(EXIT_FAILURE, "cannot trace %s", command[0]);
	return pid;
}

int main(int argc, char **argv)
{
	unsigned long wanted = strtoul(argv[1], NULL, 0), stops, whole = 0, frames = 0, differ = 0;
	unsigned int microseconds = strtoul(argv[2], NULL, 0);
	pid_t pid = start(argv + 3);

	unwinder = unwinder_new();
	space = calloc(1, sizeof(*space) + MAPPINGS_MAX * sizeof(*space->mappings));
	snapshot = calloc(1, sizeof(*snapshot) + sizeof(u64) + OPROF_USER_STACK_MAX);
	for (stops = 0; stops < wanted && run_a_little(pid, microseconds); stops++) {
		u32 depth, common;
		bool is_cut;

		take_snapshot(pid);
		ask_libdw(pid);
		depth = unwinder_unwind(unwinder, snapshot, ours, ARRAY_SIZE(ours), &is_cut);
		common = compare(depth);
		whole += !is_cut;
		frames += common;
		differ += !common;
		if (is_cut)
			print_frames("cut at:", ours + depth - 1, 1);
	}
	printf("%lu %lu %lu %lu\n", stops, whole, frames, differ);
	return 0;
}
