/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One ELF file in libdwfl, which reads its symbols and relocates a module. It is
 * mapped, and holds no descriptor: a profile may have more images than a process
 * may have of those. So libdwfl is never left to open a debug file itself.
 */
#ifndef OPROF_SYMBOLS_ELF_FILE_H
#define OPROF_SYMBOLS_ELF_FILE_H

#include <elfutils/libdwfl.h>

struct elf_file {
	Elf *elf;
	Dwfl_Module *module;

	/* private */
	Dwfl *dwfl;
	Dwfl_Callbacks callbacks;
	char *home, *debug_path;
};

/**
 * elf_file_open() - take over a descriptor
 * @fd: the file, which may be compressed with xz or gzip; or -1, to pass errno on
 * @home: where it is normally installed; its links start from there
 * @debug_path: where to look for its debug files, in libdwfl's notation
 *
 * Return: NULL with errno set, to ENOEXEC for something other than ELF.
 */
struct elf_file *elf_file_open(int fd, const char *home, const char *debug_path);
void elf_file_close(struct elf_file *file);

Dwarf *elf_file_dwarf(struct elf_file *file);

/*
 * Finds the debug file of one without DWARF; or for one with, the file that it
 * shares with others. Returns a descriptor or -1. @path may stay NULL.
 */
int elf_file_find_linked(struct elf_file *file, char **path);

#endif
