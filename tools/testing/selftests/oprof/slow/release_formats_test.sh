#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The first release's tool reads what has epochs, threads and cgroups in it, and this
# tool's default rows are the same as that one's.

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

RELEASE=536b315
export OPROF_CACHE=$PWD/out/cache

build_the_release()
{
	mkdir release
	git -C "$OPROF_TOP" archive "$RELEASE" | tar -x -C release
	make -s -C release/tools/oprof CFLAGS=-O0
	mkdir old new
	for name in oprof opreport; do
		ln -s "$PWD/release/tools/oprof/oprof" old/"$name"
		ln -s "$OPROF" new/"$name"
	done
}

record()
{
	cat >script <<-'EOF'
		set -e
		export OPROF_CACHE=/out/cache
		work='three_to_one 20 & three_to_one 10; wait'
		oprof record -q -o /out/command -- sh -c "$work"
		mkdir /sys/fs/cgroup/other
		oprof record -q -a -o /out/system -- \
			sh -c "three_to_one 10; echo \$\$ >/sys/fs/cgroup/other/cgroup.procs; $work"
		cd /dev/oprofile
		echo 10 >interval
		echo cgroup >separate
		exec 3<buffer
		echo 1 >enable
		sh -c "$work"
		echo 0 >enable
		cat <&3 >/out/stream
	EOF
	make -s -C "$OPROF_TOP" vm ICOUNT=8 SCRIPT="$PWD/script" OUT="$PWD/out"
	for input in command system stream; do
		"$OPROF" timeline -i out/"$input" >/dev/null
	done
}

# same_rows PROGRAM ARGUMENT...
same_rows()
{
	for age in old new; do
		"$age/$1" "${@:2}" | grep -v '^#' >"$age".rows
	done
	grep -q three_parts new.rows
	# To the release, [late] is one more image without symbols. Not every run has that row.
	sed -E 's/(\[late\][ ;]+)(\[unknown\]|\(no symbols\))/\1[late]/' old.rows | diff - new.rows
}

by_opreport()
{
	mkdir -p "$1.session/samples"
	cp -R "out/$1" "$1.session/samples/current"
	same_rows opreport -l --session-dir="$1.session"
}

check "the release builds" build_the_release
check "a command, the system and a stream are recorded with time" record
for input in command system stream; do
	check "the report of the $input" same_rows oprof report -i out/$input
	check "the export of the $input" same_rows oprof export -f folded -o - -i out/$input
done
for input in command system; do
	check "opreport of the $input" by_opreport $input
done
finish
