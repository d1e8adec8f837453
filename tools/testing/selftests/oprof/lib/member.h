/* SPDX-License-Identifier: GPL-2.0 */
/* Ordinary users, and the group that may profile. The caller is root, or can be again. */
#ifndef OPROF_TEST_MEMBER_H
#define OPROF_TEST_MEMBER_H

#include <sys/types.h>

#define MEMBERS_GROUP	500
#define ALICE		1001
#define BOB		1002
#define STRANGER	1003	/* who is not in the group */

#define MEMBERS_LOG	"/dev/oprofile/instances/.error_log"
#define PARAMETERS	"/sys/module/oprof/parameters/"

/* With @options, such as "nogid". */
void remount_oprofilefs(const char *options);
void admit_members(void);

/* Take a user's ids, or root's again. The saved uid stays root's, so no member can sample us. */
void act_as(uid_t user);
/* For good, as if that user had started us. */
void become(uid_t user);

#endif /* OPROF_TEST_MEMBER_H */
