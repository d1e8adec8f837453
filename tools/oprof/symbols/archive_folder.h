/* SPDX-License-Identifier: GPL-2.0 */
/* An archive's folder: making one for a single file, and who may read it. */
#ifndef OPROF_SYMBOLS_ARCHIVE_FOLDER_H
#define OPROF_SYMBOLS_ARCHIVE_FOLDER_H

/* A new folder with a copy of @input, which is "-" for standard input. Says why if it fails. */
int archive_folder_create(const char *folder, const char *input);
/* Copies are private when they are made. Whoever can read the samples is to have their names. */
void archive_folder_share(const char *recording);

#endif
