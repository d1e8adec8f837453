/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions of the kernel and its modules that were sampled. An address is
 * named as soon as it leaves its CPU, because the code there may be replaced, and
 * so that no address is ever stored or shown.
 *
 * All but the two about modules need oprof_store_lock.
 */
#ifndef _OPROF_SYMBOL_H
#define _OPROF_SYMBOL_H

#include <linux/types.h>

void oprof_symbols_watch_modules(void);
void oprof_symbols_unwatch_modules(void);

u64 oprof_symbol_frame(unsigned long address);
const char *oprof_symbol_name(u64 frame);
void oprof_symbols_destroy(void);

void oprof_symbols_announce_all(void);
size_t oprof_symbol_emit(void *to);

#endif /* _OPROF_SYMBOL_H */
