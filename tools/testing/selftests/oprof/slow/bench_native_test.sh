#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make bench-native" works, with a guest standing in for a real machine.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

prints_a_table()
{
	local headers profiler

	headers=$(stock_headers bookworm amd64 6.12-amd64)
	copy_sources "$TOP" "$PWD/oprof" --exclude={/.git,/build,/events}
	# shellcheck disable=SC2016 # the guest expands it
	echo 'make -s -C oprof bench-native CASES=timer PROFILERS="driver oprof perf" SCALE=2 KDIR="$1"' \
		>script
	make -s -C "$TOP" vm HOSTFS=1 ICOUNT=1 SCRIPT="$PWD/script" FILES="$PWD/oprof" \
		ARGS="$headers/build" | tee table
	for profiler in floor driver oprof perf; do
		grep -qP "^timer\t$profiler\t[1-9]" table || fail "there is no cost for $profiler"
	done
}

check "make bench-native" prints_a_table
finish
