/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each command gets its own name as argv[0], and returns the exit status.
 * They are weak because REPORT=0 links only some of them.
 */
#ifndef OPROF_COMMANDS_H
#define OPROF_COMMANDS_H

#include "util/base.h"

__weak int cmd_record(int argc, char **argv);
__weak int cmd_report(int argc, char **argv);
__weak int cmd_annotate(int argc, char **argv);
__weak int cmd_diff(int argc, char **argv);
__weak int cmd_top(int argc, char **argv);
__weak int cmd_export(int argc, char **argv);
__weak int cmd_archive(int argc, char **argv);
__weak int cmd_list(int argc, char **argv);
__weak int cmd_encode(int argc, char **argv);
__weak int cmd_status(int argc, char **argv);
__weak int cmd_start(int argc, char **argv);
__weak int cmd_dump(int argc, char **argv);
__weak int cmd_stop(int argc, char **argv);

__weak int cmd_opcontrol(int argc, char **argv);
__weak int cmd_ophelp(int argc, char **argv);
__weak int cmd_opreport(int argc, char **argv);
__weak int cmd_opannotate(int argc, char **argv);
__weak int cmd_opgprof(int argc, char **argv);

#endif
