#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a build of many short processes, with no table made beforehand, stacks are whole
# and nothing is lost.

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

stacks_are_whole()
{
	cat >script <<-'EOF'
		set -e
		for i in $(seq 12); do
			printf '#include <stdio.h>\nint f%s(void) { return puts("%s"); }\n' $i $i >f$i.c
		done
		OPROF_CACHE= oprof record -g -F 1000 -o /out/recording -- \
			/usr/bin/make -s CC=/usr/bin/gcc CFLAGS=-O2 $(seq -f f%g.o 12)
		cat /dev/oprofile/stats/sample_lost_* >/out/lost
	EOF
	make -s -C "$OPROF_TOP" vm HOSTFS=1 ICOUNT=1 SCRIPT="$PWD/script" OUT="$PWD/out"
	[ "$(sort -u out/lost)" = 0 ] || fail "lost: $(cat out/lost)"
	"$OPROF" export -f folded -i out/recording | awk '
		$1 ~ /^(make|gcc|cc1|as);/ && !/_\[k\] [0-9]+$/ {
			all += $NF
			whole += /\[truncated\]/ ? 0 : $NF
		}
		END {
			printf "%.2f%% of %.0f ms in user mode\n", 100 * whole / all, all / 1e6
			exit !(all > 3e8 && whole >= 0.95 * all)
		}'
}

check stacks_are_whole stacks_are_whole
finish
