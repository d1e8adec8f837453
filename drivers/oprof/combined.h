/* SPDX-License-Identifier: GPL-2.0 */
/* Without this, -fwhole-program would hide the module's entry points too. */
#ifndef _OPROF_COMBINED_H
#define _OPROF_COMBINED_H

#include <linux/module.h>

#ifdef MODULE
__visible int init_module(void);
__visible void cleanup_module(void);
#endif

#endif /* _OPROF_COMBINED_H */
