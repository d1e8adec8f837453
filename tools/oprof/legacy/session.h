/* SPDX-License-Identifier: GPL-2.0 */
/* What opreport, opannotate, opgprof and oparchive share. As in OProfile, mistakes exit with 1. */
#ifndef OPROF_LEGACY_SESSION_H
#define OPROF_LEGACY_SESSION_H

#include <stdio.h>

#include "model/model.h"

struct legacy_options {
	const char *session_dir;
	struct symbol_paths paths;
	double threshold;		/* in percent */
	const char *include_symbols;	/* lists of patterns with commas between, or NULL */
	const char *exclude_symbols;

	/* These are the caller's to set. */
	bool merge_applications;	/* as if nothing was separated by application */
	bool exclude_dependent;		/* leave out applications' libraries and kernel time */
};

#define LEGACY_PATH_HELP								\
	"      --session-dir DIR       default: ./oprofile_data, or else /var/lib/oprofile;\n" \
	"                              a recording such as oprof.data will also do\n"	\
	"  -p, --image-path DIRS       also look here for binaries and modules\n"	\
	"  -R, --root DIR              the profiled machine's files are below DIR\n"

#define LEGACY_HELP									\
	LEGACY_PATH_HELP								\
	"  -t, --threshold PERCENT     leave out what has a smaller share\n"		\
	"  -i, --include-symbols LIST  only these functions\n"				\
	"  -e, --exclude-symbols LIST  not these functions\n"				\
	"\n"										\
	LEGACY_SPECIFICATION_HELP

#define LEGACY_SPECIFICATION_HELP							\
	"A SPECIFICATION is an image, or one of image:, image-exclude:, lib-image:, session:,\n" \
	"session-exclude:, archive:, event:, count:, unit-mask:, cpu:, tid: and tgid: with a list.\n"

/*
 * Returns the next of the command's @own options, or -1; any whose value is a
 * character has a short form. Those of LEGACY_HELP go into @common. This also sees
 * to --help, --version and --verbose.
 */
int legacy_option_next(int argc, char **argv, const struct option *own, const char *help,
		       struct legacy_options *common);

/*
 * Load what the profile specifications select. The other stacks are zeroed, and
 * each weight is set to the number of samples, which is all that OProfile knew.
 * Fails, leaving nothing to free, if no sample is selected.
 */
int legacy_load(struct model *model, const struct legacy_options *options, char **specs,
		int nr_specs);

/* The events that have selected samples, to be freed. */
u32 *legacy_events(const struct model *model, u32 *count);

/* By --include-symbols and --exclude-symbols. */
bool legacy_symbol_wanted(const struct legacy_options *options, const struct function *function);

#endif
