// SPDX-License-Identifier: GPL-2.0
#include "model/calls.h"
#include "util/alloc.h"

static struct call *find_call(struct calls *calls, struct hash_index *index, u32 caller, u32 callee,
			      u32 nr_columns)
{
	u32 hash = hash_mix(hash_mix(0, caller), callee);
	struct call *call;

	if (calls->calls)
		hash_for_each_match(index, hash, i)
			if (calls->calls[i].rows[CALLER] == caller &&
			    calls->calls[i].rows[CALLEE] == callee)
				return &calls->calls[i];
	hash_add(index, hash, calls->nr_calls);
	call = array_push(calls->calls, calls->nr_calls);
	call->rows[CALLER] = caller;
	call->rows[CALLEE] = callee;
	call->amounts = xcalloc(nr_columns, sizeof(*call->amounts));
	return call;
}

static void add_stack(struct calls *calls, struct hash_index *index, struct table *table,
		      u32 position)
{
	const struct profile_stack *stack = &table->model->profile.stacks[position];
	u32 column = table_column(table, stack), depth, callee;
	const struct frame *frames;

	if (column == NO_COLUMN)
		return;
	depth = model_unfold(table->model, stack, stack->depth, &frames);
	callee = table_find(table, stack, &frames[0]);
	for (u32 i = 1; i < depth; i++) {
		u32 caller = table_find(table, stack, &frames[i]);
		struct call *call = find_call(calls, index, caller, callee, table->nr_columns);

		if (call->last_stack != position + 1)
			amount_add(&call->amounts[column], stack->samples, stack->weight);
		call->last_stack = position + 1;
		callee = caller;
	}
}

static int heaviest_first(const void *left, const void *right, void *data)
{
	const struct call *a = left, *b = right;
	const struct table *table = data;
	int order = amounts_compare(a->amounts, b->amounts, table->nr_columns);

	for (enum side side = 0; !order && side < NR_SIDES; side++)
		order = row_compare_labels(table, &table->rows[a->rows[side]],
					   &table->rows[b->rows[side]]);
	return order;
}

void calls_init(struct calls *calls, struct table *table)
{
	struct hash_index index = {};

	*calls = (struct calls){};
	for (u32 i = 0; i < table->model->profile.nr_stacks; i++)
		add_stack(calls, &index, table, i);
	hash_free(&index);
	if (calls->calls)
		qsort_r(calls->calls, calls->nr_calls, sizeof(*calls->calls), heaviest_first, table);

	for (enum side side = 0; side < NR_SIDES; side++) {
		calls->heaviest[side] = xcalloc(table->nr_rows + 1, sizeof(struct call *));
		for (u32 i = calls->nr_calls; calls->calls && i--;) {
			struct call *call = &calls->calls[i];
			struct call **head = &calls->heaviest[side][call->rows[!side]];

			call->next[side] = *head;
			*head = call;
		}
	}
}

void calls_free(struct calls *calls)
{
	for (u32 i = 0; i < calls->nr_calls; i++)
		free(calls->calls[i].amounts);
	free(calls->calls);
	free(calls->heaviest[CALLER]);
	free(calls->heaviest[CALLEE]);
}
