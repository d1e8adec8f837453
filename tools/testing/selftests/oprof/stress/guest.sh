#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# guest.sh SECONDS HOTPLUGS ROUNDS SEED...: failing allocations where the kernel can
# inject them, and the ordeals once for each seed.

set -e
export STRESS_SECONDS="$1" STRESS_HOTPLUGS="$2" STRESS_ROUNDS="$3"
shift 3

[ ! -d /sys/kernel/debug/failslab ] || no_memory_test

for seed; do
	echo "# $GUEST, seed $seed"
	STRESS_SEED=$seed stress_test
done
