#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Which tables kbuild compiles into the driver.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

headers=$(stock_headers bookworm amd64 6.12-amd64)
stage_driver "$PWD/stage"
driver=$PWD/stage/drivers/oprof

# compile VARIABLE=VALUE...
compile()
{
	make -s -C "$headers/build" M="$driver" CONFIG_OPROF=m "$@" event_tables.o
}

# tables_are NAMES
tables_are()
{
	found=$(sed -n 's|^/\* \(.*\) \*/$|\1|p' "$driver/event_tables.c" | xargs)
	[ "$found" = "$1" ] || fail "the tables are $found"
}

one_vendor()
{
	compile CONFIG_OPROF_EVENTS_INTEL=n
	tables_are "$(cd "$OPROF_TOP/events" && echo x86-64/*) i386/arch_perfmon"
}

own_table_comes_first()
{
	mkdir -p mine/i386/own
	echo 'match:intel family:6 model:0x2a' >mine/i386/own/cpu
	echo 'include:i386/arch_perfmon' | tee mine/i386/own/events >mine/i386/own/unit_masks
	compile CONFIG_OPROF_EVENTS_DIR="$PWD/mine" CONFIG_OPROF_EVENTS_ONLY=i386/p4
	tables_are 'i386/own i386/p4 i386/arch_perfmon x86-64/generic'
}

tables_are_init_data()
{
	size -A "$driver/event_tables.o" | tee sections
	grep -q '^\.init\.rodata' sections
	! grep -E '^\.(ro)?data\S* +[1-9]' sections || fail "some of them stay resident"
}

mistake_stops_the_build()
{
	echo 'event:0x1 um:absent name:A : Text' >>mine/i386/own/events
	! compile CONFIG_OPROF_EVENTS_DIR="$PWD/mine" CONFIG_OPROF_EVENTS_ONLY=i386/p4 2>stderr ||
		fail "it was built"
	grep -F "mine/i386/own/events:2: unit_masks has no group 'absent'" stderr
}

check "a vendor can be left out" one_vendor
check "the user's own table comes first" own_table_comes_first
check "tables are init data" tables_are_init_data
check "a mistake stops the build" mistake_stops_the_build
finish
