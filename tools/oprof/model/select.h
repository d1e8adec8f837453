/* SPDX-License-Identifier: GPL-2.0 */
/* Narrowing a model to some of its samples. A stack that is left out has its counts zeroed. */
#ifndef OPROF_MODEL_SELECT_H
#define OPROF_MODEL_SELECT_H

#include "model/model.h"

/* Also getopt's values, above those of any command's own options. */
enum filter_kind {
	FILTER_FIRST = 0x6000,
	FILTER_COMMAND = FILTER_FIRST,
	FILTER_IMAGE,
	FILTER_FUNCTION,
	FILTER_UNDER,
	FILTER_PID,
	FILTER_TID,
	FILTER_CPU,
	FILTER_CGROUP,
	FILTER_UNIT,
	FILTER_CONTAINER,
	FILTER_KERNEL,
	FILTER_USER,
	FILTER_NO_IDLE,
	FILTER_END,
	SELECT_INLINE,
};

struct filter {
	enum filter_kind kind;
	const char *pattern;
	u64 number;
};

/* A sample must pass one filter of each kind that was given. A zeroed one selects everything. */
struct selection {
	struct filter *filters;
	const char **event_names;
	u32 nr_filters, nr_event_names;
	bool inlines;
};

#define SELECT_HELP									\
	"Which samples (names may have * and ?; repeat an option for several):\n"	\
	"  -e, --event NAME       of this event\n"					\
	"      --command NAME     of this command\n"					\
	"      --image NAME       in this program, library or module\n"			\
	"      --function NAME    in this function\n"					\
	"      --under NAME       in this function or anything that it calls\n"		\
	"      --pid N, --tid N   of this process or thread\n"				\
	"      --cpu N            on this CPU\n"						\
	"      --cgroup PATH      in this cgroup or below it\n"				\
	"      --unit NAME, --container ID  in this unit of systemd, or this container\n" \
	"      --kernel, --user   in the kernel, or outside it\n"			\
	"      --no-idle          not of an idle CPU\n"					\
	"      --inline           count inlined calls as functions of their own\n"

/* Like model_option_next(), and the options of SELECT_HELP go into @selection. */
int selection_option_next(int argc, char **argv, const struct option *own, const char *help,
			  struct model_options *common, struct selection *selection);
void selection_free(struct selection *selection);

/* Applies all but the choice of events. Fails if the recording lacks what a filter needs. */
int selection_apply(const struct selection *selection, struct model *model);
/* The positions of the chosen events, in the order given, to be freed; or NULL. */
u32 *selection_events(const struct selection *selection, const struct model *model, u32 *count);

/* By its exact name or in any letter case. Fails with a list of those that there are. */
int find_event(const struct profile *profile, const char *name, u32 *event);

/* Is @pattern either @name itself or a wildcard for it? */
bool name_matches(const char *pattern, const char *name);
/* By its path or the last part of that; the kernel and modules also without brackets. */
bool image_matches(const char *pattern, const struct profile_image *image);
/* As shown, as the linker knows it, or without its return type, arguments or module. */
bool function_is_called(const struct function *function, const char *name);
/* That, or by a wildcard. */
bool function_matches(const char *pattern, const struct function *function);

/* A sampled function that one of this name was inlined into; or NULL. */
const struct function *find_inliner(struct model *model, const char *pattern);
/* For a name that was not found: fails, and says so, if --inline would find it. */
int refuse_if_inlined(struct model *model, const char *pattern);

#endif
