#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Which session a recorder takes, and that a killed one leaves nothing in any.

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/record.sh
. "$(dirname "$0")/lib/record.sh"

sessions()
{
	(cd "$FS/instances" && echo *)
}

# in_background OUTPUT OPTION...: a recorder of the whole system. Its pid is in $!.
in_background()
{
	oprof record -q -o "$@" &
	wait_until test -d "$1"
}

takes_the_root_and_then_its_own()
{
	in_background first -e TIMER
	first=$!
	equal sessions new "$(sessions)"
	oprof record -o second -e page-faults:1 -- sh -c "touch_pages 100; oprof status >shown"
	equal sessions new "$(sessions)"
	grep -Eq "^/ +running +0 +[1-9][0-9.]* MiB +$first oprof +TIMER$" shown
	grep -Eq "^@[0-9]+ +running +0 +[1-9][0-9.]* MiB +[0-9]+ oprof +page-faults$" shown

	burn 100 afterwards
	kill "$first"
	wait "$first"
	has first 'comm == "afterwards"'
	lacks first 'event != "TIMER"'
	has second 'comm == "touch_pages"'
	lacks second 'event != "page-faults"'
}

takes_the_one_that_it_is_told()
{
	oprof record --instance new -- sh -c "cat $FS/enable $FS/instances/*/enable >states"
	equal 'what ran' '0 1' "$(xargs <states)"

	mkdir "$FS/instances/mine"
	trap 'echo 0 >$FS/instances/mine/enable; rmdir $FS/instances/mine' EXIT
	echo 3 >"$FS/instances/mine/backtrace_depth"
	oprof record --instance mine -- oprof status --instance mine >shown
	grep -Eq '^state +running' shown
	equal 'its depth' 3 "$(cat "$FS/instances/mine/backtrace_depth")"

	echo 1 >"$FS/instances/mine/enable"
	exits 1 oprof record --instance mine -- touch ran
	said "echo 0 > $FS/instances/mine/enable"
	exits 1 oprof record --instance absent -- touch ran
	said "mkdir $FS/instances/absent"
	exits 1 oprof record --instance ../filter -- touch ran
	said "no session's name"
	exits 2 oprof start --instance mine
	said 'always uses the root'
	[ ! -e ran ]
}

says_when_there_are_too_many()
{
	limit=/sys/module/oprof/parameters/max_instances
	trap 'echo 64 >$limit' EXIT
	echo 0 >"$limit"
	echo 1 >"$FS/enable"
	exits 1 oprof record -- touch ran
	said max_instances
	is_sampling
	[ ! -e ran ]
}

two_do_not_write_one_recording()
{
	in_background oprof.data
	exits 1 oprof record -- touch ran
	said 'another recorder is writing'
	burn 100 afterwards
	kill $!
	wait $!
	has oprof.data 'comm == "afterwards"'
	[ ! -e ran ] && [ ! -e oprof.data.old ]
}

# Where there are counters, as many events as there are: then none can be left behind unseen.
events_for_every_counter()
{
	case $GUEST in
	arm64*) seq "$(cat /sys/kernel/oprof/num_counters)" | sed 's/^/-e cycles:2000000/' ;;
	*) echo '-e TIMER:2000000' ;;
	esac
}

settings()
{
	(cd "$FS" && grep . counters/*/event counters/*/count filter/* separate backtrace_depth \
		./*_size enable)
}

leaves_nothing_when_killed()
{
	before=$(settings)
	# shellcheck disable=SC2046 # several options
	oprof record --instance "$1" -g --separate cpu $(events_for_every_counter) -- \
		sh -c 'burn 100 earlier; echo $$ >pid; exec sleep 600' &
	wait_until test -s pid
	kill -9 $!
	wait $! || true
	equal sessions new "$(sessions)"
	equal settings "$before" "$(settings)"
	kill "$(cat pid)"

	# The README's recipe.
	echo 1 >"$FS/enable"
	burn 200 later
	echo 0 >"$FS/enable"
	grep -q '% .* later$' "$FS/summary"
	! grep -q earlier "$FS/summary" || fail "the killed recorder's samples are still there"

	# shellcheck disable=SC2046 # several options
	oprof record $(events_for_every_counter) -o again -- true
}

check_tool 'it takes an idle root, and else a session of its own' takes_the_root_and_then_its_own
check_tool '--instance picks a session' takes_the_one_that_it_is_told
check_tool 'too many sessions are explained' says_when_there_are_too_many
check_tool 'two recorders do not write one recording' two_do_not_write_one_recording
check_tool 'killed in the root, it leaves nothing' leaves_nothing_when_killed /
check_tool 'killed in its own session, it leaves nothing' leaves_nothing_when_killed new
finish
