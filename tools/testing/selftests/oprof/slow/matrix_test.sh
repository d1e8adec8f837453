#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The driver compiles without a warning, W=1, where no guest runs it.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

use_ccache
FULL='SMP PERF_EVENTS PROFILING MODULES KALLSYMS CGROUPS SYSFS DEBUG_FS HIGH_RES_TIMERS'

no_warnings()
{
	! grep -iE -A6 '(warning|error):' "$1" || fail "the compiler had something to say"
}

# against_stock ARCH FLAVOUR KBUILD-ARG...: modpost also checks every import.
against_stock()
{
	local headers

	headers=$(stock_headers bookworm "$1" "$2")
	make_driver "$headers/build" "$PWD/$2" W=1 "${@:3}" 2>log || fail "$(cat log)"
	no_warnings log
	test -s "$2/drivers/oprof/oprof.ko"
}

# in_tree VERSION OPTIONS KBUILD-ARG...: built in, on top of tinyconfig.
in_tree()
{
	local KBUILD_ARGS=("${@:3}")

	enter_prepared_kernel "$1" "$2"
	"$TOP/scripts/graft.sh" linux
	echo CONFIG_OPROF=y >oprof.config
	tree_configure linux oprof.config
	tree_make linux prepare
	rm -rf linux.log linux/obj/drivers/oprof
	tree_make linux KCFLAGS=-Werror W=1 -k drivers/oprof/
	no_warnings linux.log
	test -s linux/obj/drivers/oprof/built-in.a
}

check "6.1, 32-bit x86" against_stock i386 686-pae ARCH=i386 CROSS_COMPILE=i686-linux-gnu-
check "6.1, 32-bit Arm" against_stock armhf armmp ARCH=arm CROSS_COMPILE=arm-linux-gnueabihf-
check "6.1, arm64" against_stock arm64 arm64 ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
check "6.1, x86-64, without unwind tables" against_stock amd64 amd64 CONFIG_OPROF_UNWIND_TABLES=n
check "6.1, x86-64, without Python" against_stock amd64 amd64 CONFIG_OPROF_PYTHON=n
check "6.1, x86-64, without off-cpu or members" against_stock amd64 amd64 \
	CONFIG_OPROF_OFF_CPU=n CONFIG_OPROF_MEMBERS=n
check "6.12, riscv64" in_tree 6.12 "MMU $FULL" ARCH=riscv CROSS_COMPILE=riscv64-linux-gnu-
check "6.12, x86-64, clang" in_tree 6.12 "64BIT IA32_EMULATION $FULL" ARCH=x86 LLVM=1
check "6.12, x86-64, without SMP, MODULES, KALLSYMS or CGROUPS" in_tree 6.12 "64BIT SYSFS" ARCH=x86
check "$NEWEST_KERNEL, x86-64" in_tree "$NEWEST_KERNEL" "64BIT IA32_EMULATION $FULL" ARCH=x86
check "$NEWEST_KERNEL, 32-bit Arm, without SMP or PERF_EVENTS" \
	in_tree "$NEWEST_KERNEL" "MMU ARCH_MULTIPLATFORM ARCH_MULTI_V7 SYSFS" \
	ARCH=arm CROSS_COMPILE=arm-linux-gnueabihf-
finish
