#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The files of oprofilefs and sysfs are exactly those in Documentation/ABI/testing/.
#
# Guests: x86

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

list_files()
{
	echo 'find /dev/oprofile /sys/kernel/oprof /sys/module/oprof/parameters ! -type d' >list.sh
	make -s -C "$OPROF_TOP" vm GUEST="$GUEST" SCRIPT="$PWD/list.sh" >files
	grep -qx /dev/oprofile/enable files
	# As patterns, in which <N> and the like stand for a number.
	sed -n 's/^What:\s*//p' "$OPROF_TOP"/Documentation/ABI/testing/*oprof* |
		sed 's/<[A-Za-z]*>/[0-9]+/g' >entries
}

every_file_has_an_entry()
{
	[ -s entries ]
	! grep -vxEf entries files || fail "these have no entry"
}

every_entry_has_a_file()
{
	while read -r entry; do
		grep -qxE "$entry" files || fail "there is no $entry"
	done <entries
}

check "the files are listed" list_files
check "every file has an entry" every_file_has_an_entry
check "every entry has a file" every_entry_has_a_file
finish
