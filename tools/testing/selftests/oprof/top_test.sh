#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# oprof top, driven through tmux.
#
# Guests: x86
# Boot: HOSTFS=1

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"

export LC_ALL=C.UTF-8 SHELL=/busybox/sh OPROF_CACHE=
FS=/dev/oprofile

# eventually CONDITION...: it is tried on each new screen.
eventually()
{
	for _ in $(seq 100); do
		tmux capture-pane -p >screen
		! "$@" || return 0
		sleep 0.3
	done
	cat screen
	return 1
}

has()
{
	grep -qE "$1" screen
}

rows()
{
	grep -E '^ +[0-9.]+%' screen
}

# after KEY PATTERN
after()
{
	tmux send-keys "$1" && eventually has "$2"
}

shows_the_hot_function()
{
	eventually has '^ +[0-9.]+% +[0-9]+ +burn +burn_a_while$' && rows | LC_ALL=C sort -c -s -r -n
}

follows_new_work()
{
	after b 'by command,function' || return
	burn 600000 "$(printf 'odd\033[2J\nname')" &
	eventually has 'odd\\033\[2J\\012name +burn +burn_a_while'
	seen=$?
	kill $!
	[ "$seen" = 0 ] && eventually lacks odd
}

follows_a_jit()
{
	jit_steps 400 300 jitted &
	eventually has 'jitted_[0-9]' && eventually has 'jitted_[1-9][0-9]'
	seen=$?
	kill $!
	rm "/tmp/perf-$!.map"
	return "$seen"
}

lacks()
{
	has burn_a_while && ! has "$1"
}

# Which rows fit on the screen is chance, once they are sorted by name.
shows_other_functions()
{
	[ "$(rows | grep -cv burn_a_while)" -ge 5 ]
}

sorts_by_name()
{
	tmux send-keys a i
	after s 'all of .*sorted by name, idle shown' && eventually shows_other_functions &&
		rows | awk '$NF ~ /^[A-Za-z_]+$/ { print $NF }' | LC_ALL=C sort -c
}

filters()
{
	tmux send-keys / A_WHILE Enter
	eventually has 'Filter: A_WHILE +\(Esc' && has burn_a_while && ! rows | grep -v burn_a_while &&
		tmux send-keys Escape && eventually shows_other_functions
}

follows_a_resize()
{
	tmux resize-window -x 50 -y 10
	eventually ends_in_the_keys
}

ends_in_the_keys()
{
	sed -n 10p screen | grep -q '^q quit'
}

quits_and_restores()
{
	after q 'ended with 0' &&
		[ "$(cat "$FS/enable" "$FS/counters/0/frequency" | xargs)" = '0 1000' ]
}

runs_a_members_command()
{
	mount -o remount,gid=500 "$FS"
	trap 'mount -o remount,nogid "$FS"' EXIT
	tmux kill-server
	# shellcheck disable=SC2016
	tmux -L member -f /dev/null new-session -d -x 100 -y 30 'as_user 1001 500 oprof top -d 0.5 -- \
		sh -c "echo begun; until [ -e /tmp/enough ]; do burn 100; done; exit 7"
		echo "ended with $?"; sleep 600'
	TMUX=$(tmux -L member display -p '#{socket_path}')
	export TMUX
	shows_the_hot_function
	! has begun || fail "the command has written on the screen"
	touch /tmp/enough
	eventually has 'ended with 7'
	has '^begun' && has 'time in the kernel is not shown'
}

needs_a_terminal()
{
	oprof top 2>&1 | grep -q 'needs a terminal'
}

burn 600000 &
worker=$!
# shellcheck disable=SC2016
tmux -f /dev/null new-session -d -x 100 -y 30 'oprof top -d 0.5 -F 200; echo "ended with $?"; sleep 600'
tmux set-option status off

check "it shows the hot function, hottest first" shows_the_hot_function
check "work comes and goes, and its name stays text" follows_new_work
check "JIT code that is newer than its process's first sample is named" follows_a_jit
check "s sorts by name" sorts_by_name
# Its samples stay, now that the screens add up.
kill "$worker"
check "/ filters, and Esc clears the filter" filters
check "it follows a resize" follows_a_resize
check "q quits, and puts the settings back" quits_and_restores
check "it needs a terminal" needs_a_terminal
check "it runs a member's command, and ends with it" runs_a_members_command

rm -f /tmp/enough
tmux -L member kill-server
finish
