/* SPDX-License-Identifier: GPL-2.0 */
/* Putting a refusal into words. Text that does not fit is cut. */
#ifndef _OPROF_CATALOG_WHY_H
#define _OPROF_CATALOG_WHY_H

#include "env.h"
#include "request.h"

__printf(2, 3) void oprof_why_set(struct oprof_why *why, const char *format, ...);
__printf(2, 3) void oprof_why_add(struct oprof_why *why, const char *format, ...);

#define oprof_invalid(why, ...) (oprof_why_set(why, __VA_ARGS__), -EINVAL)

#endif /* _OPROF_CATALOG_WHY_H */
