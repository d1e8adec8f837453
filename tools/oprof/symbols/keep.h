/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorder keeps so that its samples can be named later, when the files
 * may be gone. This needs only libc. Nothing here fails a recording: at worst a
 * report says that no copy was kept. Call it outside act_as_invoker().
 */
#ifndef OPROF_SYMBOLS_KEEP_H
#define OPROF_SYMBOLS_KEEP_H

#include "recording/profile.h"

/*
 * Call this for each new image, before adding it to a profile. It fills in the
 * build ID of the kernel, a module or the vDSO, and copies a file or the vDSO to
 * the cache. @fd is a file's descriptor, which the caller closes; or -1.
 */
void keep_image(struct profile_image *image, int fd);

/*
 * Copies an anonymous image's JIT map, if it has one, into a recording. Call this
 * when the image arrives, while its process can be found, and again at the end.
 */
void keep_jit_map(const struct profile_image *image, const char *directory);

/* Waits for large copies, and brings the cache down to its limit. */
void keep_finish(void);

#endif
