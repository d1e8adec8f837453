#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make bench": count each profiler's instructions in a guest, where each takes a
# nanosecond. CASES, PROFILERS and GUEST choose; see Documentation/oprof/figures.rst.

HERE=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/cache.sh
. "$HERE/../../../../../scripts/cache.sh"
# shellcheck source=scripts/debian.sh
. "$TOP/scripts/debian.sh"
case ${GUEST:=arm64} in
arm64) arch=arm64 pmu=0 ;;
x86 | x86-old) arch=amd64 pmu=1 ;;
*) die "GUEST=$GUEST is not one of: arm64 x86 x86-old" ;;
esac
# shellcheck source=tools/testing/selftests/oprof/bench/choices.sh
. "$HERE/choices.sh"

WORK=$TOP/build/bench

asked()
{
	local word

	for word; do
		[[ " $CASES $PROFILERS " != *" $word "* ]] || return 0
	done
	return 1
}

fill_archive()
{
	tar -c -f root.tar -C "$1" --exclude=usr/share/{doc,locale,man} --exclude='*.a' usr
}

# Debian's programs go into the guest's RAM: waiting for a shared folder would
# let the CPU idle, and take samples of nothing.
add_programs()
{
	local packages=(busybox dash coreutils python3 libdw1 libncursesw6 libzstd1) root

	! asked perf || packages+=(linux-perf)
	! asked bpftrace || packages+=(bpftrace)
	root=$(debian_root bookworm "$arch" "${packages[@]}")
	files+=("$(cached "bench/$(digest <<<"$root")" fill_archive "$root")/root.tar")
}

# The arm64 guest's own tool is the recorder that needs only libc, and cannot unwind.
add_full_tool()
{
	local objects=$TOP/build/aarch64-linux-gnu/full-tool root

	root=$(debian_root bookworm arm64 "${TOOL_HEADERS[@]}")
	mkdir -p "$objects"
	make -s -C "$TOP/tools/oprof" -j"$JOBS" O="$objects" \
		CC="aarch64-linux-gnu-gcc --sysroot=$root" >&2
	files+=("$objects/oprof")
}

"$TOP/scripts/setup.sh" build vm "${GUEST%-old}"
mkdir -p "$WORK"
files=("$HERE"/{measure.sh,profilers.sh,wide.py,nested.py})
! asked exec wide tables dwarf cpython python perf bpftrace || add_programs
[ $arch != arm64 ] || ! asked tables dwarf cpython python || add_full_tool

make -s -C "$TOP" vm GUEST="$GUEST" PMU=$pmu ICOUNT=1 SMP=1 MEM=3072 TIMEOUT=7200 \
	SCRIPT="$HERE/guest.sh" FILES="${files[*]}" OUT="$WORK" \
	ARGS="'$CASES' '$PROFILERS' '$SCALE'" >&2
awk -v unit=instructions -f "$HERE/table.awk" "$WORK/runs"
