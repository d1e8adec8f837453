/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The command being profiled. It runs under a shepherd process that adopts its
 * orphans and otherwise sleeps. Filtering on the shepherd therefore takes in the
 * whole tree, and leaves out the recorder.
 */
#ifndef OPROF_RECORD_CHILD_H
#define OPROF_RECORD_CHILD_H

#include <signal.h>

#include "util/base.h"

struct child {
	const char *name;
	pid_t shepherd;		/* 0 once it has been waited for */
	pid_t command;		/* 0 if it could not be forked */
	int gate;		/* a byte here lets the command start; closing it calls it off */
	int exec_error;		/* brings the command's pid, and then any errno */
	int status;		/* as a shell would give it */
};

/* The caller has blocked SIGCHLD and whatever it may forward. The command gets @mask. */
int child_prepare(struct child *child, char **argv, const sigset_t *mask);
/* Fails if the command cannot be executed. */
int child_release(struct child *child);
void child_forward(const struct child *child, int signal);
/* Returns true, with @status set, once the command has ended. */
bool child_reap(struct child *child);
/* Call off a command that was not released, and wait for its shepherd. */
void child_cancel(struct child *child);

#endif
