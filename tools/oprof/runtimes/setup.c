// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "runtimes/attach.h"
#include "runtimes/helper.h"
#include "runtimes/litter.h"
#include "runtimes/setup.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/process.h"

#define TRIAL_SECONDS	60
#define MARKER		"OPROF_RUNTIME_SETUP"
#define FRAME_POINTERS	"-XX:+PreserveFramePointer"
#define NODE_FLAGS	"--perf-prof --perf-basic-prof --interpreted-frames-native-stack"
/* Those start a log too, which "+" sends to a nameless file. NODE_OPTIONS may not say this. */
#define NODE_QUIETLY	"--logfile=+ --no-logfile-per-isolate"
/* An agent that is named here would stop any JVM that cannot see its file. It is attached. */
#define JVM_FLAGS	"-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions " \
			"-XX:+DebugNonSafepoints -XX:+StartAttachListener"

static struct {
	enum runtime runtime;		/* the command's, if it has been set up */
	bool by_environment[NR_RUNTIMES];
	char marker[sizeof(MARKER "=") + 10];	/* in the environment of all whom that reaches */
	char helper[HELPER_PATH_SIZE];
	char *flags;
	char **command;
	u32 pid;
	time_t began;
} setup;

/* @rest[0], then the words of @flags, which is cut up, then what follows in @rest. */
static char **with_flags(char *const *rest, char *flags)
{
	char **words = NULL, *word;
	size_t count = 0;

	*array_push(words, count) = *rest++;
	while ((word = strsep(&flags, " ")))
		if (*word)
			*array_push(words, count) = word;
	do
		*array_push(words, count) = *rest;
	while (*rest++);
	return words;
}

static __noreturn void run_trial(char *program, char *flags)
{
	char **words = with_flags((char *[]){ program, NULL }, flags);
	int null = open("/dev/null", O_RDWR);
	sigset_t none;

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	/* The user's own options may start agents and servers. */
	unsetenv("JAVA_TOOL_OPTIONS");
	unsetenv("JDK_JAVA_OPTIONS");
	unsetenv("_JAVA_OPTIONS");
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	alarm(TRIAL_SECONDS);
	execvp(program, words);
	_exit(EXIT_FAILURE);
}

/* A runtime does not start with a flag that it does not know. Frees @flags. */
static bool accepts(char *program, char *flags)
{
	pid_t trial = fork();
	int status;

	if (!trial)
		run_trial(program, flags);
	free(flags);
	return trial > 0 && waitpid(trial, &status, 0) == trial && !status;
}

/* Flags of the user's own for this, or any that ours would clash with. */
static bool rules_out_node_flags(const char *text)
{
	static const char *const flags[] = {
		"--perf-", "--perf_", "--prof", "--log", "--jitless", "--permission",
		"--experimental-permission", "--experimental-policy",
	};

	for (size_t i = 0; text && i < ARRAY_SIZE(flags); i++)
		if (strstr(text, flags[i]))
			return true;
	return false;
}

/* What follows the script is its own, and that is the first word to name a file. */
static bool node_is_left_alone(char **command)
{
	for (char **word = command + 1; *word && access(*word, F_OK); word++)
		if (**word == '-' && rules_out_node_flags(*word))
			return true;
	return rules_out_node_flags(getenv("NODE_OPTIONS"));
}

/* Returns NULL, or why not. */
static const char *choose_flags(enum runtime runtime, char *program, bool wants_stacks)
{
	enum helper helper = runtime == RUNTIME_JVM ? HELPER_JVM_AGENT : HELPER_NODE_SCRIPT;
	char *trial;

	if (!helper_exists(helper))
		return NO_AGENT;
	if (helper_write(helper, setup.helper))
		return "/tmp cannot be written";
	if (runtime == RUNTIME_JVM) {
		setup.flags = xasprintf("%s -agentpath:%s", wants_stacks ? FRAME_POINTERS : "",
					setup.helper);
		trial = xasprintf("%s=trial -Xint -version", setup.flags);
	} else {
		setup.flags = xasprintf(NODE_FLAGS " " NODE_QUIETLY " --require %s", setup.helper);
		trial = xasprintf("%s --version", setup.flags);
	}
	if (accepts(program, trial))
		return NULL;
	return runtime == RUNTIME_JVM ? "it cannot load our agent from /tmp" :
					"it does not know the flags for that";
}

