// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/error.h"
#include "views/destination.h"

FILE *destination_open(const char *path)
{
	FILE *out = strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;

	if (!out)
		pr_err("cannot create %s: %m", path);
	return out;
}

int destination_close(FILE *out, const char *path)
{
	bool failed = ferror(out);

	if (out != stdout && (fclose(out) || failed))
		return pr_err("cannot write %s: %m", path);
	return 0;
}
