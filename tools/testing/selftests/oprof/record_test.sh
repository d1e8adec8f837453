#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# oprof record and oprof status: taking the driver, giving it back, and the command.

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

holds_every_sample()
{
	exits 0 oprof record -- burn 300
	stored=$(cat "$FS/stats/sample_stored")
	said "$stored samples in"
	equal 'the sum of the stacks' "$stored" "$(samples oprof.data)"
	for name in sample_received sample_stored sample_filtered; do
		equal "$name" "$(cat "$FS/stats/$name")" "$(fact oprof.data "$name")"
	done
	event=$(field "$FS/counters/0/status" name)
	for key in samples weight events source; do
		equal "$key" "$(field "$FS/counters/0/status" "$key")" "$(fact oprof.data "$event.$key")"
	done
	has oprof.data 'comm == "burn" && frames ~ /burn\+0x/'
	equal command 'burn 300' "$(fact oprof.data command)"
	equal release "$(uname -r)" "$(fact oprof.data release)"
	[ "$event" != TIMER ] || said 'the timer was used: '
}

takes_events_and_rates()
{
	oprof record -e TIMER:2000000 -e page-faults -F 250 -o two -- burn 200
	equal count 2000000 "$(fact two TIMER.count)"
	equal frequency 250 "$(fact two page-faults.frequency)"
	has two 'event == "TIMER"'
	oprof record -e page-faults -c 1 -o faults -- sh -c 'burn 1; burn 1'
	has faults 'event == "page-faults"'
	equal count 1 "$(fact faults page-faults.count)"
}

leaves_out_what_the_driver_held()
{
	echo 1 >"$FS/enable"
	burn 100 earlier
	echo 0 >"$FS/enable"
	grep -q earlier "$FS/profile"
	echo context-switches:1 >"$FS/counters/2/event"
	echo 0 >"$FS/counters/0/user"
	echo 0 >"$FS/counters/0/enabled"
	echo 1 >"$FS/filter/pid"
	echo 8 >"$FS/backtrace_depth"

	oprof record -a -- burn 200
	has oprof.data 'comm == "burn" && frames ~ /burn\+0x/'
	lacks oprof.data 'comm == "earlier" || event == "context-switches" || frames ~ /;/'
}

