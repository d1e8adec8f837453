// SPDX-License-Identifier: GPL-2.0
/*
 * All that does not run for each sample, compiled as one unit and for size. In a
 * module, each reference to another file costs a relocation, and each global a
 * symbol. Here they are all local, and what this kernel cannot reach is left out.
 *
 * Each of these files also compiles alone. Their static names must differ, and
 * what the rest of the driver uses of them must be declared __visible.
 */
#include "combined.h"

/* Starting and stopping */
#include "main.c"
#include "run.c"
#include "privilege.c"
#include "source.c"
#include "event.c"
#include "sampler.c"
#include "filter.c"

/* Naming and keeping samples */
#include "worker.c"
#include "store.c"
#include "image.c"
#include "label.c"
#include "build_id.c"
#include "symbol.c"
#include "ring.c"
#include "stats.c"

/* The files */
#include "fs.c"
#include "fs_file.c"
#include "fs_control.c"
#include "fs_counters.c"
#include "settings.c"
#include "error_log.c"
#include "buffer.c"
#include "view.c"
#include "text.c"
#include "summary.c"
#include "sysfs.c"
#include "debugfs.c"

/* Events by name */
#include "cpus.c"
#include "arch/identity.c"
#include "catalog/assign.c"
#include "catalog/choose.c"
#include "catalog/encode.c"
#include "catalog/expand.c"
#include "catalog/generic.c"
#include "catalog/identity.c"
#include "catalog/list.c"
#include "catalog/names.c"
#include "catalog/pack.c"
#include "catalog/spec.c"
#include "catalog/suggest.c"
#include "catalog/why.c"
