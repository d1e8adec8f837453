#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Four users at once: each finds the split of a 3:1 program that it finds alone. Guest
# time follows the instruction count here, so a busy host changes nothing.
#
# Guests: x86 x86-old arm64
# Boot: ICOUNT=1 FULL_TOOL=1 PACKAGES="tmux libc-bin"

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/record.sh
. "$(dirname "$0")/lib/record.sh"

export LC_ALL=C.UTF-8 SHELL=/busybox/sh OPROF_CACHE=
ECHO=$FS/instances/by_echo
RATE=3000
# Some 4,000 samples: with a quarter of that, chance alone comes near the limit.
WORK='three_to_one 54'

# The share of three_parts in the two functions, from the rows of a report.
split()
{
	awk '/three_parts/ { three = $1 } /one_part/ { one = $1 }
		END { print 100 * three / (three + one) }'
}

begin_system()
{
	oprof record -q -a -g -F "$RATE" -o system &
	recorder=$!
	wait_until test -d system
}

end_system()
{
	kill "$recorder"
	wait "$recorder"
	oprof report -i system --sort self | split
}

on_screen()
{
	tmux capture-pane -p >screen
	grep -q "$1" screen
}

begin_top()
{
	tmux -f /dev/null new-session -d -x 100 -y 40 "oprof top -d 0.2 -F $RATE"
	wait_until on_screen 'the last'
	tmux send-keys a
	wait_until on_screen 'all of'
}

# The marker comes after the work, so a screen that has it has all of that.
end_top()
{
	burn 30
	wait_until on_screen burn_a_while
	tmux send-keys q
	wait_until sh -c '! tmux has-session'
	split <screen
}

begin_echo()
{
	mkdir "$ECHO"
	echo "$RATE" >"$ECHO/counters/0/frequency"
	echo 1 >"$ECHO/enable"
}

end_echo()
{
	echo 0 >"$ECHO/enable"
	cat "$ECHO/profile" >text
	(
		cd "$ECHO"
		statistics_add_up
		equal 'the rows' "$(cat stats/sample_stored)" "$(sum_profile 1)"
	) >&2
	rmdir "$ECHO"
	oprof report -i text | split
}

# The line is of one moment, so it can be checked while the session runs.
cat >add_up <<'EOF'
for profile in /dev/oprofile/profile /dev/oprofile/instances/*/profile; do
	awk -F '[\t=]' '/^# event/ { for (i = 2; i < NF; i += 2) if ($i == "source") source = $(i + 1) }
	/^# stats/ {
		for (i = 4; i < NF; i += 2)
			if ($i ~ /^sample_/)
				sum += $(i + 1)
		print source, ($3 > 0 && sum == $3 ? "right" : "wrong")
		exit
	}' "$profile"
done
EOF

record_command()
{
	oprof record -q -F "$RATE" -o command -- sh -c "$WORK; $1"
	oprof report -i command | split
}

alone()
{
	for user in system top echo; do
		"begin_$user"
		$WORK
		"end_$user" >"$user.alone"
	done
	record_command true >command.alone
	for user in system top echo command; do
		within 2 "$user alone" 75 "$(cat "$user.alone")"
	done
}

together()
{
	begin_system
	begin_top
	begin_echo
	record_command 'sh add_up >sums' >command.together
	for user in top echo system; do
		"end_$user" >"$user.together"
	done

	for user in system top echo command; do
		within 2 "$user with the others" "$(cat "$user.alone")" "$(cat "$user.together")"
	done
	[ "$GUEST" = arm64 ] && source=nmi || source=timer
	equal 'the four sessions' "4 $source right" "$(uniq -c sums | xargs)"
}

lift_rate_limit
check 'each finds the split alone' alone
check 'and the same with the three others' together
(cd "$FS" && restore_defaults)
finish
