/* SPDX-License-Identifier: GPL-2.0 */
/* The waits that are still going on. */
#ifndef _OPROF_STORE_SLEEPERS_H
#define _OPROF_STORE_SLEEPERS_H

#include "store/stop.h"

/* Under the store's lock, just after a merge. */
void oprof_sleepers_charge(struct oprof_store *store);

#endif /* _OPROF_STORE_SLEEPERS_H */
