/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks in the form that viewers take: a table of frames, and nodes that point to their caller. */
#ifndef OPROF_EXPORT_STACK_SET_H
#define OPROF_EXPORT_STACK_SET_H

#include <stdio.h>

#include "model/table.h"

enum frame_kind {
	FRAME_TASK,	/* not a function: a command, a thread or a mark */
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_IDLE,
	FRAME_LATE,
	FRAME_BLOCKED,
	FRAME_RUNNABLE,
	NR_FRAME_KINDS
};

extern const char *const frame_kind_names[NR_FRAME_KINDS];

enum frame_kind frame_kind_at(const struct model *model, u32 place);

struct set_frame {
	u32 name, image;	/* in the set's names */
	enum frame_kind kind;
	bool is_function;
	u32 function;		/* if it is: the model's */
};

/* The root is node 0, and has no frame. A parent comes before its children. */
struct set_node {
	u32 parent;
	u32 frame;
};

struct stack_set {
	struct set_frame *frames;
	struct set_node *nodes;
	u32 nr_frames, nr_nodes;
	struct names names;

	/* private */
	struct hash_index label_index, function_index, node_index;
};

void stack_set_init(struct stack_set *set);
void stack_set_free(struct stack_set *set);

/* These find or add. A frame that is only a label is the same as any other with its names. */
u32 stack_set_label(struct stack_set *set, enum frame_kind kind, const char *name,
		    const char *image);
u32 stack_set_node(struct stack_set *set, u32 parent, u32 frame);
/* The node "[truncated]" below @parent for a stack that was cut short, and otherwise @parent. */
u32 stack_set_mark_cut(struct stack_set *set, const struct profile_context *context, u32 parent);
/* @stack's functions below @parent. Namesakes stay apart, as in a report. Returns the last node. */
u32 stack_set_add(struct stack_set *set, struct model *model, const struct profile_stack *stack,
		  u32 parent);

/* One for each of the stacks, to be freed. */
struct slice *whole_run_slices(const struct profile *profile);

/* As a JSON string that reads as the name does in a report. */
void fputs_json_name(const char *name, FILE *out);

#endif
