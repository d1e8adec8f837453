#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# "oprof selftest" passes on sound counters, and names the fault of unsound ones.
#
# Guests: x86 x86-old i386 mips arm64
# Boot: GUEST=x86-old PMU=1 ICOUNT=1 CPU=Broadwell
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=Broadwell
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=pentium4
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=EPYC-Milan
# Extra-boot: GUEST=i386 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=core2duo
# Extra-boot: GUEST=i386 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=pentium4
# Extra-boot: GUEST=mips PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf
# Extra-boot: GUEST=x86 PMU=silent ICOUNT=1 CPU=core2duo
# Extra-boot: GUEST=x86 PMU=fast ICOUNT=1 CPU=core2duo
# Extra-boot: GUEST=x86 ICOUNT=1
# Extra-boot: GUEST=arm64 ICOUNT=1

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

# gives STATUS LINE...: each line is a pattern.
gives()
{
	status=0
	oprof selftest >verdicts || status=$?
	cat verdicts
	equal "the exit status" "$1" "$status"
	shift
	for line; do
		grep -Eq "^$line" verdicts || fail "no line is like: $line"
	done
	equal "the sessions that are left" new "$(ls /dev/oprofile/instances)"
}

case $GUEST:$PMU in
*:silent)
	check "an interrupt that never arrives" gives 1 \
		'FAILED +interrupt +the cycle counter counts, but its interrupt never arrives'
	;;
*:fast)
	check "a counter that is twice too fast" gives 1 'ok +interrupt' 'ok +split' \
		'FAILED +instructions .* for (79|80)[0-9]{7}: the counter counts too fast' \
		'FAILED +branches .* too fast'
	;;
arm64:*)
	check "no branch event" gives 0 'skipped +branches' '6 passed, 0 failed, 1 skipped'
	;;
*:0)
	check "only the timer" gives 0 'skipped +interrupt' '3 passed, 0 failed, 4 skipped'
	;;
mips:*)
	check "no frame pointers" gives 0 'skipped +stack' '6 passed, 0 failed, 1 skipped'
	;;
*)
	check "sound counters" gives 0 'ok +interrupt .* by nmi' '7 passed, 0 failed, 0 skipped'
	;;
esac
finish
