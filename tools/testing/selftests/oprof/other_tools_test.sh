#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# On the emulated counters, opcontrol with opreport finds a known split, and so do oprof
# and perf when they sample the same run.
#
# Guests: x86 i386 mips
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
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

# share COLUMN: of three_parts(), from a report whose lines end in the function.
share()
{
	awk -v column="$1" '$NF == "three_parts" { three = $column } $NF == "one_part" { one = $column }
		END { print 100 * three / (three + one) }'
}

by_opcontrol()
{
	opcontrol --no-vmlinux --event="$own"
	opcontrol --start
	$split_work
	opcontrol --shutdown
	opreport -l >report
	grep "^Counted ${own%%:*} events" report
	near 2 three_parts 75 "$(share 1 <report)"
}

perf_record()
{
	perf record -q -a -e instructions -c 731033 --buildid-mmap -o perf.data -- "$@"
}

beside_perf()
{
	# MIPS cannot run a program from the shared root: it mistakes the host's error numbers.
	cp /usr/bin/perf .
	PATH=$PWD:$PATH
	# On a Pentium 4, perf's own first run is empty.
	perf_record true
	echo "$cycles:857011" >"$FS/counters/0/event"
	echo 1 >"$FS/enable"
	# shellcheck disable=SC2086 # its words
	perf_record $split_work
	echo 0 >"$FS/enable"

	by_perf=$(perf report -q --stdio -F sample,sym -w 12,20 | share 1)
	near 2 "three_parts by perf" 75 "$by_perf"
	near 2 "three_parts by oprof" "$by_perf" "$(share_of_three_parts "$cycles")"
}

# The shared root cannot be written to.
mount -t tmpfs tmpfs /root
mount -t tmpfs tmpfs /var
check_opcontrol by_opcontrol by_opcontrol
umount /root /var
check_tool beside_perf beside_perf
finish
