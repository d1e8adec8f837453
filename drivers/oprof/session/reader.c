// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "session/reader.h"
#include "session/run.h"
#include "store/stream.h"
#include "store/unwind_tables.h"

int oprof_reader_attach(struct oprof_session *session, struct oprof_reader *reader,
			struct oprof_why *why)
{
	if (session->reader)
		return oprof_fail(why, -EBUSY,
				  "process %d (%s) is reading it already: stop that first",
				  pid_vnr(session->reader->owner.pid), session->reader->owner.comm);

	*reader = (struct oprof_reader) {};
	oprof_owner_get_current(&reader->owner, session);
	session->reader = reader;

	mutex_lock(&session->store.lock);
	oprof_stream_begin(&session->store);
	mutex_unlock(&session->store.lock);
	return 0;
}

void oprof_reader_detach(struct oprof_session *session)
{
	struct oprof_reader *reader = session->reader;

	if (reader->owns_run)
		oprof_run_stop(session);

	mutex_lock(&session->store.lock);
	/* A run that takes snapshots is one that we owned. */
	oprof_stream_end(&session->store);
	/* The end of its profile must not become the start of the next user's. */
	if (reader->saved)
		oprof_store_reset(&session->store, false);
	oprof_unwind_tables_drop(&session->store, true);
	mutex_unlock(&session->store.lock);

	/* Any run since they were saved was ours, too. */
	if (reader->saved) {
		oprof_settings_destroy(&session->settings);
		session->settings = *reader->saved;
		kfree(reader->saved);
	}
	oprof_owner_put(&reader->stopper);
	oprof_owner_put(&reader->owner);
	session->reader = NULL;
}

/* From now on, the session is put back as it is if the reader goes without a word. */
int oprof_reader_borrow(struct oprof_session *session, struct oprof_why *why)
{
	struct oprof_reader *reader = session->reader;

	if (session->run)
		return oprof_fail(why, -EBUSY,
				  "a running session cannot be borrowed: write 0 to enable first");
	if (!reader->saved)
		reader->saved = oprof_settings_clone(&session->settings);
	return reader->saved ? 0 : -ENOMEM;
}

void oprof_reader_give_back(struct oprof_session *session)
{
	struct oprof_reader *reader = session->reader;

	if (!reader->saved)
		return;
	oprof_settings_destroy(reader->saved);
	kfree(reader->saved);
	reader->saved = NULL;

	mutex_lock(&session->store.lock);
	oprof_unwind_tables_drop(&session->store, true);
	mutex_unlock(&session->store.lock);
}
