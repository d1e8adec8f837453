/* SPDX-License-Identifier: GPL-2.0 */
/* What an image can say of its frames. Each adds to a sketch, and commits. */
#ifndef OPROF_UNWIND_SOURCES_H
#define OPROF_UNWIND_SOURCES_H

#include "symbols/eh_frame.h"
#include "unwind/sketch.h"

void sketch_from_go(struct sketch *sketch);
void sketch_from_cfi(struct sketch *sketch, const struct frame_section *frames);
void sketch_from_stubs(struct sketch *sketch);
void sketch_from_pdr(struct sketch *sketch);
void sketch_from_exidx(struct sketch *sketch);

/* Alignment between functions goes with the one before it, which saves a row. */
void sketch_fill_padding(struct sketch *sketch);
/* These two go by the look of the code. */
void sketch_from_idioms(struct sketch *sketch, struct range range);
void sketch_fill_holes(struct sketch *sketch);

#endif
