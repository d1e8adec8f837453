/* SPDX-License-Identifier: GPL-2.0 */
/* What opcontrol does. Its daemon is the background recorder. */
#ifndef OPROF_OPCONTROL_ACTIONS_H
#define OPROF_OPCONTROL_ACTIONS_H

#include <sys/types.h>

#include "opcontrol/daemonrc.h"

struct opcontrol {
	struct daemonrc settings;	/* those in force */
	pid_t daemon;			/* 0 if there is none */
	const char *save_name;
};

int opcontrol_init(struct opcontrol *opcontrol);
int opcontrol_start_daemon(struct opcontrol *opcontrol);
int opcontrol_start(struct opcontrol *opcontrol);
int opcontrol_dump(struct opcontrol *opcontrol);
int opcontrol_stop(struct opcontrol *opcontrol);
int opcontrol_shutdown(struct opcontrol *opcontrol);
int opcontrol_reset(struct opcontrol *opcontrol);
int opcontrol_save(struct opcontrol *opcontrol);
int opcontrol_status(struct opcontrol *opcontrol);
int opcontrol_deinit(struct opcontrol *opcontrol);

#endif
