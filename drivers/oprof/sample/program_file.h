/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a program's file from memory that a JIT compiler has put behind an inode. */
#ifndef _OPROF_SAMPLE_PROGRAM_FILE_H
#define _OPROF_SAMPLE_PROGRAM_FILE_H

#include <linux/fs.h>

bool oprof_is_program_file(const struct inode *inode, bool shared);

#endif /* _OPROF_SAMPLE_PROGRAM_FILE_H */
