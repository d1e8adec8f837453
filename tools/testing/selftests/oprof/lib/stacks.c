// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "stacks.h"

bool frame_within(const char *frame, const char *image, struct range range)
{
	size_t length = strlen(image);

	return !strncmp(frame, image, length) && frame[length] == '+' &&
	       place_within(frame + length + 1, range);
}

size_t frame_index(const struct stack *stack, const char *frame)
{
	for (size_t i = 1; i < stack->depth; i++)
		if (!strcmp(stack->frames[i], frame))
			return i;
	return 0;
}

static bool ends_in(const struct stack *stack, const struct range *path)
{
	size_t length = 0;

	while (path[length].end)
		length++;
	if (length > stack->depth)
		return false;
	for (size_t i = 0; i < length; i++)
		if (!frame_within(stack->frames[stack->depth - length + i], own_program(), path[i]))
			return false;
	return true;
}

uint64_t weight_ending(const struct stacks *stacks, const struct range *path)
{
	uint64_t weight = 0;

	for (const struct stack *stack = stacks->rows; stack->depth; stack++)
		if (ends_in(stack, path))
			weight += stack->weight;
	return weight;
}

void print_stack(const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		fprintf(stderr, "%s%s", i ? ";" : "# ", stack->frames[i]);
	fprintf(stderr, " %" PRIu64 "\n", stack->weight);
}
