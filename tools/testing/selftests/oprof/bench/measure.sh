#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# measure.sh CASES PROFILERS SCALE: run each case short and ten times as long,
# bare, over an empty handler and under each profiler. It works in the current
# directory, and prints a line for each run:
#
#   case, profiler, length, busy nanoseconds, peak KiB, samples, bytes stored
#
# FLOOR is the path of bench_floor.ko, and FULL_OPROF a tool that can unwind.

set -eu
here=$(dirname "$0")
cases=$1 profilers=$2 scale=$3
# Copying a file into the cache is done once, whichever run first has a sample in it.
# perf is spared its own by --buildid-mmap.
export OPROF_CACHE=
# All that python3 sees of its surroundings moves its heap, and so changes its work.
python="env -i PYTHONHASHSEED=0 PYTHONSAFEPATH=1 $(which python3 || true)"

SWITCHES=10000

# workload CASE LENGTH: the command. One length is about 100 million instructions.
workload()
{
	case $1 in
	flat | command | rejected | stacks | timer) echo "deep_loop $(($2 * 20000000))" ;;
	# Longer, as the tables that the recorder comes to make differ from run to run.
	tables) echo "deep_loop_bare $(($2 * 100000000))" ;;
	exec) echo "run_often $(($2 * 200)) /usr/bin/true" ;;
	wide | dwarf) echo "$python $here/wide.py $2" ;;
	switch | passed) echo "ping_pong $(($2 * SWITCHES))" ;;
	cpython | python) echo "$python $here/nested.py $2" ;;
	esac
}

# run CASE PROFILER LENGTH
run()
{
	rm -rf result
	mkdir result
	# shellcheck disable=SC2046 # the workload's words
	if ! meter metered sh "$here/profilers.sh" profile "$1" "$2" \
		$(workload "$1" "$3") >log 2>&1; then
		cat log >&2
		exit 1
	fi
	case $1 in
	switch | passed) samples=$(($3 * SWITCHES)) ;;
	*) samples=$(sh "$here/profilers.sh" samples "$1" "$2") ;;
	esac
	bytes=$(find result -type f -exec cat {} + | wc -c)
	line="$* $(cat metered) $samples $bytes"
	echo "  BENCH   $line" >&2
	echo "$line"
}

for case in $cases; do
	for profiler in none floor $profilers; do
		# Neither unwinds by the tables in a program.
		case $case.$profiler in dwarf.driver | dwarf.bpftrace | tables.driver | tables.bpftrace) continue ;; esac
		# Only oprof takes samples in order to reject them.
		case $case.$profiler in command.bpftrace | rejected.perf | rejected.bpftrace) continue ;; esac
		# The two differ only in whether oprof reads Python's frames.
		case $case.$profiler in *python.driver | *python.perf | *python.bpftrace) continue ;; esac
		case $case.$profiler in flat.untimed | stacks.untimed | wide.untimed) ;; *.untimed) continue ;; esac
		# perf cannot add up time off the CPU without BPF.
		case $case.$profiler in switch.perf | switch.driver | passed.perf | passed.driver | passed.bpftrace) continue ;; esac
		# A first run fills the caches.
		run "$case" "$profiler" 0 >/dev/null
		run "$case" "$profiler" "$scale"
		run "$case" "$profiler" $((10 * scale))
	done
done
