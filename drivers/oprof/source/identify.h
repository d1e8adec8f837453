/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _OPROF_SOURCE_IDENTIFY_H
#define _OPROF_SOURCE_IDENTIFY_H

#include "catalog/identity.h"

void oprof_identify_cpu(unsigned int cpu, struct oprof_identity *id);

#endif /* _OPROF_SOURCE_IDENTIFY_H */
