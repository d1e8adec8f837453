#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A kernel with nothing optional still profiles, by timer.
# Guests: arm64-min

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

cat >script <<'END'
set -e
zcat /proc/config.gz >/out/config
cd /dev/oprofile
echo 1 >enable
until [ "$(cat stats/sample_stored)" -gt 500 ]; do
	awk 'BEGIN { for (i = 0; i < 20000; i++) x += i }'
done
cat counters/0/status >/out/status
echo 0 >enable
cat profile >/out/profile
END

has_nothing_optional()
{
	grep -x CONFIG_OPROF=y out/config
	! grep -E '^CONFIG_(PERF_EVENTS|MODULES|KALLSYMS|CGROUPS)=' out/config || fail "it has"
}

attributes_timer_samples()
{
	grep -x 'source: timer' out/status
	grep -qP '\tawk\t/busybox/busybox\t0x' out/profile || fail "$(head -n 20 out/profile)"
}

shows_no_kernel_address()
{
	grep -qF '[kernel]' out/profile
	! grep -E 'ffff[0-9a-f]{12}' out/profile || fail "these are addresses"
}

check "the guest runs" make -s -C "$OPROF_TOP" vm SCRIPT="$PWD/script" OUT="$PWD/out"
check "it has no PERF_EVENTS, MODULES, KALLSYMS or CGROUPS" has_nothing_optional
check "timer samples are attributed" attributes_timer_samples
check "kernel samples without names show no address" shows_no_kernel_address
finish
