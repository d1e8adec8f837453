/* SPDX-License-Identifier: GPL-2.0 */
/* One request to Pyroscope, and what its answer means. */
#ifndef OPROF_PUSH_SERVER_H
#define OPROF_PUSH_SERVER_H

#include <curl/curl.h>

#include "export/protobuf.h"

#define ANSWER_MAX 1024

struct server {
	const char *url;
	/* These may be NULL. */
	const char *tenant;
	const char *credentials;	/* a file */
	const char *ca_file;

	/* private */
	CURL *curl;
	struct curl_slist *headers;
};

enum verdict {
	VERDICT_TAKEN,
	VERDICT_REFUSED,	/* this profile, for good */
	VERDICT_BUSY,		/* it may pass later */
	VERDICT_MISTAKE,	/* nothing will pass until someone mends the setup */
};

struct answer {
	enum verdict verdict;
	u64 retry_after;	/* in nanoseconds, or 0 */
	char text[ANSWER_MAX];
};

/* Checks the settings, and ends the program if one is wrong. It does not connect. */
void server_open(struct server *server);
void server_post(struct server *server, const struct message *request, struct answer *answer);
void server_close(struct server *server);

#endif
