#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# graft.sh KSRC: add oprof to a kernel tree, or bring it up to date there.
#
# Only files whose contents differ are touched, so kbuild redoes no more than it
# must. They are replaced, never rewritten: the tree may be made of hard links.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

KSRC=${1:-}
[ -n "$KSRC" ] || die "name the kernel tree: make graft KSRC=dir"
[[ -f $KSRC/drivers/Kconfig && -f $KSRC/MAINTAINERS ]] || die "$KSRC is not a kernel source tree"

# add_line FILE LINE ADDRESS: insert LINE before the first line at sed's ADDRESS.
add_line()
{
	local file=$KSRC/$1 at

	! grep -qxF "$2" "$file" || return 0
	at=$(sed -n "$3{=;q}" "$file")
	[ -n "$at" ] || die "found no place in $file for '$2'"
	sed -i "${at}i\\$2" "$file"
}

add_maintainers_entry()
{
	local file=$KSRC/MAINTAINERS title='OPROF SAMPLING PROFILER' next

	! grep -qxF "$title" "$file" || return 0
	# Entries are sorted by title, and a title follows a blank line.
	next=$(LC_ALL=C awk -v title="$title" \
		'blank && /^O[A-Z]/ && toupper($0) > title { print NR; exit } { blank = !NF }' "$file")
	[ -n "$next" ] || die "found no place in $file for oprof"
	{
		echo "$title"
		printf 'S:\tMaintained\n'
		printf 'F:\t%s\n' 'Documentation/ABI/testing/*oprof*' Documentation/oprof/ \
			drivers/oprof/ include/uapi/linux/oprof.h tools/oprof/ \
			tools/testing/selftests/oprof/
		echo
	} | sed -i "$((next - 1))r /dev/stdin" "$file"
}

copy_sources "$TOP/drivers/oprof" "$KSRC/drivers/oprof" --exclude=/events
copy_sources "$TOP/events" "$KSRC/drivers/oprof/events"
copy_sources "$TOP/tools/oprof" "$KSRC/tools/oprof" --exclude=/oprof
copy_sources "$TOP/Documentation/oprof" "$KSRC/Documentation/oprof"
# The QEMU harness works from the standalone tree only.
copy_sources "$TOP/$SELFTESTS" "$KSRC/$SELFTESTS" --exclude=/qemu
rsync -rc "$TOP/include/uapi/" "$KSRC/include/uapi/"
[ ! -d "$TOP/Documentation/ABI" ] || rsync -rc "$TOP/Documentation/ABI/" "$KSRC/Documentation/ABI/"

add_line drivers/Kconfig 'source "drivers/oprof/Kconfig"' '/^endmenu/'
# shellcheck disable=SC2016 # make expands it
add_line drivers/Makefile $'obj-$(CONFIG_OPROF)\t\t+= oprof/' '/CONFIG_RAS)/'
add_line tools/testing/selftests/Makefile 'TARGETS += oprof' '/^TARGETS += p/'
add_line Documentation/subsystem-apis.rst '   oprof/index' '/^   scheduler\/index/'
add_maintainers_entry
