#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# layers.sh OBJECTS: print each place where the driver breaks its layering. A folder
# includes and calls only itself and those below it, and what can change belongs to
# a session. OBJECTS is a copy of drivers/oprof/ that has been compiled.

set -euo pipefail
shopt -s globstar

objects=$(realpath "$1")
cd "$(dirname "$0")/../drivers/oprof"

# From the bottom up.
LAYERS=(catalog base sample store source session fs main)

# All that is written after init, and is no session's.
SHARED=(
	fs/members:refusals
	fs/super:oprofilefs
	fs/sysfs:{abi_version_attr,attributes,cpu_type_attr,num_counters_attr}
	sample/image:last_cookie
	sample/sampler:last_serial
	session/holders:{holders,holders_lock}
	session/member:{group,max_member_mib,max_member_rate,max_member_sessions,members,members_lock}
	session/session:{instances,instances_lock,last_private,max_instances,nr_instances}
	source/source:timer
	store/symbol:max_symbols
	store/unwind_tables:{max_unwind_mib,shared_quota}
)

# Each line is a file, the file that it depends on, and how.
includes()
{
	local file name

	grep -H '^#\s*include "' ./**/*.[ch] | while IFS=':"' read -r file _ name _; do
		[ ! -e "${file%/*}/$name" ] || name=$(realpath --relative-to=. "${file%/*}/$name")
		echo "${file#./} $name includes"
	done
}

symbols()
{
	local file

	for file in **/*.c; do
		[ ! -e "$objects/${file%.c}.o" ] ||
			nm -f sysv "$objects/${file%.c}.o" | sed "s|^|$file\||; s/ //g"
	done
}

references()
{
	symbols | awk -F '|' '$4 == "U" { needs[$1, $2] } $4 ~ /^[BDRT]$/ { home[$2] = $1 }
	END {
		for (need in needs) {
			split(need, part, SUBSEP)
			if (part[2] in home)
				print part[1], home[part[2]], "takes " part[2] " from"
		}
	}'
}

{ includes && references; } | awk -v layers="${LAYERS[*]}" '
function height_of(path) {
	sub(/[\/.].*/, "", path)
	return height[path]
}
BEGIN { for (i = split(layers, name); i; i--) height[name[i]] = i }
!height_of($1) || !height_of($2) { print "drivers/oprof/" $1 ": it or " $2 " is in no layer"; next }
height_of($2) > height_of($1) {
	file = $1
	above = $2
	$1 = $2 = ""
	print "drivers/oprof/" file ":" substr($0, 2), above ", which is above it"
}'

# Lock classes and the like are the macros', and have names that start with "_".
symbols | awk -F '|' -v shared=" ${SHARED[*]} " '
$5 == "OBJECT" && $8 ~ /^\.(bss|data)(\.\.(percpu|read_mostly).*)?$/ && $2 !~ /^_/ &&
!index(shared, " " substr($1, 1, length($1) - 2) ":" $2 " ") {
	print "drivers/oprof/" $1 ": " $2 " can change, and is in no session"
}'
