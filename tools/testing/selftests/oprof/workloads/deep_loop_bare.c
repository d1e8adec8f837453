// SPDX-License-Identifier: GPL-2.0
/* deep_loop, without frame pointers. */
/* NOLINTNEXTLINE(bugprone-suspicious-include) */
#include "deep_loop.c"
