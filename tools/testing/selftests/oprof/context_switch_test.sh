#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Samples that are taken under the scheduler's lock.
# Guests: x86 x86-old x86-rt arm64 arm64-debug

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

cd /dev/oprofile || exit

# No other source runs, so the scheduler's own samples must introduce the files.
stacks_reach_a_file()
{
	echo context-switches:1 >counters/0/event
	echo 64 >backtrace_depth
	echo 1 >enable
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		/busybox/sleep 0.02
	done
	echo 0 >enable

	named=$(awk '/^sleep;.*\/.*\+0x.*nanosleep/ { n += $NF } END { print n + 0 }' stacks)
	echo "$named switches in nanosleep have a user frame with a file"
	[ "$named" -ge 8 ] || fail "expected at least 8 of 10"
}

check_driver "a sleeper's stack goes on into its program" stacks_reach_a_file
finish
