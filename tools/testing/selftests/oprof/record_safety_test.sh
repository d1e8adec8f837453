#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# oprof record: no earlier recording is lost, and little of the current one.
#
# Guests: x86

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

keeps_the_previous_one()
{
	for name in first second third; do
		oprof record -o data/ -- burn 100 "$name"
	done
	has data 'comm == "third"'
	has data.old 'comm == "second"'
	exits 127 oprof record -o data -- /no/such/program
	exits 1 oprof record -o data -e TIMER:1 -- true
	has data 'comm == "third"'
	has data.old 'comm == "second"'
	equal 'what is left' 'data data.old errors' "$(echo .*.tmp * | cut -d ' ' -f 2-)"
	[ ! -e .data.tmp ]
}

replaces_only_recordings()
{
	mkdir empty precious
	echo thesis >precious/samples
	echo thesis >file
	oprof record -o empty -- true
	cp -R empty mixed
	echo thesis >mixed/notes
	cp -R precious empty.old
	for path in precious file mixed empty .; do
		exits 1 oprof record -o "$path" -- true
		said 'was left alone'
	done
	equal theses 4 "$(cat precious/samples file mixed/notes empty.old/samples | grep -c thesis)"
	exits 1 oprof record -o no/such/place -- true
	said 'No such file'
}

survives_sigkill()
{
	oprof record -- burn 100 earlier
	oprof record -a &
	wait_until test -d oprof.data.old
	burn 200 before_kill
	wait_until has_saved oprof.data 'comm == "before_kill"'
	kill -9 $!
	wait $! || true

	! is_sampling || fail 'the driver still runs'
	exits 0 show_recording oprof.data >/dev/null
	grep -Eq 'killed|truncated' errors
	has oprof.data 'comm == "before_kill"'
	has oprof.data.old 'comm == "earlier"'
	oprof record -- true
}

survives_a_full_disk()
{
	mkdir disk
	mount -t tmpfs -o size=256k tmpfs disk
	trap 'umount disk' EXIT
	oprof record -o disk/data -- burn 100 earlier

	oprof record -a -F 5000 --separate all -o disk/data 2>errors &
	wait_until test -d disk/data.old
	burn 200 in_time
	wait_until has_saved disk/data 'comm == "in_time"'
	cat /dev/zero >disk/filler 2>/dev/null || true
	while is_sampling; do
		run_often 20 true
	done
	wait $! && fail 'the recorder claims success'
	said 'No space left'
	has disk/data 'comm == "in_time"'
	has disk/data.old 'comm == "earlier"'

	cat /dev/zero >>disk/filler 2>/dev/null || true
	exits 1 oprof record -o disk/data -- true
	said 'No space left'
	has disk/data 'comm == "in_time"'
	has disk/data.old 'comm == "earlier"'
}

members()
{
	find . -maxdepth 1 -name 'series.2*' | sort
}

rotates_without_a_gap()
{
	oprof record --rotate 200ms -o series -- \
		sh -c 'until ls | grep -c ^series | grep -qv "^[0-3]$"; do burn 50; done'
	total=0
	for member in $(members); do
		exits 0 show_recording "$member" >/dev/null
		[ ! -s errors ]
		equal "$member" "$(fact "$member" sample_stored)" "$(samples "$member")"
		lacks "$member" 'comm == "burn" && frames ~ /^\[unknown\]/'
		total=$((total + $(samples "$member")))
	done
	[ "$total" -gt 100 ]
	equal 'the sum of all' "$(cat "$FS/stats/sample_stored")" "$total"
}

keeps_the_newest()
{
	oprof record -o series.20200101-000000.000 -- true
	mkdir series.19990101-000000.000
	touch series.19990101-000000.000/notes
	oprof record --rotate 100ms --keep 2 -o series -- sh -c '
		while [ -d series.20200101-000000.000 ]; do burn 50; done; burn 300; touch finished'
	equal members 2 "$(members | wc -l)"
	equal 'what is newer than the last' '' "$(find finished -newer "$(members | tail -n 1)/samples")"
	[ -e series.19990101-000000.000/notes ]
}

# Kernel places are left out: a longer run finds ever more of them.
grows_with_places_not_time()
{
	oprof record -e TIMER:500000::0:1 -o short -- burn 450
	oprof record -e TIMER:500000::0:1 -o long -- burn 4500
	short=$(wc -c <short/samples)
	long=$(wc -c <long/samples)
	echo "$(samples short) samples in $short bytes, $(samples long) in $long"
	[ "$(samples long)" -gt $((4 * $(samples short))) ]
	[ "$long" -lt $((2 * short)) ]
}

records_in_the_background()
{
	exits 1 oprof dump
	said 'oprof start'
	exits 1 oprof start -e no-such-event
	said no-such-event
	equal output '' "$(oprof start -o data)"
	exits 1 oprof start -o other
	said oprofd

	burn 100 first
	oprof dump
	exits 0 show_recording data >/dev/null
	[ ! -s errors ]
	has data 'comm == "first"'
	burn 100 second
	exits 0 oprof stop
	said 'written to data'
	has data 'comm == "second"'
	equal samples "$(cat "$FS/stats/sample_stored")" "$(samples data)"
	equal reader none "$(field "$FS/status" reader)"
	exits 1 oprof stop
}

check_tool 'the previous recording becomes .old, but not for a failed start' keeps_the_previous_one
check_tool 'nothing but a recording is replaced' replaces_only_recordings
check_tool 'a killed recorder leaves what it had saved' survives_sigkill
check_tool 'a full disk costs nothing that was saved' survives_a_full_disk
check_tool '--rotate loses no sample' rotates_without_a_gap
check_tool '--keep removes the oldest recordings only' keeps_the_newest
check_tool 'ten times as long is under twice the size' grows_with_places_not_time
check_tool 'start, dump and stop' records_in_the_background
finish
