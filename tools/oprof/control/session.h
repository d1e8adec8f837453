/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing one of the driver's sessions, and having it to oneself for a while. */
#ifndef OPROF_CONTROL_SESSION_H
#define OPROF_CONTROL_SESSION_H

#include "util/base.h"

/* What --instance takes besides a name. */
#define SESSION_ROOT	"/"
#define SESSION_NEW	"new"

struct claim {
	int fs;		/* the session's directory */
	int buffer;	/* of which we are the one reader */
	int keeper;	/* instances/new, if the session is to end with us; or -1 */
	bool is_confined;	/* to our own programs, in user mode */
};

/* Returns the @fs of the session @name, which may be SESSION_ROOT. */
int session_open(int root, const char *name);

/*
 * With a NULL @name, take the root if it is idle, and else a new session. Should the
 * program die, the driver puts back the settings that the session has now. @claim
 * is to be released even if this fails.
 */
int session_claim(struct claim *claim, const char *name);
void session_release(struct claim *claim);

#endif