static bool set_arguments(enum runtime runtime, char **command, bool wants_stacks)
{
	const char *problem;

	if (runtime == RUNTIME_NODE && node_is_left_alone(command))
		return false;
	problem = choose_flags(runtime, command[0], wants_stacks);
	if (problem)
		pr_warn("the code that %s compiles will have no names: %s", command[0], problem);
	else
		setup.command = with_flags(command, setup.flags);
	return !problem;
}

/* The user's own words come last, and so prevail. */
static void prepend(const char *name, const char *words)
{
	const char *own = getenv(name);
	char *value = xasprintf("%s%s%s", words, own ? " " : "", own ?: "");

	setenv(name, value, true);
	free(value);
}

static bool set_environment(enum runtime runtime, bool wants_stacks)
{
	if (runtime == RUNTIME_JVM && helper_exists(HELPER_JVM_AGENT))
		prepend("JAVA_TOOL_OPTIONS", wants_stacks ? JVM_FLAGS " " FRAME_POINTERS : JVM_FLAGS);
	else if (runtime == RUNTIME_NODE && !rules_out_node_flags(getenv("NODE_OPTIONS")))
		prepend("NODE_OPTIONS", NODE_FLAGS);
	else if (runtime == RUNTIME_DOTNET && !getenv("DOTNET_PerfMapEnabled") &&
		 !getenv("COMPlus_PerfMapEnabled"))
		setenv("DOTNET_PerfMapEnabled", "1", true);
	else
		return false;

	setup.by_environment[runtime] = true;
	snprintf(setup.marker, sizeof(setup.marker), MARKER "=%u", (u32)getpid());
	setenv(MARKER, strchr(setup.marker, '=') + 1, true);
	return true;
}

char **setup_begin(char **command, enum runtime_setup reach, bool wants_stacks)
{
	enum runtime runtime = reach == SETUP_NONE ? RUNTIME_NONE : runtime_of_command(command[0]);

	/* Files are dated by a coarser clock. */
	setup.began = time(NULL) - 1;
	if (runtime && (runtime == RUNTIME_DOTNET ? set_environment(runtime, wants_stacks) :
						    set_arguments(runtime, command, wants_stacks)))
		setup.runtime = runtime;
	for (runtime = RUNTIME_NONE + 1; reach == SETUP_ALL && runtime < NR_RUNTIMES; runtime++)
		set_environment(runtime, wants_stacks);
	return setup.command ?: command;
}

void setup_set_command(u32 pid)
{
	setup.pid = setup.runtime ? pid : 0;
	if (setup.runtime)
		litter_expect(pid, setup.runtime);
}

void setup_notice(u32 pid)
{
	enum runtime runtime;
	const char *problem;

	if (!*setup.marker || pid == setup.pid || !process_has_word(pid, "environ", setup.marker))
		return;
	runtime = runtime_of_process(pid);
	if (!setup.by_environment[runtime])
		return;
	if (runtime != RUNTIME_JVM) {
		if (!process_has_word(pid, "cmdline", "--perf-basic-prof") &&
		    !process_has_word(pid, "cmdline", "--perf-prof"))
			litter_expect(pid, runtime);
		return;
	}
	problem = attach_agent(pid, true);
	if (problem && process_start_time(pid) != PROCESS_GONE)
		pr_warn("the code that process %u compiles will have no names: %s", pid, problem);
}

void setup_end(void)
{
	litter_remove(setup.began);
	if (*setup.helper)
		unlink(setup.helper);
	free(setup.flags);
	free(setup.command);
}
