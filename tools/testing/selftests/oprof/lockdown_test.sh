#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Confidentiality lockdown forbids kernel samples and leaves user ones. It cannot
# be undone, so the Boot line asks for a guest that no other test shares.
#
# Guests: x86 arm64 arm64-debug
# Boot: APPEND=lockdown_test

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

sample()
{
	echo 1 >enable
	dd if=/dev/zero of=/dev/null bs=1M count=100 2>/dev/null
	sample_count_down .
	echo 0 >enable
}

integrity_allows_everything()
{
	echo integrity >/sys/kernel/security/lockdown
	sample
	grep -q '	\[kernel\]	' profile
}

confidentiality_refuses_the_kernel()
{
	echo confidentiality >/sys/kernel/security/lockdown
	! echo 1 2>/tmp/error >enable || fail "it started"
	grep 'Operation not permitted' /tmp/error
	tail -n 1 error_log | grep lockdown
	equal enable 0 "$(cat enable)"
}

confidentiality_allows_programs()
{
	echo 0 >counters/0/kernel
	echo 32 >backtrace_depth
	sample
	grep -q count_down profile
	! grep -e '	\[kernel\]	' -e '_\[k\]' profile stacks || fail "the kernel shows"
}

confidentiality_allows_members()
{
	mount -o remount,gid=500 /dev/oprofile
	# shellcheck disable=SC2016 # for the member's shell
	as_user 1001 500 sh -ec 'exec 3<instances/new; read -r name <&3; cd instances/$name
		echo $$ >filter/pid; echo 1 >enable; burn 100; cat profile' | grep /burn
}

cd /dev/oprofile || exit
for case in integrity_allows_everything confidentiality_refuses_the_kernel \
	confidentiality_allows_programs confidentiality_allows_members; do
	check_driver $case $case
done
finish
