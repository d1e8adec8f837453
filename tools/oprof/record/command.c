// SPDX-License-Identifier: GPL-2.0
#include <linux/oprof.h>
#include <sys/prctl.h>

#include "record/command.h"
#include "util/alloc.h"

#define SHEPHERD_NAME "oprof:shepherd"

int command_prepare(struct plan *plan, struct child *child, const sigset_t *mask)
{
	struct sampling *sampling = &plan->sampling;
	char **command = setup_begin(plan->command, plan->runtime_setup,
				     sampling->call_graph != CALL_GRAPH_NONE);
	char name[OPROF_COMM_SIZE] = "";
	int err;

	/* The shepherd waits from start to end. Its name lets us leave that out. */
	prctl(PR_GET_NAME, name);
	if (samples_waits(sampling)) {
		sampling->bystander = SHEPHERD_NAME;
		prctl(PR_SET_NAME, SHEPHERD_NAME);
	}
	err = child_prepare(child, command, mask);
	prctl(PR_SET_NAME, name);
	if (err)
		return -1;
	setup_set_command(child->command);
	if (plan->follows_command) {
		*array_push(sampling->pids, sampling->nr_pids) = child->shepherd;
		sampling->command = child->command;
	}
	return 0;
}
