/* SPDX-License-Identifier: GPL-2.0 */
/* Holding the file of a new image for a while, so that the reader can open it. */
#ifndef _OPROF_STORE_HELD_H
#define _OPROF_STORE_HELD_H

#include "store/store.h"

void oprof_held_init(struct oprof_store *store);
void oprof_held_add(struct oprof_store *store, struct oprof_image *image);
void oprof_held_release_all(struct oprof_store *store);
struct file *oprof_held_get(struct oprof_store *store, u64 cookie);

#endif /* _OPROF_STORE_HELD_H */
