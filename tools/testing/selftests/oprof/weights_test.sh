#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A program's weight is the work that it is known to do. Guest time follows the
# instruction count here, so a busy host changes nothing.
#
# Boot: ICOUNT=1

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

# weights EVENT FILE VALUE TRUTH PROGRAM ARGUMENT
weights()
{
	event=$1 truth=$4
	echo "$event" >counters/0/event
	echo "$3" >"counters/0/$2"
	shift 4
	echo 1 >enable
	"$@"
	echo 0 >enable
	events=$(field counters/0/status events)
	# QEMU notices that an instruction counter has overflowed only at the next tick.
	images="^/selftests/$1\$"
	[ "$event" != instructions ] || images="$images|late"
	# Malta sets the rate of its clock by the host's, and most of its ticks come late.
	if [ "$GUEST:$event" = mips:TIMER ]; then
		truth=$(field counters/0/status time_running) images="$images|late"
	fi
	within 2 "the weight of $1" "$truth" "$(sum_profile 6 "\$4 ~ \"$images\"")"
	within 2 'the whole weight' "$events" "$(sum_profile 6)"
	# The emulator's cycle is a nanosecond.
	case $event in
	TIMER | cycles) within 2 events "$(field counters/0/status time_running)" "$events" ;;
	esac
	statistics_add_up
}

user_instructions()
{
	echo instructions:200000 >counters/0/event
	echo 0 >counters/0/kernel
	echo 1 >enable
	count_down 50000000
	echo 0 >enable
	# The loop is a subtraction and a branch.
	within 2 events 100000000 "$(field counters/0/status events)"
	# This includes the overflows that skid into the kernel.
	within 2 weight 100000000 "$(sum_profile 6)"
}

cd /dev/oprofile || exit
events=TIMER
case $GUEST in
arm64*)
	events="TIMER cycles instructions"
	check_driver "user instructions are those that the program has" user_instructions
	;;
esac
# Under KASAN interrupts take 3% of the time, which only an NMI tells from the program's.
[ "$GUEST" != arm64-debug ] || events=cycles
# An instruction is a cycle and a nanosecond, and a turn is two.
turns=150000000
for name in $events; do
	check_driver "$name by count" weights "$name" count 1000000 300000000 count_down $turns
	check_driver "$name by frequency" weights "$name" frequency 1000 300000000 count_down $turns
done
check_driver "page-faults by count" weights page-faults count 7 20000 touch_pages 20000
check_driver "page-faults by frequency" weights page-faults frequency 2000 40000 touch_pages 40000
finish
