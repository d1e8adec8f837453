#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A counter that gives no samples is reported, and not shown as an empty profile.
#
# Guests: x86 x86-old
# Boot: TESTPMU=1

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

pmu=/sys/module/test_pmu/parameters
cpu1=/sys/devices/system/cpu/cpu1/online

never_interrupts()
{
	echo 1 >"$pmu"/silent
	echo cycles:1000000 >counters/0/event
	echo 1 >enable
	sleep 0.5
	echo 0 >enable
	equal source none "$(field counters/0/status source)"
	equal silent 0-1 "$(field counters/0/status silent)"
	grep 'silent=0-1' profile
	grep -i 'interrupt' summary
}

no_counter_after_hotplug()
{
	echo cycles:1000000 >counters/0/event
	echo 1 >enable
	echo 0 >"$cpu1"
	echo 0 >"$pmu"/counters
	echo 1 >"$cpu1"
	work_until stats/cpu0/sample_received $(($(cat stats/cpu0/sample_received) + 200))
	echo 0 >enable
	equal not_counting 1 "$(field counters/0/status not_counting)"
	grep 'not_counting=1' profile
	statistics_add_up
}

more_events_than_counters()
{
	echo 1 >"$pmu"/counters
	echo cycles >counters/0/event
	echo instructions >counters/1/event
	! echo 1 2>/tmp/error >enable || fail "it started"
	grep busy /tmp/error
	tail -n 1 error_log | grep instructions
	equal enable 0 "$(cat enable)"
}

cd /dev/oprofile || exit
counters=$(cat "$pmu"/counters)
for case in never_interrupts no_counter_after_hotplug more_events_than_counters; do
	check_driver $case $case
	echo 0 >"$pmu"/silent
	echo "$counters" >"$pmu"/counters
done
finish
