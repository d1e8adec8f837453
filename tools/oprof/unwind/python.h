/* SPDX-License-Identifier: GPL-2.0 */
/* Where each version of CPython keeps its frames. */
#ifndef OPROF_UNWIND_PYTHON_H
#define OPROF_UNWIND_PYTHON_H

#include "unwind/sketch.h"

/* Fails unless the file holds an interpreter whose frames the driver can read. */
bool python_describe(struct sketch *sketch, struct oprof_python *python);

#endif
