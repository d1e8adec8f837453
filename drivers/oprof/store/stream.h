/* SPDX-License-Identifier: GPL-2.0 */
/* The store as its reader sees it: the records of Documentation/oprof/buffer.rst. */
#ifndef _OPROF_STORE_STREAM_H
#define _OPROF_STORE_STREAM_H

#include "store/store.h"

void oprof_stream_begin(struct oprof_store *store);
void oprof_stream_end(struct oprof_store *store);
bool oprof_stream_ready(const struct oprof_store *store);
size_t oprof_stream_take(struct oprof_store *store, void *to, size_t wanted);

#endif /* _OPROF_STORE_STREAM_H */
