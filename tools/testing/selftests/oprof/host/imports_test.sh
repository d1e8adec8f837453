#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guests' kernels are Debian's, but the module must load into anyone's.
# Guests: x86 x86-old arm64-debug

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

# debian_only_imports OBJECT
debian_only_imports()
{
	readelf -sW "$1" | awk '$7 == "UND" && $8 { print $8 }' >imports
	grep -xFf "$OPROF_SELFTESTS/host/debian-only-exports" imports
}

finds_a_known_case()
{
	gcc -xc -c -o probe.o - <<<'void task_work_add(void); void f(void) { task_work_add(); }'
	debian_only_imports probe.o
}

finds_none_in_the_module()
{
	echo 'cp /modules/oprof.ko /out' >script
	make -s -C "$OPROF_TOP" vm SMP=1 SCRIPT="$PWD/script" OUT="$PWD/out"
	! debian_only_imports out/oprof.ko || fail "mainline does not export these"
	grep -x register_filesystem imports
}

check "the check finds a symbol that only Debian exports" finds_a_known_case
check "the module imports none" finds_none_in_the_module
finish
