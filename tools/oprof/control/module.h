/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_CONTROL_MODULE_H
#define OPROF_CONTROL_MODULE_H

/* A failure is reported with its likely mend. */
int module_load(void);
/* Does nothing if the driver is absent or built in. */
int module_unload(void);

#endif
