#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make bench-native": the benchmark on this machine's own counters, as root. It
# loads an empty handler into the running kernel, and resets the driver's samples.

HERE=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/cache.sh
. "$HERE/../../../../../scripts/cache.sh"
# A real CPU does the same work much sooner, and with more noise.
: "${SCALE:=20}" "${KDIR:=/lib/modules/$(uname -r)/build}"
# shellcheck source=tools/testing/selftests/oprof/bench/choices.sh
. "$HERE/choices.sh"

[ -w /dev/oprofile/enable ] || die "run this as root, with oprofilefs mounted on /dev/oprofile"
for program in oprof python3 ${PROFILERS/driver/}; do
	[ "$program" != untimed ] || continue
	command -v "$program" >/dev/null || die "$program is not installed"
done

work=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$work"' EXIT
programs=$TOP/build/bench/native
mkdir -p "$programs"
make -s -C "$HERE/.." OUTPUT="$programs" "$programs"/{meter,deep_loop,run_often,ping_pong} >&2
if [ -z "${FLOOR:-}" ]; then
	[ -d "$KDIR" ] || die "there is no $KDIR: install this kernel's headers"
	cp "$HERE/../modules/bench_floor.c" "$work"
	echo 'obj-m := bench_floor.o' >"$work/Kbuild"
	make -s -C "$KDIR" M="$work" modules >&2
	FLOOR=$work/bench_floor.ko
fi

cd "$work"
PATH=$programs:$PATH FLOOR=$FLOOR FULL_OPROF=oprof \
	sh "$HERE/measure.sh" "$CASES" "$PROFILERS" "$SCALE" >runs
awk -v unit=nanoseconds -f "$HERE/table.awk" runs
