#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Sequences that scripts written for OProfile use, word for word.
#
# Guests: x86
# Boot: PMU=1 ICOUNT=1 CPU=core2duo

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

# leads REPORT FUNCTION: the function is the hottest of those in user space.
leads()
{
	grep -E 'burn_a_while|stir' "$1" | head -n 1 | grep -q " $2\$" || fail "$(head "$1")"
}

autotest()
{
	touch vmlinux
	opcontrol --setup --vmlinux="$PWD/vmlinux" --event=default
	opcontrol --shutdown
	opcontrol --reset
	opcontrol --start
	burn 300
	opcontrol --stop
	opcontrol --dump
	opreport -l "$PWD/vmlinux" -p /modules >kernel
	opreport --long-filenames >images
	opcontrol --shutdown

	grep -Eq '^[0-9]+ +[0-9.]+ +[a-z_]' kernel
	! grep burn_a_while kernel || fail "the kernel's report has user code"
	grep -q " $(command -v burn)\$" images
	opreport -l >functions
	leads functions burn_a_while
}

live_view()
{
	opcontrol --no-vmlinux --event=CPU_CLK_UNHALTED:2000000:0:1:1
	opcontrol --reset
	opcontrol --start
	for turn in 'burn_a_while burn 200' 'stir deep_loop 30000000' 'burn_a_while burn 200'; do
		${turn#* }
		opcontrol --dump
		opreport -l >report
		opcontrol --reset

		grep -q '^Counted CPU_CLK_UNHALTED events .* count 2000000' report
		leads report "${turn%% *}"
		equal "workloads' functions" 1 "$(grep -cE ' (burn_a_while|stir)$' report)"
	done
	opcontrol --shutdown
}

plain_numbers()
{
	for counter in /dev/oprofile/[0-9]*; do
		for file in enabled event count unit_mask kernel user; do
			echo 0 >"$counter/$file"
		done
	done
	echo 1 >/dev/oprofile/0/enabled
	echo 46 >/dev/oprofile/0/event
	echo 200000 >/dev/oprofile/0/count
	echo 79 >/dev/oprofile/0/unit_mask
	echo 0 >/dev/oprofile/0/kernel
	echo 1 >/dev/oprofile/0/user
	exec 3</dev/oprofile/buffer
	echo 1 >/dev/oprofile/enable

	grep 'type=4 config=0x4f2e config1=0x0 precise=0 period=200000 exclude_kernel=1 exclude_user=0' \
		/sys/kernel/debug/oprof/sources
	burn 300
	echo 0 >/dev/oprofile/enable
	cat <&3 >stream
	has stream 'comm == "burn"'
	lacks stream 'frames ~ /^\[kernel\]/'
}

check_opcontrol "autotest's sequence" autotest
check_opcontrol 'the live-view loop' live_view
check_tool 'plain numbers in /dev/oprofile/0' plain_numbers
finish
