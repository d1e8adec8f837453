/* SPDX-License-Identifier: GPL-2.0 */
/* The files that runtimes write only because we have asked them to. */
#ifndef OPROF_RUNTIMES_LITTER_H
#define OPROF_RUNTIMES_LITTER_H

#include "runtimes/runtime.h"

/* Notes that process @pid, which is alive, leaves those of @runtime. Any thread may call this. */
void litter_expect(u32 pid, enum runtime runtime);
/* Removes those of the processes that have ended, if they were written after @since. */
void litter_remove(time_t since);

#endif