settings()
{
	(cd "$FS" && grep . counters/*/event counters/*/unit_mask counters/*/count \
		counters/*/frequency counters/*/kernel counters/*/user counters/*/enabled \
		counters/*/extra filter/* separate backtrace_depth ./*_size enable)
}

puts_settings_back()
{
	echo page-faults:77::0:1 >"$FS/counters/0/event"
	echo 123 >"$FS/counters/1/frequency"
	echo context-switches:5 >"$FS/counters/3/event"
	echo 0 >"$FS/counters/3/enabled"
	echo thread >"$FS/separate"
	echo 9 >"$FS/backtrace_depth"
	echo $$ >"$FS/filter/pid"
	echo 0 >"$FS/filter/cpus"
	before=$(settings)

	oprof record -e TIMER -e page-faults -F 50 --separate cpu --buffer-size 9999 -- true
	equal 'after a run' "$before" "$(settings)"
	exits 1 oprof record -e TIMER -e no-such-event -- true
	equal 'after a bad event' "$before" "$(settings)"
	exits 127 oprof record -- /no/such/program
	equal 'after a bad command' "$before" "$(settings)"
}

quotes_the_refusal()
{
	exits 1 oprof record -e no-such-event -- touch ran
	said "$(sed -n '$s/^[^]]*] [^:]*: //p' "$FS/error_log")"
	said no-such-event
	exits 1 oprof record -e TIMER:5 -- touch ran
	said "$(sed -n '$s/^[^]]*] [^:]*: //p' "$FS/error_log")"
	equal 'what is left' errors "$(ls -A)"
}

names_the_reader()
{
	oprof record -q -o first &
	wait_until test -d first
	exits 1 oprof record --instance / -o second -- touch ran
	said "process $! "
	said oprof
	oprof status >shown
	grep -Eq "^state +running" shown
	grep -Eq "^reader +$! " shown
	kill $!
	wait $!
	[ ! -e ran ]
	[ ! -e second ]
}

leaves_another_run_alone()
{
	sh -c 'echo $$ >starter; echo 1 >/dev/oprofile/enable'
	burn 100 theirs
	oprof record -- true
	exits 1 oprof record --instance / -- true
	said "process $(cat starter) "
	is_sampling
	grep -q theirs "$FS/profile"
}

returns_the_status()
{
	exits 42 oprof record -- sh -c 'exit 42'
	exits 137 oprof record -- sh -c 'kill -9 $$'
	exits 127 oprof record -- no-such-program
	said 'cannot run no-such-program: No such file'
	exits 126 oprof record -- /dev/null
	equal output '-x in' "$(echo in | oprof record -q xargs echo -x)"
}

hands_nothing_down()
{
	probe='ls /proc/self/fd; grep ^Sig[BI] /proc/self/status'
	equal 'descriptors and signals' "$(sh -c "$probe")" "$(oprof record -q sh -c "$probe")"
}

counts_on_a_terminal_and_stops_on_ctrl_c()
{
	exits 130 press_ctrl_c '*oprof: [1-9][0-9][0-9]* samples*' oprof record burn 99000 >screen
	grep -q 'written to oprof.data' screen
	exits 0 show_recording oprof.data >/dev/null
	[ ! -s errors ]
	has oprof.data 'comm == "burn"'
	! is_sampling || fail 'the driver still runs'
	exits 0 press_ctrl_c '*Ctrl-C stops*' oprof record >/dev/null

	exits 0 oprof record burn 600
	! grep -q "$(printf '\r')" errors || fail 'a count was written to a file'
}

passes_signals_on()
{
	oprof record -q sh -c 'trap "exit 7" TERM; touch ready; while :; do usleep 10000; done' &
	wait_until test -e ready
	kill $!
	exits 7 wait $!
}

stops_in_time()
{
	oprof record -d 0.3
	[ "$(fact oprof.data duration)" -ge 300000000 ]
	exits 0 oprof record -d 300ms -- burn 999000
	equal 'what still runs' '' "$(pidof burn)"
}

survives_being_stopped()
{
	exits 0 oprof record -- sh -c "burn 100; echo 0 >$FS/enable
		until grep -qx 'reader: none' $FS/status; do usleep 50000; done"
	said 'another process stopped the driver'
	has oprof.data 'comm == "burn"'
}

serves_the_sudo_user()
{
	umask 077
	SUDO_UID=$(id -u nobody) SUDO_GID=$(id -g nobody) OPROF_CACHE=/tmp/nobody-cache \
		oprof record -- burn 100
	equal owners 'nobody nobody' "$(stat -c %U oprof.data oprof.data/samples | xargs)"
	as_nobody show_recording oprof.data | grep -q '^stack'
}

names_the_rate_limit()
{
	trap lift_rate_limit EXIT
	echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo 100 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	exits 0 oprof record -e cycles -F 5000 -- burn 100
	said 'raise kernel.perf_event_max_sample_rate from 100'
}

needs_root()
{
	exits 1 as_nobody oprof record -o /tmp/denied true
	said 'try sudo'
}

needs_only_cap_perfmon()
{
	chown nobody .
	export OPROF_CACHE="$PWD/cache"
	as_nobody --perfmon oprof start -o background
	as_nobody --perfmon oprof record -- burn 100
	as_nobody --perfmon oprof stop
	has oprof.data 'comm == "burn" && frames ~ /burn\+0x/'
	has background 'comm == "burn"'
}

loads_and_mounts()
{
	umount "$FS"
	rmdir "$FS"
	[ ! -e /sys/module/oprof/initstate ] || rmmod oprof
	oprof record -- burn 100
	has oprof.data 'comm == "burn"'
}

check_tool 'a recording holds every sample that the driver stored' holds_every_sample
check_tool '-e, -F and -c reach the driver' takes_events_and_rates
check_tool 'samples and settings left in the driver stay out' leaves_out_what_the_driver_held
check_tool 'the earlier settings are put back' puts_settings_back
check_tool 'a refusal is quoted, and nothing is run or written' quotes_the_refusal
check_tool 'a busy root session names its reader' names_the_reader
check_tool 'a run started by echo is named and left alone' leaves_another_run_alone
check_tool "the command's status, input and output pass through" returns_the_status
check_tool 'the command inherits nothing of the recorder' hands_nothing_down
check_tool 'a terminal shows a count, and Ctrl-C stops' counts_on_a_terminal_and_stops_on_ctrl_c
check_tool 'a signal is passed on to the command' passes_signals_on
check_tool '-d ends the run and the command' stops_in_time
check_tool 'a run that someone else stops is saved' survives_being_stopped
check_tool 'under sudo the user owns the recording' serves_the_sudo_user
case $GUEST in
arm64*) check_tool "a rate above perf's limit is explained" names_the_rate_limit ;;
esac
check_tool 'without root it says what to do' needs_root
check_tool 'CAP_PERFMON is enough once oprofilefs is mounted' needs_only_cap_perfmon
check_tool 'it loads the module and mounts oprofilefs' loads_and_mounts
finish
