#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# oprof record: whom it samples, and with what stacks.

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

# bystander NAME: a busy process, until the case ends. Its pid is in $!.
bystander()
{
	burn 999000 "$1" &
	bystanders="$bystanders $!"
	trap 'kill $bystanders 2>/dev/null || true' EXIT
	wait_until grep -qx "$1" /proc/$!/comm
}

follows_the_whole_tree()
{
	bystander bystander
	oprof record --separate thread -- sh -c '
		burn 100 child
		( (usleep 100000; burn 100 orphan; touch finished) & )
		until [ -e finished ]; do usleep 50000; done' &
	wait $!
	has oprof.data 'comm == "child"'
	has oprof.data 'comm == "orphan"'
	lacks oprof.data "comm == \"bystander\" || pid == $!"
}

takes_everything_with_a()
{
	bystander bystander
	oprof record -a -- burn 200
	has oprof.data 'comm == "bystander"'
	has oprof.data 'comm == "burn"'
}

follows_a_process()
{
	bystander bystander
	sh -c "until [ -d oprof.data ]; do usleep 50000; done; burn 200 chosen; true" &
	oprof record -p $!
	has oprof.data 'comm == "chosen"'
	lacks oprof.data 'comm == "bystander"'
	exits 1 oprof record -p 4000000 -d 1
	said 4000000
}

follows_a_list()
{
	bystander bystander
	for name in first second; do
		sh -c "until [ -d oprof.data ]; do usleep 50000; done; burn 100 $name
			[ $name = second ] || { sleep 1; burn 100 last; }; true" &
		list="$list $!"
	done
	oprof record -p "$list"
	for name in first second last; do
		has oprof.data "comm == \"$name\""
	done
	lacks oprof.data 'comm == "bystander"'
}

follows_a_user()
{
	oprof record -u 1001 -- sh -c 'burn 100 roots; as_user 1001 1001 burn 100 chosen
		as_user 1002 1001 burn 100 others'
	has oprof.data 'comm == "chosen"'
	lacks oprof.data 'comm == "roots" || comm == "others"'
	equal 'the filter' none "$(cat "$FS"/filter/uid)"
	exits 2 oprof record -u nobody-at-all
	said "no user 'nobody-at-all'"
}

notes_cgroups()
{
	cgroup=/sys/fs/cgroup/noted.service
	oprof record -a "$@" -- sh -c "burn 100 outside; mkdir $cgroup
		echo \$\$ >$cgroup/cgroup.procs; burn 100 inside"
	rmdir "$cgroup"
	has oprof.data 'comm == "inside" && cpu == "/noted.service"'
	has oprof.data 'comm == "outside" && cpu == "/"'
	lacks oprof.data 'comm == "inside" && cpu != "/noted.service"'
}

