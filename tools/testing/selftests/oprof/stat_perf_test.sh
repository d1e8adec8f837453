#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# "oprof stat" and "perf stat" count the same instructions, on emulated counters.
#
# Guests: x86 arm64
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=Broadwell
# Extra-boot: GUEST=arm64 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"
# shellcheck source=lib/stat.sh
. "$(dirname "$0")/lib/stat.sh"

# agree OUR_SPEC THEIR_SPEC ARGUMENT...
agree()
{
	ours=$1 theirs=$2
	shift 2
	# The first run of a program reads it in.
	perf stat -o perf -e "$theirs" "$@"
	perf stat -x , -o perf -e "$theirs" "$@"
	count -e "$ours" "$@"
	within 1 instructions "$(awk -F , '$3 ~ /^instructions/ { print $1 }' perf)" \
		"$(value "${ours%%:*}" count)"
}

check 'a loop' in_empty_directory agree instructions instructions -- count_down 50000000
check 'user mode' in_empty_directory agree INST_RETIRED:::0:1 instructions:u -- three_to_one 2
check 'kernel mode' in_empty_directory agree instructions:::1:0 instructions:k -- touch_pages 20000
check 'a pipeline' in_empty_directory agree instructions instructions -- \
	sh -c 'seq 100000 | gzip | md5sum'
check 'the whole system' in_empty_directory agree instructions instructions -a -- \
	count_down 200000000
finish
