#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# opcontrol's actions and settings, as old scripts use them.
#
# Guests: x86

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

RC=/root/.oprofile/daemonrc
CURRENT=/var/lib/oprofile/samples/current

state()
{
	opcontrol --status | sed -n '1s/:.*//p; /not running/p'
}

goes_through_its_states()
{
	opcontrol --init
	equal state 'Daemon not running' "$(state)"
	opcontrol --stop
	opcontrol --shutdown
	opcontrol --reset
	exits 1 opcontrol --dump

	opcontrol --start-daemon --no-vmlinux
	equal state 'Daemon paused' "$(state)"
	opcontrol -d
	burn 100 too_early
	opcontrol -s >output
	grep -q '^Using default event: ' output
	[ "$(field "$FS/counters/0/status" name)" != TIMER ] || grep -q '^Using the timer: .' output
	equal state "Daemon running: pid $(pidof oprofd)" "$(opcontrol --status | head -n 1)"
	burn 100 in_time
	opcontrol -t
	equal state 'Daemon paused' "$(state)"
	burn 100 paused
	opcontrol --start
	burn 100 again
	opcontrol -h
	equal state 'Daemon not running' "$(state)"

	has "$CURRENT" 'comm == "in_time"'
	has "$CURRENT" 'comm == "again"'
	lacks "$CURRENT" 'comm == "too_early" || comm == "paused"'
	equal samples "$(cat "$FS/stats/sample_stored")" "$(samples "$CURRENT")"
}

adds_to_old_samples()
{
	total=0
	for name in first second; do
		opcontrol --start
		burn 100 "$name"
		opcontrol --shutdown
		total=$((total + $(cat "$FS/stats/sample_stored")))
	done
	has "$CURRENT" 'comm == "first"'
	has "$CURRENT" 'comm == "second"'
	equal samples "$total" "$(samples "$CURRENT")"
	equal sample_stored "$total" "$(fact "$CURRENT" sample_stored)"
	opcontrol --reset
	[ ! -e "$CURRENT" ]
}

saves_and_resets_while_running()
{
	opcontrol --session-dir=session --start
	burn 100 dropped
	opcontrol --reset
	burn 100 saved
	opcontrol --save=kept
	burn 100 later
	exits 1 opcontrol --save kept
	said 'already exists'
	opcontrol --dump --session-dir="$PWD/session"
	is_sampling

	has session/samples/kept 'comm == "saved"'
	lacks session/samples/kept 'comm == "dropped" || comm == "later"'
	has session/samples/current 'comm == "later"'
	lacks session/samples/current 'comm == "dropped" || comm == "saved"'
	opcontrol --shutdown
	opcontrol --save=last
	equal sessions 'kept last' "$(cd session/samples && echo *)"
}

remembers_its_settings()
{
	touch 'my vmlinux'
	opcontrol --setup --event=context-switches:1 --vmlinux='my vmlinux'
	opcontrol -e TIMER:2000000:0:0:1 --event page-faults:3 -p kernel,cpu -c 5
	opcontrol --buffer-size=0x10000 --buffer-watershed=1000 --cpu-buffer-size 4096
	cat >expected <<-END
	Daemon not running
	Session-dir: /var/lib/oprofile
	Event 0: TIMER:2000000:0:0:1
	Event 1: page-faults:3
	Separate options: library kernel cpu
	vmlinux file: $PWD/my vmlinux
	Image filter: none
	Call-graph depth: 5
	Buffer size: 65536
	Buffer watershed: 1000
	CPU buffer size: 4096
	END
	opcontrol --status | diff expected -
	exits 1 opcontrol --separate=libs --callgraph=1
	exits 1 opcontrol --vmlinux=/no/such/file
	exits 1 opcontrol --callgraph=deep
	opcontrol --status | diff expected -

	opcontrol --start
	equal driver 'TIMER 2000000 0 page-faults cpu 5 65536 1000 4096' "$(cd "$FS" &&
		cat 0/event 0/count 0/kernel 1/event separate backtrace_depth buffer_size \
			buffer_watershed cpu_buffer_size | xargs)"
	exits 0 opcontrol --callgraph=9
	said 'after --shutdown'
	opcontrol --stop
	opcontrol --start
	equal depth 5 "$(cat "$FS/backtrace_depth")"
	opcontrol --shutdown
	opcontrol --status | grep -qx 'Call-graph depth: 9'
}

reads_an_old_daemonrc()
{
	printf '\357\273\277' >"$RC"
	printf '%s\r\n' "SESSION_DIR=\"$PWD/old\"" '# by hand' '' 'CHOSEN_EVENTS[0]=TIMER:3000000' \
		CHOSEN_EVENTS_1=stale:1 NR_CHOSEN=1 'export SEPARATE_THREAD=1 # why not' VMLINUX=none \
		IMAGE_FILTER= CPU_BUF_SIZE=0 CALLGRAPH=0 KERNEL_RANGE=c0100000,c0400000 \
		XENIMAGE=none >>"$RC"
	exits 0 opcontrol --start
	[ ! -s errors ]
	burn 200
	opcontrol --shutdown
	has old/samples/current 'event == "TIMER" && comm == "burn" && tid > 0'
	equal count 3000000 "$(fact old/samples/current TIMER.count)"

	echo CALLGRAPH=many >"$RC"
	exits 1 opcontrol --start
	said 'line 1'
}

filters_by_image()
{
	cp "$(command -v burn)" wanted
	ln -s wanted link
	opcontrol --image=link --start
	./wanted 100
	burn 100
	opcontrol --shutdown
	has "$CURRENT" 'comm == "wanted"'
	lacks "$CURRENT" 'frames !~ /\/wanted\+/'
	equal received "$(cat "$FS/stats/sample_received")" "$(fact "$CURRENT" sample_received)"

	opcontrol --image=all --start
	burn 100
	opcontrol --shutdown
	has "$CURRENT" 'comm == "burn"'
}

fails_to_start_aloud()
{
	opcontrol --start-daemon --event=TIMER:5 2>errors || true
	exits 1 sh -c 'opcontrol --event=TIMER:5 && opcontrol --start'
	said TIMER
	! is_sampling || fail 'the driver runs'
}

leaves_oprof_start_alone()
{
	oprof start -o mine
	burn 100
	opcontrol --reset
	exits 1 opcontrol --start
	said 'oprof stop'
	oprof stop
	has mine 'comm == "burn"'
}

deinit_unloads()
{
	opcontrol --start
	opcontrol --deinit
	! grep -q oprofilefs /proc/mounts || fail 'oprofilefs is still mounted'
	[ ! -e /sys/module/oprof/initstate ]
	opcontrol --reset
	opcontrol --init
	[ -e "$FS/enable" ]
}

check_opcontrol 'start, stop, dump and shutdown in every state' goes_through_its_states
check_opcontrol 'a new daemon adds to the old samples' adds_to_old_samples
check_opcontrol '--save and --reset while running' saves_and_resets_while_running
check_opcontrol 'settings persist, and wait for --shutdown' remembers_its_settings
check_opcontrol 'an existing daemonrc is read' reads_an_old_daemonrc
check_opcontrol '--image' filters_by_image
check_opcontrol 'an event that cannot run is reported' fails_to_start_aloud
check_opcontrol "another background recording is not opcontrol's" leaves_oprof_start_alone
check_opcontrol '--deinit and --init' deinit_unloads
finish
