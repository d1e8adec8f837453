#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a distribution installs: its size, and where it goes.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

use_ccache
scratch=$PWD
headers=$(stock_headers bookworm amd64 6.12-amd64)
release=$(<"$headers/release")
module=$TOP/build/module/$release/drivers/oprof/oprof.ko
settings=(KDIR="$headers/build" DESTDIR="$PWD/root" prefix=/opt/p O="$TOP/build/install")
export CONFIG_OPROF_EVENTS_ONLY=i386/broadwell

installs_and_uninstalls()
{
	mkdir -p "$TOP/build/install"
	make -s -j"$JOBS" -C "$TOP" "${settings[@]}" install
	root/opt/p/bin/oprof --version
	test -s root/opt/p/share/man/man1/oprof.1
	/sbin/modinfo -F vermagic "$PWD/root/lib/modules/$release/updates/oprof.ko" | grep -F "$release"
	make -s -C "$TOP" "${settings[@]}" uninstall
	[ -z "$(find root ! -type d)" ] || fail "left behind: $(find root ! -type d)"
}

missing_headers_are_explained()
{
	! make -s -C "$TOP" module KRELEASE=0.0-none 2>stderr || fail "it succeeded"
	grep 'apt install linux-headers-0.0-none' stderr
}

# smaller_than KIB FILE
smaller_than()
{
	echo "$(stat -c %s "$2") bytes"
	[ "$(stat -c %s "$2")" -lt $(($1 * 1024)) ]
}

# module_is_small KDIR TABLE ARG...: built with KBUILD_ARGS, and stripped as for installing.
module_is_small()
{
	local stage

	stage=$(mktemp -d -p "$scratch")
	make_driver "$1" "$stage" CONFIG_OPROF_EVENTS_ONLY="$2" "${KBUILD_ARGS[@]}" "${@:3}"
	"$TRIPLET-strip" --strip-debug "$stage/drivers/oprof/oprof.ko"
	grep -qF "$2" "$stage/drivers/oprof/oprof.ko" || fail "it has no table $2"
	smaller_than 150 "$stage/drivers/oprof/oprof.ko"
}

module_is_small_on_arm64()
{
	local HERE=$OPROF_SELFTESTS/qemu

	# shellcheck source=tools/testing/selftests/oprof/qemu/guests/arm64.sh
	. "$HERE/guests/arm64.sh"
	module_is_small "$(built_kernel "${KERNEL[@]:2}")/obj" arm/armv8-ca57
}

# That kernel is not linked, so the module's imports go unchecked.
module_is_small_on_x86()
{
	local KBUILD_ARGS=(ARCH=x86) TRIPLET=x86_64-linux-gnu

	enter_prepared_kernel 6.12 '64BIT SMP PERF_EVENTS MODULES KALLSYMS CGROUPS SYSFS'
	tree_make linux modules_prepare
	module_is_small "$PWD/linux/obj" i386/broadwell KBUILD_MODPOST_WARN=1
}

# Uncompressed it is larger: see "Size" in Documentation/oprof/figures.rst.
module_compresses_well()
{
	strip --strip-debug -o oprof.ko "$module"
	echo "$(stat -c %s oprof.ko) bytes before compression"
	xz oprof.ko
	smaller_than 100 oprof.ko.xz
}

recorder_is_small()
{
	mkdir -p "$TOP/build/recorder"
	make -s -j"$JOBS" -C "$TOP/tools/oprof" O="$TOP/build/recorder" REPORT=0
	strip -o recorder "$TOP/build/recorder/oprof"
	[ "$(objdump -p recorder | awk '/NEEDED/ { print $2 }')" = libc.so.6 ] ||
		fail "it needs more than libc"
	smaller_than 100 recorder
}

check "install and uninstall honour DESTDIR and prefix" installs_and_uninstalls
check "missing headers get a message with the mend" missing_headers_are_explained
check "for the arm64 guest, with one CPU's table, it is under 150 KiB" module_is_small_on_arm64
check "so it is for a small x86-64 kernel" module_is_small_on_x86
check "for Debian's kernel, oprof.ko.xz is under 100 KiB" module_compresses_well
check "the recorder needs only libc and is under 100 KiB" recorder_is_small
finish
