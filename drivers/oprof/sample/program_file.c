// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "sample/program_file.h"

/* memfd, shared anonymous and System V memory; or a file that is used as they are. */
static bool is_memory(const struct inode *inode, bool shared)
{
	unsigned long magic = inode->i_sb->s_magic;

	if (inode->i_sb->s_flags & SB_KERNMOUNT && !inode->i_nlink)
		return true;
	return shared && (!inode->i_nlink || magic == TMPFS_MAGIC || magic == HUGETLBFS_MAGIC);
}

/**
 * oprof_is_program_file() - whether code that is mapped from an inode goes by its file
 * @inode: may be kept by RCU alone
 * @shared: whether it is mapped so
 *
 * Otherwise it is anonymous, and goes by its address, as a JIT's map of names does.
 *
 * Context: Under RCU, NMI included.
 * Return: true for an ordinary file, and for an ELF file in memory.
 */
bool oprof_is_program_file(const struct inode *inode, bool shared)
{
	char magic[SELFMAG];
	struct folio *first;

	if (!S_ISREG(inode->i_mode))
		return false;
	if (!is_memory(inode, shared))
		return true;

	/* An NMI could not put a reference, so peek without one. */
	first = xa_load(&inode->i_mapping->i_pages, 0);
	if (!first)
		return false;
	if (!xa_is_value(first) && !PageHighMem(&first->page) &&
	    !copy_from_kernel_nofault(magic, folio_address(first), SELFMAG))
		return !memcmp(magic, ELFMAG, SELFMAG);

	/* Loaders map an ELF file privately. */
	return !shared;
}
