/* SPDX-License-Identifier: GPL-2.0 */
/* Each command gets its own name as argv[0], and returns the exit status. */
#ifndef OPROF_COMMANDS_H
#define OPROF_COMMANDS_H

int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_annotate(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_timeline(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_push(int argc, char **argv);
int cmd_archive(int argc, char **argv);
int cmd_unwind_table(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_encode(int argc, char **argv);
int cmd_status(int argc, char **argv);
int cmd_selftest(int argc, char **argv);
int cmd_start(int argc, char **argv);
int cmd_dump(int argc, char **argv);
int cmd_stop(int argc, char **argv);

int cmd_opcontrol(int argc, char **argv);
int cmd_ophelp(int argc, char **argv);
int cmd_opreport(int argc, char **argv);
int cmd_opannotate(int argc, char **argv);
int cmd_opgprof(int argc, char **argv);
int cmd_operf(int argc, char **argv);
int cmd_ocount(int argc, char **argv);
int cmd_oparchive(int argc, char **argv);

#endif
