/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stacks as the author of a program for a runtime thinks of them: what a JIT has inlined
 * gets frames of its own, and the runtime's can be left out.
 */
#ifndef OPROF_MODEL_RUNTIME_FRAMES_H
#define OPROF_MODEL_RUNTIME_FRAMES_H

struct model;

enum runtime_frames {
	RUNTIME_FRAMES_AUTO,	/* hide an interpreter's, which would take all the samples */
	RUNTIME_FRAMES_SHOW,
	RUNTIME_FRAMES_HIDE,
};

/* Moves counts to the stacks that they are to be shown in. All places are resolved. */
void model_reshape_stacks(struct model *model);

#endif
