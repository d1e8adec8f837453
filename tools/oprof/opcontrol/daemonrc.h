/* SPDX-License-Identifier: GPL-2.0 */
/* opcontrol's settings, which last between calls in OProfile's file of shell assignments. */
#ifndef OPROF_OPCONTROL_DAEMONRC_H
#define OPROF_OPCONTROL_DAEMONRC_H

#include "util/base.h"

#define DAEMONRC_DIRECTORY	"/root/.oprofile"
#define DAEMONRC		DAEMONRC_DIRECTORY "/daemonrc"
/* Changes wait here while the daemon lives. */
#define DAEMONRC_NEW		DAEMONRC "_new"
#define DAEMONRC_EVENTS_MAX	64

/* The strings are never freed: opcontrol does one thing and exits. */
struct daemonrc {
	char *events[DAEMONRC_EVENTS_MAX];
	u64 nr_events;
	char *session_dir;
	char *vmlinux;		/* or "none" */
	char *image_filter;	/* paths with commas between; empty for all */
	u64 separate_lib, separate_kernel, separate_thread, separate_cpu;
	u64 callgraph;
	u64 buffer_size, buffer_watershed, cpu_buffer_size;
};

/* Without the file, this gives the defaults. */
int daemonrc_load(struct daemonrc *settings, const char *path);
int daemonrc_save(const struct daemonrc *settings, const char *path);

/* A number in C notation, as old scripts wrote them. */
bool parse_c_number(const char *text, u64 *value);

#endif
