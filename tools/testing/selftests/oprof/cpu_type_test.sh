#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The Arm and MIPS guests find their tables, and Arm's names count.
#
# Guests: arm64 arm64-debug mips

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

# has TABLE EVENT
has()
{
	equal cpu_type "$1" "$(cat cpu_type)"
	grep "^$2 " events
	oprof list "$2" | grep "^$2 "
}

cycles_by_name()
{
	echo cpu_cycles:1000000 >counters/0/event
	echo 1 >enable
	work_until stats/sample_stored 10
	echo 0 >enable
	grep -x 'name: CPU_CYCLES' counters/0/status
	grep -x 'config: 0x11' counters/0/status
}

# QEMU has no caches, and its PMCEID0 says so.
absent_event_is_refused()
{
	grep '^L1D_CACHE_REFILL .*(not on this CPU)' events
	echo L1D_CACHE_REFILL >counters/0/event
	! echo 1 2>/tmp/error >enable || fail "it was enabled"
	grep 'not supported' /tmp/error
	tail -n 1 error_log | grep 'cannot count L1D_CACHE_REFILL'
}

cd /dev/oprofile || exit
if [ "$(uname -m)" = aarch64 ]; then
	check_driver "Cortex-A57" has arm/armv8-ca57 L1D_CACHE_RD
	check_driver "cycles by name" cycles_by_name
	check_driver "an absent event is refused" absent_event_is_refused
else
	check_driver "34K" has mips/34K ITLB_MISSES
fi
finish
