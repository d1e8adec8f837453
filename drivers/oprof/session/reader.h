/* SPDX-License-Identifier: GPL-2.0 */
/* The one reader of a session's "buffer". All of it needs the session's lock. */
#ifndef _OPROF_SESSION_READER_H
#define _OPROF_SESSION_READER_H

#include "session/owner.h"
#include "session/session.h"

/**
 * struct oprof_reader - who takes a session's samples
 * @owner: who opened the file
 * @owns_run: the run started while it was there, and so stops with it
 * @saved: the settings to put back when it goes, or NULL
 * @stopper: another process that has stopped the run, until the next one starts
 * @stops: how often one has done that
 * @resets: how often one has reset the session
 * @discarded: the samples that those resets took from the reader
 */
struct oprof_reader {
	struct oprof_owner owner;
	bool owns_run;
	struct oprof_settings *saved;
	struct oprof_owner stopper;
	u64 stops;
	u64 resets;
	u64 discarded;
};

int oprof_reader_attach(struct oprof_session *session, struct oprof_reader *reader,
			struct oprof_why *why);
void oprof_reader_detach(struct oprof_session *session);

int oprof_reader_borrow(struct oprof_session *session, struct oprof_why *why);
void oprof_reader_give_back(struct oprof_session *session);

/* The session's own settings, and not those of a reader that has borrowed it. */
static inline const struct oprof_settings *
oprof_lasting_settings(const struct oprof_session *session)
{
	return session->reader && session->reader->saved ? session->reader->saved :
							   &session->settings;
}

#endif /* _OPROF_SESSION_READER_H */
