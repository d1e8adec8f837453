// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "push/server.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/options.h"

#define ROUTE		"/push.v1.PusherService/Push"
#define TIMEOUT_SECONDS	30L
#define RETRY_AFTER_MAX	300
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

static bool fits_in_header(const char *text)
{
	for (const char *next = text; *next; next++)
		if (iscntrl((u8)*next))
			return false;
	return *text;
}

/* Returns what is wrong with the file, or NULL. No message may quote it. */
static const char *use_credentials(struct server *server)
{
	char *text = read_text_at(AT_FDCWD, server->credentials), *secret = text;
	bool is_sound, is_token;

	if (!text)
		return strerror(errno);
	if (!strncmp(secret, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		secret += strlen(BYTE_ORDER_MARK);
	secret += strspn(secret, " \t\r\n");
	for (size_t length = strlen(secret); length && isspace((u8)secret[length - 1]);)
		secret[--length] = '\0';

	is_sound = fits_in_header(secret);
	is_token = !strchr(secret, ':');
	curl_easy_setopt(server->curl, CURLOPT_HTTPAUTH, is_token ? CURLAUTH_BEARER : CURLAUTH_BASIC);
	curl_easy_setopt(server->curl, CURLOPT_XOAUTH2_BEARER, is_token ? secret : NULL);
	curl_easy_setopt(server->curl, CURLOPT_USERPWD, is_token ? NULL : secret);
	free(text);
	return is_sound ? NULL : "it must have one line, with USER:PASSWORD or a token";
}

static bool has_part(CURLU *url, CURLUPart part)
{
	char *text = NULL;
	bool found = !curl_url_get(url, part, &text, 0);

	curl_free(text);
	return found;
}

static void use_url(struct server *server)
{
	bool is_secure = !strncasecmp(server->url, "https://", strlen("https://"));
	size_t length = strlen(server->url);
	CURLU *parts = curl_url();
	char *url;

	if ((!is_secure && strncasecmp(server->url, "http://", strlen("http://")) != 0) ||
	    curl_url_set(parts, CURLUPART_URL, server->url, 0) || strpbrk(server->url, "?#"))
		usage_error("--server takes an address such as https://HOST[:PORT][/PATH]");
	if (has_part(parts, CURLUPART_USER))
		usage_error("anyone can read a password in --server: put it in a file, and give --credentials");
	if (!is_secure && (server->credentials || server->ca_file))
		usage_error("--credentials and --ca-file need a server with https://");
	curl_url_cleanup(parts);

	while (server->url[length - 1] == '/')
		length--;
	url = xasprintf("%.*s" ROUTE, (int)length, server->url);
	curl_easy_setopt(server->curl, CURLOPT_URL, url);
	free(url);
}

static void add_header(struct server *server, const char *name, const char *value)
{
	char *line = xasprintf("%s: %s", name, value);

	server->headers = curl_slist_append(server->headers, line);
	if (!server->headers)
		die("out of memory");
	free(line);
}

static size_t keep_start(char *bytes, size_t size, size_t count, void *kept)
{
	strncat(kept, bytes, min(count, ANSWER_MAX - 1 - strlen(kept)));
	return count;
}

void server_open(struct server *server)
{
	const char *fault;

	server->curl = curl_global_init(CURL_GLOBAL_DEFAULT) ? NULL : curl_easy_init();
	if (!server->curl)
		die("cannot start libcurl");
	use_url(server);
	fault = server->credentials ? use_credentials(server) : NULL;
	if (fault)
		usage_error("--credentials %s: %s", server->credentials, fault);
	if (server->ca_file && access(server->ca_file, R_OK))
		usage_error("--ca-file %s: %m", server->ca_file);
	if (server->tenant && !fits_in_header(server->tenant))
		usage_error("--tenant takes a name, not '%s'", server->tenant);

	if (server->ca_file) {
		curl_easy_setopt(server->curl, CURLOPT_CAINFO, server->ca_file);
		curl_easy_setopt(server->curl, CURLOPT_CAPATH, NULL);
	}
	add_header(server, "Content-Type", "application/proto");
	add_header(server, "Connect-Protocol-Version", "1");
	if (server->tenant)
		add_header(server, "X-Scope-OrgID", server->tenant);
	curl_easy_setopt(server->curl, CURLOPT_HTTPHEADER, server->headers);
	curl_easy_setopt(server->curl, CURLOPT_USERAGENT, "oprof/" OPROF_VERSION);
	curl_easy_setopt(server->curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
	curl_easy_setopt(server->curl, CURLOPT_WRITEFUNCTION, keep_start);
}

/*
 * A refused profile is given up, so only Pyroscope's own words count as a refusal.
 * A proxy's 400 or its page for logging in says nothing about the profile.
 */
static enum verdict judge(long status, const char *type, const char *body)
{
	if (status == 200)
		return type && strstr(type, "html") ? VERDICT_MISTAKE : VERDICT_TAKEN;
	if ((status == 400 && strstr(body, "invalid_argument")) ||
	    (status == 429 && strstr(body, "series limit")))
		return VERDICT_REFUSED;
	return status == 408 || status == 429 || status >= 500 ? VERDICT_BUSY : VERDICT_MISTAKE;
}

static void read_answer(CURL *curl, const char *body, struct answer *answer)
{
	curl_off_t seconds = 0;
	char *type = NULL;
	long status = 0;

	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
	curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
	answer->verdict = judge(status, type, body);
	answer->retry_after = seconds > 0 ? min_t(u64, seconds, RETRY_AFTER_MAX) * NSEC_PER_SEC : 0;
	snprintf(answer->text, sizeof(answer->text), "HTTP %ld%s%.*s", status, *body ? ": " : "",
		 (int)strcspn(body, "\r\n"), body);
}

void server_post(struct server *server, const struct message *request, struct answer *answer)
{
	/* Each time, as tokens are replaced while we run. */
	const char *fault = server->credentials ? use_credentials(server) : NULL;
	char body[ANSWER_MAX] = "", error[CURL_ERROR_SIZE] = "";
	CURLcode code;

	*answer = (struct answer){ .verdict = VERDICT_MISTAKE };
	if (fault) {
		snprintf(answer->text, sizeof(answer->text), "%s: %s", server->credentials, fault);
		return;
	}
	curl_easy_setopt(server->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->size);
	curl_easy_setopt(server->curl, CURLOPT_POSTFIELDS, request->bytes);
	curl_easy_setopt(server->curl, CURLOPT_WRITEDATA, body);
	curl_easy_setopt(server->curl, CURLOPT_ERRORBUFFER, error);
	code = curl_easy_perform(server->curl);
	curl_easy_setopt(server->curl, CURLOPT_ERRORBUFFER, NULL);
	if (!code) {
		read_answer(server->curl, body, answer);
		return;
	}
	if (code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE)
		answer->verdict = VERDICT_BUSY;
	snprintf(answer->text, sizeof(answer->text), "%s", *error ? error : curl_easy_strerror(code));
}

void server_close(struct server *server)
{
	curl_easy_cleanup(server->curl);
	curl_slist_free_all(server->headers);
	curl_global_cleanup();
}
