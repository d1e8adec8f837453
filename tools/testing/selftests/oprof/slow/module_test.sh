#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a distribution installs: what is in it, and where it goes.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

use_ccache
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

# Stripped as for installing. The sizes are for the manual: see "Size" in figures.rst.
module_has_only_the_chosen_table()
{
	strip --strip-debug -o oprof.ko "$module"
	echo "$(stat -c %s oprof.ko) bytes; $(xz -c oprof.ko | wc -c) by xz"
	grep -qF i386/broadwell oprof.ko || fail "it has no table for Broadwell"
	! grep -qF i386/skylake oprof.ko || fail "it has a table for Skylake"
}

recorder_is_lean_and_hardened()
{
	mkdir -p "$TOP/build/recorder"
	make -s -j"$JOBS" -C "$TOP/tools/oprof" O="$TOP/build/recorder" REPORT=0
	strip -o recorder "$TOP/build/recorder/oprof"
	echo "$(stat -c %s recorder) bytes"
	[ "$(objdump -p recorder | awk '/NEEDED/ { print $2 }')" = libc.so.6 ] ||
		fail "it needs more than libc"
	objdump -p recorder | grep -w RELRO || fail "its relocations stay writable"
}

check "install and uninstall honour DESTDIR and prefix" installs_and_uninstalls
check "missing headers get a message with the mend" missing_headers_are_explained
check "the module has only the table that was chosen" module_has_only_the_chosen_table
check "the recorder needs only libc, and has RELRO" recorder_is_lean_and_hardened
finish
