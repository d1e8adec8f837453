#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# guest.sh SECONDS HOTPLUGS SEED...: failing allocations where the kernel can inject
# them, the ordeals once for each seed, and some of them beside perf record.

set -e
export STRESS_SECONDS="$1" STRESS_HOTPLUGS="$2"
shift 2

[ ! -d /sys/kernel/debug/failslab ] || no_memory_test

for seed; do
	echo "# $GUEST, seed $seed"
	STRESS_SEED=$seed stress_test
done

echo "# $GUEST, beside perf record"
STRESS_SECONDS=3 perf record -a -g -F 200 --buildid-mmap -o /tmp/perf.data -- \
	stress_test -t processes -t mappings
perf report --stats -i /tmp/perf.data | grep -m 1 'SAMPLE events: *[1-9]'
