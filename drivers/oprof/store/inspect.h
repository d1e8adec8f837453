/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the path and build ID of new images. None of it waits for a filesystem. */
#ifndef _OPROF_STORE_INSPECT_H
#define _OPROF_STORE_INSPECT_H

#include "store/store.h"

void oprof_inspect_pending(struct oprof_store *store);

#endif /* _OPROF_STORE_INSPECT_H */
