#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The reference CPUs give true profiles from their emulated counters, by echo and cat.
# Its name makes this the first test of its boots, which its first case relies on.
#
# Guests: x86 x86-old i386 mips
# Boot: GUEST=x86 PMU=1 ICOUNT=1 CPU=core2duo
# Boot: GUEST=x86-old PMU=1 ICOUNT=1 CPU=Broadwell
# Boot: GUEST=i386 PMU=1 ICOUNT=1 CPU=pentium4
# Boot: GUEST=mips PMU=1 ICOUNT=1
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=Broadwell
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=pentium4
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=EPYC-Milan
# Extra-boot: GUEST=i386 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=core2duo
# Extra-boot: GUEST=i386 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=pentium4
# Extra-boot: GUEST=mips PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/counters.sh
. "$(dirname "$0")/lib/counters.sh"

# sample COMMAND SPEC...
sample()
{
	work=$1 slot=0
	shift
	for spec; do
		echo "$spec" >"counters/$slot/event"
		slot=$((slot + 1))
	done
	echo 1 >reset
	echo 1 >enable
	$work
	echo 0 >enable
	statistics_add_up
}

first_run_after_boot()
{
	sample "$split_work" "$own"
	equal source "$arrival" "$(field counters/0/status source)"
	near 2 three_parts 75 "$(share_of_three_parts "${own%%:*}")"
}

# Nothing here turns it off, so it ran beside all of the cases.
the_watchdog_is_on()
{
	equal nmi_watchdog 1 "$(cat /proc/sys/kernel/nmi_watchdog)"
	dmesg | grep 'NMI watchdog: Enabled'
}

work_in_both_modes()
{
	count_down 20000000
	echo 20000000 >/sys/module/test_spin_a/parameters/turns
}

# leave_out_each_mode EVENT: set "user" and "kernel" to the events that were counted.
# shellcheck disable=SC2016 # for awk
leave_out_each_mode()
{
	sample work_in_both_modes "$1:371027::0:1"
	user=$(field counters/0/status events)
	equal "the kernel's samples" 0 "$(sum_profile 1 '$4 ~ /^.(kernel|test_spin_a).$/')"
	within 5 "user mode's weight" "$loop" "$(sum_profile 6)"

	sample work_in_both_modes "$1:371027::1:0"
	kernel=$(field counters/0/status events)
	equal "count_down's samples" 0 "$(sum_profile 1 '$4 ~ /count_down/')"
	[ "$(sum_profile 6 '$4 == "[test_spin_a]"')" -ge 38000000 ] || fail "$(head -n 20 profile)"
}

each_mode_can_be_left_out()
{
	# The instructions of count_down's loop; on MIPS it has a delay slot.
	[ "$GUEST" = mips ] && loop=60000000 || loop=40000000
	leave_out_each_mode "$cycles"
	leave_out_each_mode "$instructions"
	# So it is the counter that leaves them out, and not only the handler.
	sample work_in_both_modes "$instructions:371027::1:1"
	within 5 "the two halves' events" "$(field counters/0/status events)" $((user + kernel))
}

two_events_together()
{
	sample 'three_to_one 2 5000000' "$cycles:173021" "$instructions:131071"
	near 2 "three_parts by cycles" 75 "$(share_of_three_parts "$cycles")"
	near 2 "three_parts by instructions" 75 "$(share_of_three_parts "$instructions")"
}

a_set_that_cannot_fit()
{
	slot=0
	for event in $too_many; do
		echo "$event" >"counters/$slot/event"
		slot=$((slot + 1))
	done
	! echo 1 2>/dev/null >enable || fail "it started"
	tail -n 1 error_log | grep -F "$refusal"
}

# Starting a counter makes perf stop and reload those that are running.
work_while_another_session_comes_and_goes()
{
	mkdir instances/other
	echo "$instructions:9000011" >instances/other/counters/0/event
	for _ in 1 2 3 4; do
		count_down 5000000
		echo 1 >instances/other/enable
		count_down 5000000
		echo 0 >instances/other/enable
	done
	rmdir instances/other
}

# Linux loads a Pentium 4's counter with the period before the one that it means.
totals_stay_true_whatever_ran_before()
{
	for count in 2000003 200003 0; do
		sample work_while_another_session_comes_and_goes "cycles:$count"
		events=$(field counters/0/status events)
		within 5 "the weight with count $count" "$events" "$(sum_profile 6)"
		[ "$events" -ge 80000000 ] || fail "only $events cycles"
		# There, each of the four reloads can miscount by up to a period.
		most=$(($(field counters/0/status time_running) + 4 * 2000003))
		[ "$events" -le "$most" ] || fail "$events cycles, in time for $most"
	done
}

a_frequency_is_kept()
{
	sample 'count_down 60000000' "${own%%:*}"
	within 25 samples $(($(field counters/0/status time_running) / 1000000)) "$(sum_profile 1)"
}

spin_with_and_without_interrupts()
{
	for _ in 1 2 3 4 5; do
		echo 5000000 >/sys/module/test_irqs_off/parameters/turns
		echo 5000000 >/sys/module/test_spin_a/parameters/turns
	done
}

# shellcheck disable=SC2016 # for awk
share_with_interrupts_off()
{
	sample spin_with_and_without_interrupts "$1:173021"
	echo $((100 * $(sum_profile 6 '$5 ~ /^spin_with_irqs_off\+/') /
		$(sum_profile 6 '$4 ~ /^.test_(irqs_off|spin_a)/')))
}

# The timer is the control: it shows that interrupts really are off there.
code_with_interrupts_off()
{
	insmod /modules/test_irqs_off.ko
	near 2 "by NMI" 50 "$(share_with_interrupts_off "$cycles")"
	equal "the share by timer" 0 "$(share_with_interrupts_off TIMER)"
	rmmod test_irqs_off
}

# There the saved registers are still those of the system call before.
no_user_frames_while_entering()
{
	echo 127 >backtrace_depth
	sample "dd if=/dev/zero of=/dev/null bs=1 count=200000" "$cycles:100003"
	# At the second, the kernel's stack is in use but has only half of the user's registers.
	for label in entry_SYSCALL_64 entry_SYSCALL_64_safe_stack; do
		callers=$(sed -n "s/;${label}_\[k\] .*//p" stacks | sort -u)
		# The Core 2 has dozens of samples at each; a Broadwell has one in thousands.
		[ -n "$callers" ] || [ "$(cat cpu_type)" = i386/core_2 ] || continue
		equal "the stacks at $label" 'dd;[truncated]' "$callers"
	done
	[ "$(cat stats/truncated_kernel)" -gt 0 ]
	grep -q '^dd;.*libc.*;do_syscall_64_' stacks
}

cd /dev/oprofile || exit
insmod /modules/test_spin_a.ko
for case in first_run_after_boot each_mode_can_be_left_out two_events_together \
	a_set_that_cannot_fit totals_stay_true_whatever_ran_before a_frequency_is_kept; do
	check_driver $case $case
done
if [ "$arrival" = nmi ]; then
	check_driver code_with_interrupts_off code_with_interrupts_off
	check the_watchdog_is_on the_watchdog_is_on
fi
[ "$(uname -m)" != x86_64 ] ||
	check_driver no_user_frames_while_entering no_user_frames_while_entering
rmmod test_spin_a
finish
