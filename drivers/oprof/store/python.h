/* SPDX-License-Identifier: GPL-2.0 */
/* From a batch's own copies of Python's names to the session's symbols. */
#ifndef _OPROF_STORE_PYTHON_H
#define _OPROF_STORE_PYTHON_H

#include "sample/sampler.h"
#include "store/names.h"

/* Needs the store's lock. */
void oprof_python_name_batch(struct oprof_names *names, struct oprof_batch *batch);

#endif /* _OPROF_STORE_PYTHON_H */
