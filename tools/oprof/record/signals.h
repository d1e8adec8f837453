/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_RECORD_SIGNALS_H
#define OPROF_RECORD_SIGNALS_H

#include <signal.h>
#include <sys/signalfd.h>

/*
 * Block the signals that would end a recorder, and @also. Returns a descriptor
 * that delivers @also and those that ask it to stop. @old_mask may be NULL.
 */
int signals_capture(int also, sigset_t *old_mask);
/* Waits for one. */
struct signalfd_siginfo signals_next(int fd);

#endif
