#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A member's recording of a make has the same stacks and shares as root's has in user mode.
#
# Guests: x86 x86-old arm64

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

record_both()
{
	cat >Makefile <<-'EOF'
		all: first second third
		first second: ; three_to_one 6 && deep_loop 6000000
		third: ; $(MAKE) -s first && two_threads 20000000
	EOF
	cat >script <<-'EOF'
		set -e
		export OPROF_CACHE=/tmp/cache
		mount -o remount,gid=500 /dev/oprofile
		mkdir -m 777 /tmp/work
		cp Makefile /tmp/work
		cd /tmp/work
		oprof record -g -o roots -- make -s
		OPROF_CACHE= as_user 1001 500 oprof record -g -o members -- make -s
		for whose in roots members; do
			oprof export -f folded --user -i $whose -o /out/$whose
		done
	EOF
	make -s -C "$OPROF_TOP" vm GUEST="$GUEST" PACKAGES=make FULL_TOOL=1 ICOUNT=8 \
		SCRIPT="$PWD/script" FILES="$PWD/Makefile" OUT="$PWD/out"
}

# By command and innermost function.
shares_agree()
{
	awk '
		FNR == 1 { file++ }
		{
			weight = $NF
			sub(/ [0-9]+$/, "")
			depth = split($0, frames, ";")
			share[frames[1] " " frames[depth], file] += weight
			rows[frames[1] " " frames[depth]]
			total[file] += weight
			whole[file] += /\[truncated\]/ ? 0 : weight
		}
		END {
			for (row in rows) {
				roots = 100 * share[row, 1] / total[1]
				members = 100 * share[row, 2] / total[2]
				if (roots > 1 || members > 1)
					printf "%6.2f%% %6.2f%%  %s\n", roots, members, row
				differs += roots - members > 2 || members - roots > 2
				busy += members > 1
			}
			printf "%.2f%% of the member'\''s stacks are whole\n", 100 * whole[2] / total[2]
			exit differs || busy < 5 || whole[2] < 0.95 * total[2]
		}' out/roots out/members
}

check "root and a member record a make" record_both
check "their shares agree within 2 points" shares_agree
finish
