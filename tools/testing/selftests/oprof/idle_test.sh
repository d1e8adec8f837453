#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Loaded but disabled, the driver runs no code: the function tracer sees none.
#
# Guests: x86 x86-old arm64-stock

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

tracing=/sys/kernel/tracing

calls_during_work()
{
	: >"$tracing"/trace
	run_often 20 count_down 1000000
	modprobe test_spin_a
	rmmod test_spin_a
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	sleep 1.5
	grep -v '^#' "$tracing"/trace || true
}

no_code_after_a_run()
{
	echo ':mod:oprof' >"$tracing"/set_ftrace_filter
	echo function >"$tracing"/current_tracer
	echo 1 >enable
	calls=$(calls_during_work | wc -l)
	echo "$calls calls while enabled"
	[ "$calls" -gt 0 ]
	echo 0 >enable
	equal "the trace" '' "$(calls_during_work)"
}

cd /dev/oprofile || exit
mount -t tracefs nodev "$tracing"
check_driver "no code runs after a run" no_code_after_a_run
echo nop >"$tracing"/current_tracer
: >"$tracing"/set_ftrace_filter
umount "$tracing"
finish
