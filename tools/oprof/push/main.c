// SPDX-License-Identifier: GPL-2.0
/* oprof-push, which "oprof push" runs: finished intervals, to Grafana Pyroscope. */
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "push/spool.h"
#include "recording/series.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

#define STATE_NAME	".oprof-push"
/*
 * The server's limit is 4 MiB, but its rate limiter never passes more than 2 MiB at
 * once, and other machines draw on that too.
 */
#define DEFAULT_SIZE	(1 << 20)

static const char help[] =
	"Usage: oprof push --server URL [OPTION]... DIR\n"
	"Send the finished intervals of 'oprof record --rotate' to Grafana Pyroscope.\n"
	"DIR holds them; or give what the recorder's -o was.\n\n"
	"  -s, --server URL       https://HOST[:PORT][/PATH], or http://\n"
	"      --credentials FILE  with USER:PASSWORD or a token\n"
	"      --ca-file FILE     trust these certificates, and not the system's\n"
	"      --tenant NAME      for a server that has several\n"
	"  -l, --label NAME=VALUE  add a label, or replace host or service_name\n"
	"  -f, --follow           stay, send each new interval, and never give up\n"
	"      --poll TIME        how often --follow looks (30s)\n"
	"      --retries N        without --follow, for each request (5)\n"
	"      --retry-delay TIME  the first wait, which doubles up to 64 times that (1s)\n"
	"      --max-age TIME     leave out older intervals, as the server does (1h)\n"
	"      --max-size BYTES   split a profile that is larger (1048576)\n"
	"      --state DIR        where to keep what was sent (DIR/" STATE_NAME ")\n"
	"\nExamples:\n"
	"  oprof push --server http://pyroscope.example:4040 profiles\n"
	"  oprof push -f -s https://pyroscope.example --credentials token profiles\n";

struct request {
	struct spool spool;
	char *state;
	u64 poll;
};

static void parse_request(struct request *request, int argc, char **argv)
{
	enum { CREDENTIALS = 256, CA_FILE, TENANT, POLL, RETRIES, DELAY, MAX_AGE, MAX_SIZE, STATE };
	static const struct option options[] = {
		{ "server",	 required_argument, NULL, 's' },
		{ "credentials", required_argument, NULL, CREDENTIALS },
		{ "ca-file",	 required_argument, NULL, CA_FILE },
		{ "tenant",	 required_argument, NULL, TENANT },
		{ "label",	 required_argument, NULL, 'l' },
		{ "follow",	 no_argument,	    NULL, 'f' },
		{ "poll",	 required_argument, NULL, POLL },
		{ "retries",	 required_argument, NULL, RETRIES },
		{ "retry-delay", required_argument, NULL, DELAY },
		{ "max-age",	 required_argument, NULL, MAX_AGE },
		{ "max-size",	 required_argument, NULL, MAX_SIZE },
		{ "state",	 required_argument, NULL, STATE },
		{}
	};
	struct spool *spool = &request->spool;
	int option;

	while ((option = option_next(argc, argv, options, help)) != -1) {
		if (option == 's')
			spool->server.url = optarg;
		else if (option == CREDENTIALS)
			spool->server.credentials = optarg;
		else if (option == CA_FILE)
			spool->server.ca_file = optarg;
		else if (option == TENANT)
			spool->server.tenant = optarg;
		else if (option == 'l')
			interval_option_label(&spool->packing, optarg);
		else if (option == 'f')
			spool->follows = true;
		else if (option == POLL)
			request->poll = option_duration("--poll", optarg);
		else if (option == RETRIES)
			spool->retries = option_number("--retries", optarg, 0, UINT32_MAX);
		else if (option == DELAY)
			spool->retry_delay = option_duration("--retry-delay", optarg);
		else if (option == MAX_AGE)
			spool->max_age = option_duration("--max-age", optarg);
		else if (option == MAX_SIZE)
			spool->packing.max_size = option_number("--max-size", optarg, 4096, 1 << 30);
		else
			request->state = optarg;
	}
	if (!spool->server.url)
		usage_error("say where to send with --server URL; there is no default");
	if (optind != argc - 1)
		usage_error("name one directory, which 'oprof record --rotate' writes to");
	spool->series = argv[optind];
	/* These would be the same with each interval, for ever. */
	spool->packing.warns_of_files = !spool->follows;
}

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* Where the intervals are, or will be. */
static char *find_directory(const struct spool *spool)
{
	size_t count;
	struct series_member *members = series_list(spool->series, &count);
	char *path = xstrdup(count ? members[0].path : spool->series);
	char *directory = xstrdup(!count && is_directory(path) ? path : dirname(path));

	series_free(members, count);
	free(path);
	if (access(directory, R_OK | X_OK))
		die("cannot read the directory %s: %m", directory);
	if (!count && !spool->follows)
		die("%s has no intervals of 'oprof record --rotate'", spool->series);
	if (!count)
		pr_info("waiting for the first interval of %s", spool->series);
	return directory;
}

int main(int argc, char **argv)
{
	static struct request request = {
		.spool = {
			.packing.max_size = DEFAULT_SIZE,
			.max_age = 3600 * NSEC_PER_SEC,
			.retry_delay = NSEC_PER_SEC,
			.retries = 5,
		},
		.poll = 30 * NSEC_PER_SEC,
	};
	struct spool *spool = &request.spool;
	char *directory;
	int error;

	signal(SIGPIPE, SIG_IGN);
	parse_request(&request, argc, argv);
	server_open(&spool->server);
	directory = find_directory(spool);
	request.state = request.state ?: xasprintf("%s/" STATE_NAME, directory);
	free(directory);
	error = ledger_open(&spool->ledger, request.state) ?: spool_drain(spool);
	while (!error && spool->follows) {
		spool_sleep(request.poll);
		error = spool_drain(spool);
	}
	server_close(&spool->server);
	return error || spool->lost_samples;
}
