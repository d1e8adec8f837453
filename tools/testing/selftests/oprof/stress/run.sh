#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make stress [GUESTS=...] [SEED=n] [DURATION=seconds]": stress_test at length.
# Three seeds give each ordeal every kind of reader. Between them they take a CPU
# offline and online a hundred times, and make and remove a thousand sessions.

set -euo pipefail
here=$(realpath "$(dirname "$0")")
top=$here/../../../../..
: "${GUESTS:=arm64-debug x86-old x86}" "${SEED:=$RANDOM}" "${DURATION:=10}"

for guest in $GUESTS; do
	[[ $guest = arm64* ]] && pmu=0 || pmu=1
	make -s -C "$top" vm GUEST="$guest" PMU="$pmu" MEM=512 TIMEOUT=7200 \
		TESTS='stress_test no_memory_test' SCRIPT="$here/guest.sh" \
		ARGS="$DURATION 34 334 $SEED $((SEED + 1)) $((SEED + 2))"
	make -s -C "$top" vm GUEST="$guest" PMU="$pmu" PACKAGES=linux-perf TESTS=stress_test \
		SCRIPT="$here/beside_perf.sh"
done
# Counters that are short, throttled or silent, each in the guest that can have them.
make -s -C "$top" check GUESTS="$GUESTS" TESTS='sharing faulty_pmu'
