/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a program's own sources from those of the libraries that were inlined into it. */
#ifndef OPROF_SYMBOLS_OWN_CODE_H
#define OPROF_SYMBOLS_OWN_CODE_H

#include "symbols/source.h"

struct own_code {
	bool is_wanted;		/* inlined library code counts on the line that calls it */
	const char *folders;	/* separated by commas; NULL for all but the usual libraries' */
};

enum { OWN_LINES = 0x6200 };

#define OWN_LINES_OPTION { "own-lines", optional_argument, NULL, OWN_LINES }
#define OWN_LINES_HELP									\
	"      --own-lines[=DIRS] charge inlined library code to the line that calls it;\n"	\
	"                         with DIRS, all that is not from those folders\n"

bool is_own_file(const struct own_code *own, const char *file);
/* The first of @frames from @level on that is the program's own; @level if none is. */
unsigned int own_level(const struct own_code *own, const struct source_frame *frames,
		       unsigned int depth, unsigned int level);
/* Compilers give line 0 to code that is from no one line. Its file is then mere chance. */
bool is_stray_line(const struct own_code *own, const struct source_frame *frame);

#endif
