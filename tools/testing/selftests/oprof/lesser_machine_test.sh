#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# On a machine that lacks something, the driver does without, or says what it is. No
# emulated PMU has these limits, so this shows what perf is asked for and no more.
#
# Guests: x86
# Boot: CPU=Icelake-Server APPEND=highres=off

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

SOURCES=/sys/kernel/debug/oprof/sources

# with_pmu PARAMETERS NAME COMMAND...
with_pmu()
{
	modprobe test_picky_pmu "$1"
	shift
	check_driver "$@"
	rmmod test_picky_pmu
}

# starts SPEC TEXT: which is in what perf was asked for.
starts()
{
	echo "$1" >counters/0/event
	echo 1 >enable
	grep -F -- "$2" "$SOURCES"
}

precise_as()
{
	starts mem_trans_retired.load_latency_gt_4 " precise=$1 "
	equal precise "$1" "$(field counters/0/status precise)"
}

# refuses SPEC TEXT
refuses()
{
	echo "$1" >counters/0/event
	! echo 1 >enable || fail "it was enabled"
	tail -n 1 error_log | grep -F -- "$2"
}

default_is_the_timer()
{
	refuses cycles 'has no interrupt'
	starts none ' timer '
	grep '^note: ' counters/0/status
}

# The rate that is reported is the rate that samples come at, whichever was asked for.
timer_on_the_tick()
{
	echo "TIMER:$1" >counters/0/event
	echo 0 >filter/cpus
	echo 1 >enable
	work_until stats/sample_received 250
	echo 0 >enable

	tick=$(field counters/0/status resolution)
	if [ "$1" = 0 ]; then
		period=$((1000000000 / $(field counters/0/status frequency)))
	else
		period=$(field counters/0/status count)
	fi
	equal 'the period' $(($2 * tick)) "$period"
	# shellcheck disable=SC2016 # for awk
	on_time='$3 != "[late]"'
	equal 'the weight' $((period * $(sum_profile 1 "$on_time"))) "$(sum_profile 6 "$on_time")"
	within 2 'the time' "$(field counters/0/status time_running)" "$(sum_profile 6)"
	equal throttled 0 "$(field counters/0/status throttled)"
	grep 'without high-resolution timers' summary
}

cd /dev/oprofile || exit
with_pmu no_exclude=1 'counters start on a PMU that excludes nothing' starts cycles ' pmu=cpu '
with_pmu no_exclude=1 'there the driver leaves a mode out' starts cycles:0:0:0:1 exclude_kernel=0
with_pmu max_precise=3 'elsewhere the PMU does' starts cycles:0:0:0:1 exclude_kernel=1
with_pmu max_precise=3 'a precise event has its own address' precise_as 2
with_pmu max_precise=1 'or else the next' precise_as 1
with_pmu max_precise=0 'or is refused' refuses mem_trans_retired.load_latency_gt_4 precisely
with_pmu no_interrupt=1 'without an interrupt the default is the timer' default_is_the_timer
with_pmu unknown_model=0 'config1 reaches a known CPU' \
	starts ocr.demand_data_rd.any_response config1=0x10001
with_pmu unknown_model=1 'a config1 that would be dropped is refused' \
	refuses ocr.demand_data_rd.any_response 'older than the CPU'
with_pmu unknown_model=0 'a second mask reaches a known CPU' starts r100000001c4 config=0x100000001c4
with_pmu unknown_model=1 'a second mask that would be dropped is refused' \
	refuses r100000001c4 'older than the CPU'
with_pmu min_period=128 'too short a period is named' refuses instructions:100 'count of 128 or more'
with_pmu min_period=0 'every branch is not sampled' refuses branches:1:0:0:1 'use 2 or more'
with_pmu min_period=0 'nor by its code' refuses rc4:1 'use 2 or more'
check_driver 'a coarse timer gives its true frequency' timer_on_the_tick 0 1
check_driver 'and its true count' timer_on_the_tick 9000000 2
finish