follows_a_thread()
{
	two_threads &
	process=$!
	trap 'kill $process' EXIT
	wait_until sh -c "grep -qx second /proc/$process/task/*/comm"
	thread=$(grep -lx second /proc/"$process"/task/*/comm | cut -d / -f 5)

	exits 0 oprof record -p "$thread" -- burn 150
	said "$thread is a thread of process $process"
	said "-t $thread"
	equal scope "process $process and its descendants" "$(fact oprof.data scope)"
	has oprof.data 'comm == "first"'

	oprof record -t "$thread" --separate cpu -- burn 150
	equal scope "thread $thread of process $process" "$(fact oprof.data scope)"
	has oprof.data 'comm == "second"'
	lacks oprof.data "tid != $thread"
	exits 1 oprof record -t 4000000 -d 1
	said 'no thread 4000000'
}

follows_a_cgroup()
{
	mkdir /sys/fs/cgroup/recorded
	for path in /recorded /sys/fs/cgroup/recorded; do
		oprof record --cgroup "$path" -- sh -c 'burn 100 outside
			echo $$ >/sys/fs/cgroup/recorded/cgroup.procs; burn 100 inside'
		has oprof.data 'comm == "inside"'
		lacks oprof.data 'comm == "outside"'
	done
	rmdir /sys/fs/cgroup/recorded
}

keeps_to_its_cpus()
{
	oprof record -C 1 --separate thread,cpu -- \
		sh -c 'taskset 1 burn 100 first; echo $$ >pid; exec taskset 2 burn 100 second'
	has oprof.data "comm == \"second\" && cpu == 1 && pid == $(cat pid) && tid == pid"
	lacks oprof.data 'comm == "first" || cpu != 1'
}

records_stacks()
{
	oprof record "$@" -- deep_loop 50000000
	has oprof.data 'split(frames, list, ";") >= 12'
	[ "$(wc -c <oprof.data/samples)" -lt 30000 ]
	oprof record --call-graph fp --depth 3 -- deep_loop 20000000
	lacks oprof.data 'split(frames, list, ";") > 3'
}

keeps_what_it_sampled()
{
	cp "$(command -v burn)" doomed
	OPROF_CACHE=$PWD/cache oprof record -- sh -c './doomed 200; rm doomed'
	id=$(show_recording oprof.data | awk '$1 == "image" && $2 ~ /doomed/ { print $NF }')
	cmp "$(command -v burn)" "cache/.build-id/$(echo "$id" | sed 's|..|&/|')"
}

# stacks_of INPUT: its rows, in an order and with weights that can be compared.
stacks_of()
{
	show_recording "$1" >shown 2>errors
	[ ! -s errors ] || fail "$(cat errors)" >&2
	awk -F '\t' -v OFS='\t' '$1 == "stack" {
		sub(/\+0x[0-9a-f]*$/, "", $10)
		sub(/.*;/, "", $10)
		weight[$4 OFS $5 OFS $7 OFS $8 OFS $9 OFS $10] += $3
	} END { for (key in weight) printf "%s\t%.0f\n", key, weight[key] }' shown | sort
}

loads_the_drivers_files()
{
	echo TIMER:500000 >"$FS/counters/0/event"
	echo page-faults:1 >"$FS/counters/1/event"
	echo all >"$FS/separate"
	echo 32 >"$FS/backtrace_depth"
	odd=$(printf 'a b;c#\td\377')
	cp "$(command -v burn)" "$odd"
	echo 1 >"$FS/enable"
	"./$odd" 200
	echo 0 >"$FS/enable"
	for file in profile stacks buffer; do
		cat "$FS"/"$file" >"$file"
		stacks_of "$file" >"$file".rows
	done
	grep -qF 'a b\073c#\011d\377' buffer.rows
	diff buffer.rows profile.rows
	diff buffer.rows stacks.rows
	equal samples "$(cat "$FS/stats/sample_stored")" "$(samples profile)"
}

check_tool "a command's whole tree is sampled, and nothing else" follows_the_whole_tree
check_tool '-a samples everything' takes_everything_with_a
check_tool '-p follows a process until it ends' follows_a_process
check_tool '-p follows a list until all have ended' follows_a_list
check_tool '-u takes one user' follows_a_user
check_tool '-a notes the cgroup of each sample' notes_cgroups
check_tool '-t takes one thread, and -p says that it does not' follows_a_thread
check_tool '--cgroup takes either form of path' follows_a_cgroup
if [ "$(nproc)" -gt 1 ]; then
	check_tool '-C and --separate' keeps_to_its_cpus
else
	skip '-C and --separate' 'there is one CPU'
fi
case $(uname -m) in
x86_64 | aarch64)
	check_tool 'stacks by --call-graph fp' records_stacks --call-graph fp
	check_tool 'stacks by -g' records_stacks -g
	;;
*) skip 'stacks' 'this ABI has no chain of frames' ;;
esac
if [ "$(uname -m)" = x86_64 ]; then
	check_tool "stacks by perf's dwarf,16384" records_stacks --call-graph dwarf,16384
	check_tool 'a copied stack has its cgroup too' notes_cgroups --call-graph dwarf,16384
fi
check_tool 'a sampled file is kept in the cache' keeps_what_it_sampled
check_tool 'profile, stacks and buffer load to the same weights' loads_the_drivers_files
finish
