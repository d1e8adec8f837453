#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# "oprof stat" and ocount on a machine without a PMU. Page faults are the known quantity.
#
# Guests: x86 x86-old
# Boot: GUEST=x86
# Extra-boot: GUEST=x86-old

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"
# shellcheck source=lib/stat.sh
. "$(dirname "$0")/lib/stat.sh"

PARANOID=/proc/sys/kernel/perf_event_paranoid

a_command_and_its_children()
{
	count -e page-faults -- sh -c 'touch_pages 0; touch_pages 0; true'
	bare=$(value page-faults count)
	count -e page-faults,TIMER -- sh -c 'touch_pages 3000; touch_pages 5000; true'
	within 1 'page faults' 8000 $(($(value page-faults count) - bare))
	# Nearly all of that time is the kernel's.
	within 1 TIMER "$(value TIMER enabled_ns)" "$(value TIMER count)"
}

modes()
{
	count -e page-faults,page-faults:::0:1,page-faults:::1:0 -- touch_pages 1000
	equal modes 'all user kernel' "$(value page-faults modes | xargs)"
	# shellcheck disable=SC2046 # three numbers
	set -- $(value page-faults count)
	equal 'user and kernel together' "$1" $(($2 + $3))
	between 1 100 'the faults in kernel mode' "$3"
}

not_counted()
{
	count -e cycles,TIMER:::0:1,context-switches:::0:1,page-faults -- true
	for event in cycles TIMER context-switches; do
		equal "$event" 'not counted:' "$(value "$event" status):$(value "$event" count)"
	done
	exits 0 oprof stat true
	grep 'not counted  instructions  *no PMU here has it' errors
	exits 1 oprof stat -e cycles -- touch ran
	said 'cannot count cycles: no PMU here has it'
	[ ! -e ran ]
}

statuses_and_streams()
{
	exits 7 oprof stat sh -c 'echo theirs; exit 7' >output
	equal 'standard output' theirs "$(cat output)"
	said page-faults
	exits 127 oprof stat no_such_program
	said 'cannot run no_such_program'
	exits 1 oprof stat -o /dev/full true
	said 'cannot write /dev/full'
	exits 0 oprof stat -d 0.2 sleep 1000
}

repeats()
{
	echo 1 >turn
	# shellcheck disable=SC2016 # the inner shell's
	count -r 3 -e page-faults -- \
		sh -c 'read n <turn; echo $((n + 1)) >turn; exec touch_pages ${n}0000'
	equal runs 3 "$(value page-faults runs)"
	within 1 mean 20000 "$(value page-faults count)"
	within 1 deviation 50 "$(value page-faults deviation_percent)"
}

intervals()
{
	count -I 50 -e page-faults -- sh -c 'touch_pages 2000; sleep 1; touch_pages 2000'
	equal 'the sum of the intervals' "$(value page-faults count)" \
		"$(value page-faults count interval | add_up)"
	value page-faults count interval | grep -qx 0
	equal 'the ends' "0 $(value page-faults end_ns interval | xargs)" \
		"$(value page-faults start_ns interval | xargs) $(value page-faults end_ns)"
}

a_running_process()
{
	mkfifo go
	sh -c 'read _ <go; touch_pages 20000; true' &
	oprof stat --csv -o counts -I 50 -e page-faults -p $! &
	wait_until grep -q interval counts
	touch_pages 5000
	echo >go
	wait $!
	within 2 'page faults' 20000 "$(value page-faults count)"
}

the_whole_system()
{
	count -a -e TIMER,page-faults -- sh -c 'touch_pages 20000; sleep 1'
	within 3 'page faults' 20000 "$(value page-faults count)"
	between $(($(nproc) - 1)).5 "$(nproc).5" CPUs "$(value TIMER metric_value)"
	count -C 1 -e page-faults -- taskset 1 touch_pages 20000
	between 0 1000 "another CPU's page faults" "$(value page-faults count)"

	rm counts
	oprof stat --csv -o counts -I 50 -e TIMER &
	wait_until grep -q interval counts
	kill -INT $!
	wait $!
	equal 'after Ctrl-C' counted "$(value TIMER status)"
}

without_privilege()
{
	chmod 777 .
	echo 2 >"$PARANOID"
	as_nobody oprof stat --csv -o counts -e page-faults,context-switches,TIMER touch_pages 20000
	equal modes 'user all' "$(value page-faults modes) $(value TIMER modes)"
	within 1 'page faults' 20000 "$(value page-faults count)"
	equal switches 'not counted' "$(value context-switches status)"
	exits 0 as_nobody oprof stat true
	said 'page-faults:u'
	said 'kernel mode needs sudo'
	exits 1 as_nobody oprof stat -a true
	said 'perf_event_paranoid from 2 to 0'
	exits 1 as_nobody oprof stat -p 1 true
	said "another user's process"

	cp "$(which count_down)" unreadable
	chmod 711 unreadable
	exits 1 as_nobody oprof stat ./unreadable 1
	said 'the kernel hides ./unreadable'
}

ocount_layouts()
{
	exits 0 ocount -e page-faults,cycles,page-faults::0:1 touch_pages 20000 >output
	said 'cannot count cycles'
	cat output
	sed -n 2p output | grep -Eqx 'Events were actively counted for [0-9.]+ (nano)?seconds\.'
	equal subject "Event counts (actual) for $(realpath "$(which touch_pages)"):" \
		"$(sed -n 3p output)"
	equal table "$(printf '\t%-25s%-25s%s\n' Event Count '% time counted' \
		page-faults 20,0NN 100.00 cycles - 'Event not counted' page-faults::0:1 20,0NN 100.00)" \
		"$(sed '1,3d; s/20,0../20,0NN/' output)"

	ocount -b -f brief --events=page-faults touch_pages 20000
	grep -Ex 'page-faults,200[0-9]{2},100\.00' brief
	exits 0 ocount -b false >output
	grep -Ex 'TIMER,[1-9][0-9]*,100\.00' output
	exits 1 ocount no_such_program
	exits 1 ocount -e cycles true
}

ocount_cpus()
{
	ocount -b -C 0-1 -c -i 1000:2 -e TIMER >output
	equal lines 'timestamp 0 1 timestamp 0 1' "$(cut -d , -f 1 output | xargs)"
	ocount -s -i 100:1 | grep -x 'Event counts (actual) for the whole system:'
}

has_two_threads()
{
	grep -q '^Threads:.2' "/proc/$1/status"
}

ocount_threads()
{
	two_threads &
	busy=$!
	trap 'kill $busy' EXIT
	wait_until has_two_threads "$busy"
	threads=$(cd "/proc/$busy/task" && echo *)
	ocount -b -t -p "$busy" -i 1000:1 >output
	cat output
	equal 'busy threads' "$threads" "$(awk -F , '$3 > 0 { print $1 }' output | sort | xargs)"
	ocount -t -r "${threads#* }" -i 100:1 >output
	grep 'Event  *Task ID  *Count' output
	equal 'the thread' "${threads#* }" "$(awk '$1 == "TIMER" { print $2 }' output)"
}

paranoid=$(cat $PARANOID)
for name in a_command_and_its_children modes not_counted statuses_and_streams repeats intervals \
	a_running_process the_whole_system without_privilege ocount_layouts ocount_cpus \
	ocount_threads; do
	check $name in_empty_directory $name
done
echo "$paranoid" >$PARANOID
finish
