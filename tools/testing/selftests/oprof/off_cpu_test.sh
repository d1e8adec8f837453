#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# off-cpu by echo and cat: every nanosecond of a task's life is somewhere.
#
# Guests: x86 x86-old x86-rt i386 arm64 arm64-debug mips

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

cd /dev/oprofile || exit

# weight PATTERN: of the stacks that match it.
weight()
{
	grep -v '^#' stacks | grep -E -- "$1" | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# The nanoseconds that the run has lasted, which all CPUs have counted.
run_time()
{
	echo $(($(field counters/0/status time_enabled) / $(nproc)))
}

start_sleepers()
{
	life hangs >/tmp/said &
	sleepers=$!
	trap 'kill $sleepers' EXIT
	until [ -s /tmp/said ] && ! grep -q '^State:.R' /proc/"$sleepers"/task/*/status; do
		usleep 100000
	done
	rm /tmp/said
	echo "$sleepers" >filter/pid
	echo off-cpu >counters/0/event
}

sleepers_have_the_whole_run()
{
	start_sleepers
	echo "$1" >backtrace_depth
	echo 1 >enable
	sleep 1
	[ "$(weight '^life;.*;\[blocked\] ')" -gt 1000000000 ] || fail "$(cat stacks)"
	echo 1 >reset
	sleep 3
	echo 0 >enable
	within 10 'the lone thread' "$(run_time)" "$(weight '^life;.*;\[blocked\] ')"
	within 1 'the pool' $((8 * $(weight '^life;'))) "$(weight '^pool;.*;\[blocked\] ')"
	equal 'the rest' 0 "$(weight '^[^lp]|runnable')"
	statistics_add_up
}

runnable_is_told_from_blocked()
{
	echo off-cpu >counters/0/event
	echo 127 >backtrace_depth
	echo $$ >filter/pid
	echo 1 >enable
	taskset 1 burn 500 one &
	taskset 1 burn 500 other
	wait
	sleep 1
	echo 0 >enable
	[ "$(weight '^(one|other);.*;\[runnable\] ')" -gt 400000000 ] || fail "$(cat stacks)"
	[ "$(weight '^(one|other);.*;\[blocked\] ')" -lt 100000000 ] || fail "$(cat stacks)"
	[ "$(weight '^sleep;.*nanosleep.*;\[blocked\] ')" -gt 900000000 ] || fail "$(cat stacks)"
	# Further out, a task can be preempted in oprofilefs, or as KASAN takes a stack trace.
	equal 'our own frames' 0 "$(weight 'traceiter|switched|__schedule_.*(stack_trace|oprof])')"
	statistics_add_up
}

a_task_may_come_back_on_a_cpu_that_is_left_out()
{
	echo off-cpu >counters/0/event
	echo 0 >filter/cpus
	echo 1 >enable
	taskset 1 sleep 2 &
	until grep -q '^sleep;.*blocked' stacks; do usleep 100000; done
	taskset -p $((1 << ($(nproc) - 1))) $! >/dev/null
	wait
	echo 0 >enable
	[ "$(weight '^sleep;')" -gt 1900000000 ] || fail "$(cat stacks)"
	statistics_add_up
}

either_mode_can_be_left_out()
{
	echo 127 >backtrace_depth
	for modes in 0:1 1:0; do
		echo 1 >reset
		echo off-cpu:0:0:"$modes" >counters/0/event
		echo 1 >enable
		usleep 200000
		echo 0 >enable
		found=$(($(weight '^usleep;.*_\[k\]') > 0)):$(($(weight '^usleep;.*\+0x') > 0))
		equal 'the modes found' "$modes" "$found"
	done
}

too_many_waiters_are_counted()
{
	start_sleepers
	echo none >filter/pid
	echo 1 >cpu_buffer_size
	life hangs >/dev/null &
	trap 'kill $sleepers $!' EXIT
	echo 1 >enable
	work_until stats/sample_lost_overflow 1
	echo 0 >enable
	statistics_add_up
}

it_is_counted_once()
{
	echo off-cpu >counters/0/event
	echo off-cpu:0:0:0:1 >counters/1/event
	! echo 1 >enable || fail 'it was enabled'
	tail -n 1 error_log | grep 'off-cpu is given twice'
}

check_driver 'sleepers have the whole run' sleepers_have_the_whole_run 0
check_driver 'and so with stacks' sleepers_have_the_whole_run 127
check_driver 'runnable is told from blocked' runnable_is_told_from_blocked
check_driver 'a task may come back on a CPU that is left out' \
	a_task_may_come_back_on_a_cpu_that_is_left_out
check_driver 'either mode can be left out' either_mode_can_be_left_out
check_driver 'too many waiters are counted' too_many_waiters_are_counted
check_driver 'it is counted once' it_is_counted_once
finish
