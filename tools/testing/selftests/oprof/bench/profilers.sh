#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# profilers.sh profile CASE PROFILER COMMAND...: profile the command, or the whole
# system while it runs, and leave what the profiler stores in result/.
# profilers.sh samples CASE PROFILER: afterwards, print how many samples were taken.

set -eu
action=$1 case=$2 profiler=$3
shift 3
fs=/dev/oprofile

# Cycles, or nanoseconds. Copies of the stack at the higher rate would swamp perf.
period=100000
[ "$case" != dwarf ] || period=1000000
event=cycles
[ "$case" != timer ] || event=TIMER

# The kernel's threads descend from process 2, and the command does not.
bystander=2

profile_none()
{
	"$@"
}

samples_none()
{
	echo 0
}

profile_floor()
{
	# A switch has no interrupt to pay for.
	case $case in switch | passed) exec "$@" ;; esac
	insmod "$FLOOR" period=$period timer="$([ $event = TIMER ] && echo 1 || echo 0)"
	"$@"
	cat /sys/module/bench_floor/parameters/samples >floor_samples
	rmmod bench_floor
}

samples_floor()
{
	cat floor_samples
}

# The driver alone, by echo and cat.
profile_driver()
{
	text=profile depth=0
	[ "$case" != stacks ] || text=stacks depth=127
	echo 1 >$fs/reset
	echo $event:$period >$fs/counters/0/event
	echo $depth >$fs/backtrace_depth
	case $case in
	command) echo $$ >$fs/filter/pid ;;
	rejected) echo $bystander >$fs/filter/pid ;;
	esac
	echo 1 >$fs/enable
	"$@"
	echo 0 >$fs/enable
	cat $fs/$text >result/$text
	echo none >$fs/counters/0/event
	echo 0 >$fs/backtrace_depth
	echo none >$fs/filter/pid
	echo 1 >$fs/reset
}

samples_driver()
{
	sed -n 's/^# stats.*sample_received=\([0-9]*\).*/\1/p' result/*
}

profile_oprof()
{
	case $case in
	switch | passed) set -- -e off-cpu --call-graph fp -o result/recording -- "$@" ;;
	*) set -- -e $event:$period -o result/recording -- "$@" ;;
	esac
	[ "$profiler" != untimed ] || set -- --interval none "$@"
	case $case in
	command) oprof record "$@" ;;
	rejected | passed) oprof record -p $bystander "$@" ;;
	stacks) oprof record -a --call-graph fp "$@" ;;
	tables | python) "$FULL_OPROF" record -a -g "$@" ;;
	cpython) "$FULL_OPROF" record -a -g --no-python "$@" ;;
	dwarf)
		"$FULL_OPROF" record -a -g --no-python "$@"
		"$FULL_OPROF" report -i result/recording >report.txt
		;;
	*) oprof record -a "$@" ;;
	esac
}

samples_oprof()
{
	cat $fs/stats/sample_received
}

profile_untimed()
{
	profile_oprof "$@"
}

samples_untimed()
{
	samples_oprof
}

# At its cheapest: --buildid-mmap saves it a pass over all samples at the end.
profile_perf()
{
	[ $event = cycles ] || event=cpu-clock
	set -- --buildid-mmap -e $event -c $period -o result/perf.data -- "$@"
	[ "$case" = command ] || set -- -a "$@"
	case $case in
	stacks) perf record -g "$@" ;;
	tables) perf record --call-graph dwarf,1024 -m 8M "$@" ;;
	dwarf)
		perf record --call-graph dwarf -m 8M "$@"
		perf report --stdio --no-inline -i result/perf.data >report.txt
		;;
	*) perf record "$@" ;;
	esac
}

samples_perf()
{
	perf report --stats -i result/perf.data | awk '$1 == "SAMPLE" { print $3; exit }'
}

# The least that would do: one probe, where a real tool has a second for the task's return.
OFF_CPU_SCRIPT='software:context-switches:1 {
	@[tid, kstack, ustack] = sum(nsecs - @left[tid]);
	@left[tid] = nsecs;
}'

# It counts by process and address, and so stores less than a file and an offset.
profile_bpftrace()
{
	probe=hardware:cpu-cycles:$period key='reg("pc")'
	[ $event = cycles ] || probe=profile:us:$((period / 1000))
	[ "$(uname -m)" = aarch64 ] || key='reg("ip")'
	[ "$case" != stacks ] || key='kstack, ustack'
	program=$(which "$1")
	shift
	# A larger map than it needs would slow its printing.
	case $case in exec | wide) export BPFTRACE_MAP_KEYS_MAX=32768 ;; esac
	script="$probe { @[pid, $key] = count(); }"
	[ "$case" != switch ] || script=$OFF_CPU_SCRIPT
	bpftrace -o result/counts -c "$program $*" -e "$script"
}

samples_bpftrace()
{
	awk '/\]: [0-9]+$/ { sum += $NF } END { print sum + 0 }' result/counts
}

"${action}_$profiler" "$@"
