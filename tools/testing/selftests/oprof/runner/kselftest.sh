#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make kselftest": build the driver's tests for this machine, and run them on it. It
# does not load the driver at first, but the tests load modules and take CPUs offline.

HERE=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/lib.sh
. "$HERE/../../../../../scripts/lib.sh"

kdir=$1
shift
WORK=$TOP/build/kselftest

build_programs()
{
	local tests=("$HERE"/../*_test.{c,sh}) source

	tests=("${tests[@]##*/}")
	[ $# -gt 0 ] || set -- "${tests[@]%.*}"
	tests=("${@%_test}")
	source=$(kernel_source 6.12)
	make -s -C "$TOP/tools/oprof" -j"$JOBS" O="$WORK/tool" prefix="$WORK" install-{bin,links}
	make -s -C "$HERE/.." -j"$JOBS" OUTPUT="$WORK/objects" KSRC="$source" \
		TESTS="${tests[*]/%/_test}" DESTDIR="$WORK/bin" install-guest
	mkdir -p "$WORK/busybox"
	busybox --install -s "$WORK/busybox"
	# BusyBox's own would not honour MODPROBE_OPTIONS.
	rm -f "$WORK/busybox/modprobe"
}

# Into a tree of their own, with the installed driver beside them.
build_modules()
{
	local stage=$WORK/stage/modules names release folder driver

	[ -d "$kdir" ] || die "there is no $kdir: install this kernel's headers, or set KDIR="
	release=$(cut -d'"' -f2 "$kdir/include/generated/utsrelease.h")
	folder=$WORK/lib/modules/$release
	copy_sources "$HERE/../modules" "$stage"
	names=$(cd "$HERE/../modules" && grep -L 'Guests:' ./*.c | sed 's/^..//; s/c$/o/' | xargs)
	echo "obj-m := $names" >"$stage/Kbuild"
	make_modules "$kdir" "$WORK/stage" modules
	mkdir -p "$folder"
	cp "$stage"/*.ko "$folder/"
	! driver=$(/sbin/modinfo -n oprof 2>/dev/null) || [ ! -f "$driver" ] || cp "$driver" "$folder/"
	touch "$folder"/modules.{order,builtin,builtin.modinfo}
	/sbin/depmod -b "$WORK" "$release"
}

mkdir -p "$WORK"
build_programs "$@" >&2
build_modules >&2
[ -w /dev/oprofile/enable ] || die "run this as root, with oprofilefs mounted on /dev/oprofile"
PATH=$WORK/bin:$PATH:/sbin:$WORK/busybox MODPROBE_OPTIONS="-d $WORK" \
	"$HERE/run.py" --here "$WORK/bin" "$@"
