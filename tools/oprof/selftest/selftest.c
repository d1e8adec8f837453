// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "commands.h"
#include "control/driver.h"
#include "control/session.h"
#include "selftest/checks.h"
#include "util/error.h"
#include "util/file.h"
#include "util/options.h"

static const char help[] =
"Usage: oprof selftest\n"
"\n"
"Profile work whose answers are known, and start every event of this CPU, to see\n"
"whether profiles on this machine can be trusted. It takes under a minute.\n";

static const struct check {
	const char *name;
	struct verdict (*run)(int fs);
} checks[] = {
	{ "interrupt",		check_interrupt },
	{ "split",		check_split },
	{ "modes",		check_modes },
	{ "instructions",	check_instructions },
	{ "branches",		check_branches },
	{ "stack",		check_stack },
	{ "events",		check_events },
};

static void print_file(const char *label, int dir, const char *file)
{
	char *text = read_text_at(dir, file);

	if (text)
		printf("%-14s%s\n", label, text);
	free(text);
}

/* Each architecture has its own words for it. */
static void print_cpu_model(void)
{
	static const char *const keys[] = {
		"model name\t", "cpu family\t", "model\t", "stepping\t", "microcode\t",
		"cpu model\t", "CPU implementer\t", "CPU part\t",
	};
	FILE *file = fopen("/proc/cpuinfo", "re");
	unsigned int seen = 0;
	char *line = NULL;
	size_t size;

	if (!file)
		return;
	printf("%-14s", "CPU:");
	while (getline(&line, &size, file) > 0) {
		const char *value = strstr(line, ": ");

		for (size_t i = 0; i < ARRAY_SIZE(keys) && value; i++) {
			if (seen >> i & 1 || strncmp(line, keys[i], strlen(keys[i])) != 0)
				continue;
			printf("%s%.*s %.*s", seen ? ", " : "", (int)strlen(keys[i]) - 1, keys[i],
			       (int)strcspn(value + 2, "\n"), value + 2);
			seen |= 1U << i;
		}
	}
	putchar('\n');
	free(line);
	fclose(file);
}

static void print_machine(int fs)
{
	struct utsname system;

	uname(&system);
	printf("%-14s%s\n", "oprof:", OPROF_VERSION);
	printf("%-14s%s %s\n", "Kernel:", system.release, system.machine);
	print_cpu_model();
	print_file("Table:", fs, "cpu_type");
	print_file("Linux's PMU:", AT_FDCWD, "/sys/bus/event_source/devices/cpu/caps/pmu_name");
	print_file("NMI watchdog:", AT_FDCWD, "/proc/sys/kernel/nmi_watchdog");
	print_file("Rate limit:", AT_FDCWD, "/proc/sys/kernel/perf_event_max_sample_rate");
	putchar('\n');
}

static void print_verdict(const char *name, struct verdict verdict)
{
	static const char *const words[] = {
		[PASSED] = "ok", [FAILED] = "FAILED", [SKIPPED] = "skipped",
	};

	printf("%-9s%-14s%s\n", words[verdict.outcome], name, strsep(&verdict.text, "\n"));
	while (verdict.text)
		printf("%23s%s\n", "", strsep(&verdict.text, "\n"));
	fflush(stdout);
}

/* The CPUs of one machine can differ in speed, which would spoil the shares. */
static int watch_only_this_process(int fs)
{
	int cpu = sched_getcpu();
	cpu_set_t set;
	char pid[16];

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		return pr_err("cannot stay on CPU %d: %m", cpu);
	snprintf(pid, sizeof(pid), "%d", getpid());
	return driver_write(fs, "filter/pid", pid);
}

static int run_checks(int fs)
{
	unsigned int totals[SKIPPED + 1] = {};

	print_machine(fs);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct verdict verdict = checks[i].run(fs);

		print_verdict(checks[i].name, verdict);
		totals[verdict.outcome]++;
		free(verdict.text);
	}
	printf("\n%u passed, %u failed, %u skipped.%s\n", totals[PASSED], totals[FAILED],
	       totals[SKIPPED], totals[FAILED] ? " Please put all of this in a bug report." : "");
	return totals[FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_selftest(int argc, char **argv)
{
	static const struct option options[] = { {} };
	int status = EXIT_FAILURE;
	struct claim claim;

	option_next(argc, argv, options, help);
	if (optind < argc)
		usage_error("selftest takes no arguments");
	if (!session_claim(&claim, SESSION_NEW) && !watch_only_this_process(claim.fs))
		status = run_checks(claim.fs);
	session_release(&claim);
	return status;
}
