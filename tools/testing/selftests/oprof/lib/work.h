/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Something to sample. Work lasts for a number of samples and never for a time,
 * so that a slow or busy host makes a test slower but no less certain.
 */
#ifndef OPROF_TEST_WORK_H
#define OPROF_TEST_WORK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <unistd.h>

#ifdef __aarch64__
#define HAVE_PMU true
#else
#define HAVE_PMU (!access("/sys/bus/event_source/devices/cpu", F_OK))
#endif

/* A directory in RAM, which is empty when a test begins. */
#define SCRATCH "/tmp/oprof_test"

/* The fastest that spin() has been seen to go. */
unsigned long turns_per_ms(void);

/*
 * Call @step, which should take milliseconds, until the CPU that the caller is on
 * has received @samples more samples. The caller stays on that CPU.
 */
void repeat_for_samples(uint64_t samples, void (*step)(void *arg), void *arg);
/* Where a test needs samples in one place, it goes on until it has them or for this many calls. */
#define ROUNDS_MAX 50
void spin_for_samples(uint64_t samples);
void spin_slot_for_samples(void *mapping, unsigned int slot, uint64_t samples);
/* Over WIDE_SLOTS slots in turn, so that nearly every sample is in a new place. */
#define WIDE_SLOTS 8192
void spin_widely_for_samples(void *mapping, uint64_t samples);
/* In system calls. */
void read_zeroes_for_samples(uint64_t samples);
/* In one of the modules built on modules/spinner.h. */
void spin_in_module_for_samples(const char *module, uint64_t samples);
void fault_pages(unsigned int pages);

int online_cpus(void);
void pin_to_cpu(int cpu);
void set_command(const char *name);
/* Make only these effective, as a mask of 1 << CAP_*. A later call can get others back. */
void keep_capabilities(uint64_t mask);

/* fork(), with a new command name. The child is killed when the caller exits. */
pid_t fork_named(const char *name);
/* Fails the test unless the child exits with 0. */
void wait_for(pid_t pid);
void end_child(pid_t pid);
/* Run a shell command, which must succeed. */
void shell(const char *command);

/* Load one of the modules in modules/, by name. */
void load_module(const char *name);
void unload_module(const char *name);

bool kernel_at_least(int major, int minor);
double now_seconds(void);

#endif /* OPROF_TEST_WORK_H */
