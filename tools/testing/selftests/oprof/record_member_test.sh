#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The tool in the hands of ordinary users.
#
# Guests: x86 x86-old arm64

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/record.sh
. "$(dirname "$0")/lib/record.sh"

alice()
{
	OPROF_CACHE='' as_user 1001 500 "$@"
}

bob()
{
	OPROF_CACHE='' as_user 1002 500 "$@"
}

admit_members()
{
	chmod 1777 .
	mount -o remount,gid=500 "$FS"
	trap 'mount -o remount,nogid $FS' EXIT
}

is_told_what_to_ask_for()
{
	chmod 1777 .
	exits 1 alice oprof record -- touch ran
	said 'try sudo'
	said 'mounted with gid='
	admit_members
	exits 1 as_user 1003 1003 oprof record -- touch ran
	said 'added to group 500'
	[ ! -e ran ]
}

records_a_command()
{
	admit_members
	exits 3 alice oprof record --call-graph fp -- sh -c '
		deep_loop 20000000
		( (burn 100 orphan; touch finished) & )
		until [ -e finished ]; do usleep 50000; done; exit 3'
	equal 'the notes on the kernel' 1 "$(grep -c 'time in the kernel is not shown' errors)"
	equal 'its owner' 1001 "$(stat -c %u oprof.data/samples)"
	has oprof.data 'comm == "deep_loop" && split(frames, parts, ";") > 10'
	has oprof.data 'comm == "orphan" && tid'
	lacks oprof.data 'frames ~ /\[kernel\]/'
	equal sessions new "$(ls "$FS"/instances)"
}

is_refused_the_rest()
{
	admit_members
	exits 1 alice oprof record -a -- touch ran
	said 'more than a command of your own needs root'
	exits 1 alice oprof record -p $$ -d 1
	said '-p and -t need root'
	exits 1 alice oprof record --wall -- touch ran
	said 'time off the CPU'
	exits 1 alice oprof record -e TIMER:k -- touch ran
	said 'kernel mode needs CAP_PERFMON'
	exits 1 alice oprof record --instance / -- touch ran
	said 'is not yours'
	exits 1 alice oprof record -F 50000 -- touch ran
	said max_member_rate
	exits 1 alice sh -c "exec 3<$FS/instances/new 4<$FS/instances/new 5<$FS/instances/new \
		6<$FS/instances/new; oprof record -- touch ran"
	said max_member_sessions
	[ ! -e ran ]
}

# recording_by WHO NAME: in the background, until there is a file "enough".
recording_by()
{
	"$1" oprof record -q -o "$2" -- sh -c "burn 200 $2; touch $2.ran
		until [ -e enough ]; do usleep 50000; done" &
}

two_record_beside_root()
{
	admit_members
	oprof record -q -a -F 500 -o all -- sh -c 'until [ -e enough ]; do usleep 50000; done' &
	wait_until test -d all
	recording_by alice alices
	recording_by bob bobs
	wait_until test -e alices.ran -a -e bobs.ran
	equal "root's list" '0 1001 1002' "$(oprof status | awk '$2 == "running" && NF > 2 { print $3 }' |
		sort | xargs)"
	equal "Alice's list" 1001 "$(alice oprof status | awk '$2 == "running" { print $3 }')"
	touch enough
	wait
	has alices 'comm == "alices"'
	lacks alices 'comm == "bobs"'
	has bobs 'comm == "bobs"'
	lacks bobs 'comm == "alices"'
	has all 'comm == "alices"'
	has all 'comm == "bobs"'
}

by_echo()
{
	admit_members
	# shellcheck disable=SC2016 # for the member's shell
	alice sh -ec 'exec 3<$0/instances/new; read -r name <&3; cd $0/instances/$name
		echo $$ >filter/pid; echo 1 >enable; burn 100 mine; echo 0 >enable; cat summary' "$FS" |
		grep '% .* mine$'
}

by_operf()
{
	admit_members
	alice operf burn 200 mine
	has oprofile_data/samples/current 'comm == "mine"'
}

check_tool 'whoever is no member is told what to ask for' is_told_what_to_ask_for
check_tool 'a member records a command' records_a_command
check_tool 'and is refused the rest, with a sentence' is_refused_the_rest
check_tool 'two members record beside root' two_record_beside_root
check_tool 'a member profiles by echo and cat' by_echo
[ "$(uname -m)" != x86_64 ] || check_tool 'and by operf' by_operf
finish
