#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What a long recording meets: clocks that go back, full disks, other users, JIT maps.
#
# Guests: x86
# shellcheck disable=SC2016 # The recorded shells expand their own commands.

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

# has_parts COUNT PATH...
has_parts()
{
	[ -d "$2" ] && [ $# -gt "$1" ]
}

# in_parts SERIES CONDITION: the samples of all its recordings.
in_parts()
{
	total=0
	for part in "$1".2*; do
		total=$((total + $(samples "$part" "$2")))
	done
	echo "$total"
}

keeps_the_latest_whatever_the_date()
{
	oprof record -q --rotate 100ms -o p -- sh -c 'until [ "$(ls | wc -l)" -ge 3 ]; do :; done'
	for part in p.2*; do
		mv "$part" "p.2999${part#p.????}"
	done
	touch seen
	oprof record -q --rotate 100ms --keep 3 -o p -- sh -c '
		until [ "$(wc -l <seen)" -ge 3 ]; do
			ls -d p.2[!9]* | sort -u - seen >next; mv next seen
		done 2>/dev/null'
	equal 'those of the earlier run' 0 "$(find . -name 'p.2999*' | wc -l)"
	equal recordings 3 "$(find . -name 'p.2*' | wc -l)"
}

trims_the_cache_whatever_the_date()
{
	mkdir -p cache/.size-time
	truncate -s 3G cache/.size-time/earlier cache/.size-time/later
	touch -d 2099-01-01 cache/.size-time/earlier
	OPROF_CACHE=$PWD/cache oprof record -q -- burn 100
	equal 'what is left' later "$(ls cache/.size-time)"
}

# The driver holds a file for the reader for only a second.
keeps_a_copy_though_held_up()
{
	cp "$(command -v burn)" late
	OPROF_CACHE=$PWD/cache oprof record -q -a &
	wait_until is_sampling
	kill -STOP $!
	./late 100
	wait_until sh -c '! grep -q held=1 /sys/kernel/debug/oprof/images'
	kill -CONT $!
	kill $!
	wait $!
	equal copies 1 "$(find cache -type f -exec cmp -s late {} ';' -print | wc -l)"
}

has_a_copy_of()
{
	find cache -type f -exec cmp -s "$1" {} ';' -print | grep -q .
}

makes_a_lost_copy_again()
{
	cp "$(command -v burn)" steady
	./steady 600000 &
	steady=$!
	trap 'kill $steady' EXIT
	OPROF_CACHE=$PWD/cache oprof record -q -p "$steady" --rotate 300ms -o p &
	wait_until has_a_copy_of steady
	mv cache gone
	wait_until has_a_copy_of steady
	kill $!
	wait $!
}

# outlasts_a_full_disk COMMAND...: which makes room again.
outlasts_a_full_disk()
{
	mkdir disk
	mount -t tmpfs -o size=2m tmpfs disk
	trap 'umount -l disk' EXIT
	oprof record -a --rotate 700ms -o disk/p 2>errors &
	wait_until sh -c 'ls disk/p.2*'
	until grep -q 'No space left' errors; do
		cat /dev/zero >>disk/filler 2>/dev/null || true
		run_often 5 true
	done
	burn 200 while_full
	"$@"
	wait_until grep -q 'up to date again' errors
	burn 200 afterwards
	kill $!
	wait $!

	[ "$(in_parts disk/p 'comm == "while_full"')" -ge 100 ]
	[ "$(in_parts disk/p 'comm == "afterwards"')" -ge 100 ]
	for part in disk/p.2*; do
		equal "the warnings about $part" '' "$(show_recording "$part" 2>&1 >/dev/null)"
	done
}

remove_filler()
{
	rm disk/filler
}

remove_everything()
{
	rm -r disk/p.2* disk/filler
}

loses_nothing_to_a_full_disk()
{
	outlasts_a_full_disk remove_filler
	equal 'the sum of all' "$(cat "$FS/stats/sample_stored")" "$(in_parts disk/p 1)"
}

tells_of_being_stopped()
{
	oprof start -q --rotate 1h -o p
	burn 100 before
	echo 1 >"$FS/enable"
	sh -c "echo \$\$ >stopper; echo 0 >$FS/enable"
	oprof status >shown
	grep -Eq "^stopped_by +$(cat stopper) " shown
	grep -q 'stopped the run under its reader' shown
	exits 0 oprof dump
	said 'another process stopped the driver'
	equal stops 1 "$(fact p.2* stops)"
	oprof report -i p.2* | grep -q 'Another process stopped sampling'

	echo 1 >"$FS/enable"
	burn 100 resumed
	wait_until has_saved p.2* 'comm == "resumed"'
	exits 0 oprof dump
	equal 'what dump says' '' "$(cat errors)"
	exits 0 oprof stop
	said 'another process stopped the driver'
	equal stops 1 "$(fact p.2* stops)"
}

notices_a_short_stop()
{
	oprof record -q -a 2>errors &
	wait_until test -d oprof.data
	halt_process $!
	echo 0 >"$FS/enable"
	echo 1 >"$FS/enable"
	kill $!
	kill -CONT $!
	wait $!
	said 'another process stopped the driver'
	equal stops 1 "$(fact oprof.data stops)"
}

# counts_what_a_reset_takes OPTION...
counts_what_a_reset_takes()
{
	oprof record -q "$@" -- sh -c 'echo $$ >pid; kill -STOP $$; burn 200; touch burnt
		kill -STOP $$; burn 100' 2>errors &
	wait_until test -s pid
	wait_until is_halted "$(cat pid)"
	halt_process $!
	kill -CONT "$(cat pid)"
	wait_until test -e burnt
	wait_until is_halted "$(cat pid)"
	before=$(cat "$FS/stats/sample_stored")
	echo 1 >"$FS/reset"
	equal 'what the driver has' 0 "$(cat "$FS/stats/sample_stored")"
	kill -CONT $! "$(cat pid)"
	wait $!

	lost=$(fact oprof.data sample_lost_reset)
	[ "${lost:-0}" -ge 100 ] || fail "only '$lost' samples are counted as lost"
	equal 'the samples kept and lost' $((before + $(cat "$FS/stats/sample_stored"))) \
		$(($(samples oprof.data) + lost))
	said "$lost samples were lost"
	oprof report | grep -q "Lost $lost samples"
}

# all_named RECORDING...: each JIT sample has a name.
all_named()
{
	for input; do
		set -- "$@" -i "$input"
		shift
	done
	oprof export "$@" -f folded --image '[anon*' >frames
	grep -q '_[0-9]* [0-9]*$' frames || fail "$* has no JIT names"
	equal "what has no name in $*" '' "$(grep '+0x' frames)"
}

names_outlast_the_recorder()
{
	oprof record -q -- sh -c 'jit_steps 20 30 jitted; echo $$ >pid; exec sleep 600' &
	wait_until test -s pid
	wait_until sh -c 'oprof report 2>/dev/null | grep -q jitted_19'
	kill -9 $!
	wait $! || true
	kill "$(cat pid)"
	rm /tmp/perf-*.map
	all_named oprof.data
	equal functions 20 "$(grep -c jitted_ frames)"
}

parts_hold_only_their_lines()
{
	awk 'BEGIN { for (i = 0; i < 20000; i++) printf "%x 8 unused_%d\n", 4096 + 16 * i, i }' >map
	oprof record -q --rotate 300ms -o p -- \
		sh -c 'cp map /tmp/perf-$$.map; exec jit_steps 10 100 jitted'
	rm /tmp/perf-*.map
	has_parts 3 p.2*
	equal 'unused lines' 0 "$(cat p.2*/jit/* | grep -c unused)"
	for part in p.2*; do
		[ "$(samples "$part" 'index(frames, "[anon:")')" = 0 ] || all_named "$part"
	done
}

a_late_map_names_the_whole_series()
{
	oprof record -q --rotate 200ms -o p -- jit_steps 8 100 late
	rm /tmp/perf-*.map
	has_parts 3 p.2*
	all_named p.2*
}

# The first process's map is held open while 300 others come and go.
names_outlast_many_processes()
{
	oprof record -q -- sh -c '
		jit_steps 2 500 steady & map=/tmp/perf-$!.map
		until [ -s $map ]; do :; done
		burn 100
		kill -STOP $!
		until oprof report 2>/dev/null | grep -q steady_0; do usleep 200000; done
		rm $map
		for _ in $(seq 300); do jit_steps 1 10 brief; done
		kill -CONT $!
		wait'
	rm /tmp/perf-*.map
	all_named oprof.data
	grep -q steady_1 frames
	[ "$(find oprof.data/jit -type f | wc -l)" -gt 256 ]
}

keeps_to_a_budget()
{
	# Forty earlier recordings of 64 KiB each.
	oprof record -q --rotate 1h -o p -- true
	first=$(echo p.2*)
	for number in $(seq 10 49); do
		cp -R "$first" "p.20000101-0000$number.000"
		mkdir "p.20000101-0000$number.000/files"
		head -c 65536 /dev/zero >"p.20000101-0000$number.000/files/padding"
	done
	mkdir p.20000101-000000.000
	echo mine >p.20000101-000000.000/notes

	# Copies that have outgrown their part must not cost the recordings theirs.
	mkdir -p p.copies/files/.size-time
	head -c 3000000 /dev/zero >p.copies/files/.size-time/outgrown
	touch -d 2000-01-01 p.copies/files/.size-time/outgrown

	oprof record -q --rotate 300ms --budget 2M -o p -- burn 1000
	used=$(du -sk . | cut -f 1)
	[ $((used > 1024 && used <= 2048)) = 1 ] || fail "it takes $used KiB"
	[ -e p.20000101-000049.000 ] || fail "a recent one has gone: $(ls)"
	[ ! -e p.20000101-000010.000 ] || fail "the oldest is still there: $(ls)"
	[ -e p.20000101-000000.000/notes ]
	[ ! -e p.copies/files/.size-time/outgrown ]
	find p.copies -type f | grep .
}

check_tool '--keep goes by order, not by date' keeps_the_latest_whatever_the_date
check_tool 'so does the cache' trims_the_cache_whatever_the_date
check_tool 'a recorder that was held up still keeps a copy' keeps_a_copy_though_held_up
check_tool 'a copy that has gone is made again while its file is in use' makes_a_lost_copy_again
check_tool '--budget holds' keeps_to_a_budget
check_tool '--rotate loses nothing to a disk that is full for a while' loses_nothing_to_a_full_disk
check_tool 'and goes on if the series is removed' outlasts_a_full_disk remove_everything
check_tool 'a background recorder tells of being stopped, and can go on' tells_of_being_stopped
check_tool 'a stop is noticed however short it is' notices_a_short_stop
check_tool 'what a reset takes is counted' counts_what_a_reset_takes
check_tool 'snapshots too' counts_what_a_reset_takes -g
check_tool 'JIT names are there during the run, and after a kill' names_outlast_the_recorder
check_tool 'each part of a series has only its own JIT names' parts_hold_only_their_lines
check_tool 'a JIT map that is written late names the whole series' a_late_map_names_the_whole_series
check_tool 'JIT names outlast 300 other JIT processes' names_outlast_many_processes
finish
