#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a kernel tree, oprof is built the way everything else there is.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

source=$(kernel_source 6.12)
# Beside the source, which it shares by hard links.
work=$(mktemp -d "$CACHE/graft.XXXXXX")
trap 'rm -rf "$work"' EXIT
tree=$work/linux
tree_link "$source" "$tree"

kmake()
{
	make -s -j"$JOBS" -C "$tree" O="$work/obj" "$@"
}

changes_nothing_the_second_time()
{
	make -s -C "$TOP" graft KSRC="$tree"
	touch stamp
	make -s -C "$TOP" graft KSRC="$tree"
	[ -z "$(find "$tree" ! -type d -newer stamp)" ] || fail "files changed"
	! grep -i 'oprof\b' "$source"/{MAINTAINERS,drivers/{Kconfig,Makefile}} ||
		fail "it wrote through a hard link"
}

refuses_other_folders()
{
	mkdir other
	! make -s -C "$TOP" graft KSRC="$PWD/other" 2>stderr || fail "it succeeded"
	grep 'not a kernel source tree' stderr
	rmdir other
}

is_an_option()
{
	local value

	kmake defconfig
	grep -x '# CONFIG_OPROF is not set' "$work/obj/.config"
	for value in y m; do
		"$tree/scripts/config" --file "$work/obj/.config" --set-val OPROF "$value"
		kmake olddefconfig
		grep -x "CONFIG_OPROF=$value" "$work/obj/.config"
	done
}

has_a_maintainers_entry()
{
	local pattern patterns

	mapfile -t patterns < <(sed -n '/^OPROF /,/^$/s/^F:\t//p' "$tree/MAINTAINERS")
	[ ${#patterns[@]} -gt 0 ] || fail "there is none"
	for pattern in "${patterns[@]}"; do
		compgen -G "$tree/$pattern" >/dev/null || fail "nothing matches $pattern"
	done
}

installs_its_header()
{
	kmake INSTALL_HDR_PATH="$PWD/usr" headers_install
	head -n 1 usr/include/linux/oprof.h | grep 'WITH Linux-syscall-note'
	gcc -std=c90 -Wall -Werror -fsyntax-only -Iusr/include -xc - <<<'#include <linux/oprof.h>'
}

builds_the_tool()
{
	make -s -j"$JOBS" -C "$tree/tools/oprof"
	"$tree/tools/oprof/oprof" --version
}

is_a_kselftest_target()
{
	local test

	kmake -C tools/testing/selftests TARGETS=oprof INSTALL_PATH="$PWD/kselftest" install
	kselftest/run_kselftest.sh --list >list
	for test in "$OPROF_SELFTESTS"/*_test.{c,sh}; do
		test=$(basename "$test" .c)
		grep -qx "oprof:$test" list || fail "$test is not listed"
		test -x "kselftest/oprof/$test" || fail "$test cannot be run"
	done
}

builds_the_manual()
{
	local page

	kmake SPHINXDIRS=oprof htmldocs >log 2>&1 || fail "$(cat log)"
	! grep -E 'oprof.*(WARNING|ERROR|CRITICAL|warning)' log || fail "Sphinx warned"
	for page in "$TOP"/Documentation/oprof/*.rst; do
		test -s "$work/obj/Documentation/output/oprof/$(basename "$page" .rst).html"
	done
}

has_valid_abi_entries()
{
	mkdir -p abi/testing
	cp "$tree"/Documentation/ABI/testing/*oprof* abi/testing/
	"$tree/scripts/get_abi.pl" validate --dir abi >log 2>&1
	[ ! -s log ] || fail "$(cat log)"
}

check "a second graft changes nothing" changes_nothing_the_second_time
check "a folder that is no kernel tree is refused" refuses_other_folders
check "CONFIG_OPROF is off by default, and can be y or m" is_an_option
check "MAINTAINERS names files that exist" has_a_maintainers_entry
check "headers_install" installs_its_header
check "make -C tools/oprof" builds_the_tool
check "the kselftest target" is_a_kselftest_target
check "Sphinx builds every page without a warning" builds_the_manual
check "the ABI entries are well formed" has_valid_abi_entries
finish
