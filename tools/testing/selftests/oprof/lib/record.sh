# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For guest tests of the recorder and its front ends. Needs lib/driver.sh.

FS=/dev/oprofile
export OPROF_CACHE=/tmp/record-cache

# The cases end whatever still reads the buffer, which must therefore be their own.
grep -qx 'reader: none' $FS/status || fail 'Bail out! the driver is absent or in use'

in_empty_directory()
{
	directory=$(mktemp -d)
	chmod 755 "$directory"
	cd "$directory" || return
	"$@"
}

# check_tool NAME COMMAND...: a case that starts in an empty directory, with an idle driver.
check_tool()
{
	ktap_title=$1
	shift
	check "$ktap_title" in_empty_directory "$@"
	reader=$(field $FS/status reader)
	if [ "$reader" != none ]; then
		kill -9 "${reader%% *}"
		wait_until grep -qx 'reader: none' $FS/status
	fi
	(cd $FS && restore_defaults)
}

# check_opcontrol NAME COMMAND...: the same, with this machine's settings and samples hidden.
check_opcontrol()
{
	for place in /root/.oprofile /var/lib/oprofile; do
		mkdir -p $place
		mount -t tmpfs tmpfs $place || fail "Bail out! cannot hide $place"
	done
	check_tool "$@"
	umount -l /root/.oprofile /var/lib/oprofile
	rmdir /root/.oprofile /var/lib/oprofile 2>/dev/null
}

# wait_until COMMAND...
wait_until()
{
	for _ in $(seq 600); do
		! "$@" >/dev/null 2>&1 || return 0
		usleep 100000
	done
	fail "still not true after a minute: $*"
}

# exits STATUS COMMAND...: its stderr is left in "errors".
exits()
{
	expected=$1
	shift
	found=0
	"$@" 2>errors || found=$?
	[ $found = "$expected" ] || fail "'$*' exited with $found, not $expected: $(cat errors)" >&2
}

# said TEXT: the last "exits" printed it.
said()
{
	grep -qF -- "$1" errors || fail "expected '$1' in: $(cat errors)"
}

# fact RECORDING KEY: a system fact, a statistic or EVENT.KEY.
fact()
{
	show_recording "$1" | awk -F '\t' -v key="$2" '$1 != "stack" && $2 == key { print $3 }'
}

# samples RECORDING [CONDITION]: add up the stacks that meet an awk condition.
samples()
{
	show_recording "$1" | awk -F '\t' "\$1 == \"stack\" {
		event = \$4; comm = \$5; pid = \$7; tid = \$8; cpu = \$9; frames = \$10
		if (${2:-1})
			sum += \$2
	} END { print sum + 0 }"
}

# has RECORDING CONDITION: far more samples than a stray one or two.
has()
{
	[ "$(samples "$1" "$2")" -ge 10 ] || fail "$1 has $(samples "$1" "$2") samples where $2"
}

# has_saved RECORDING CONDITION: the same, for wait_until.
has_saved()
{
	[ "$(samples "$1" "$2")" -ge 10 ]
}

lacks()
{
	show_recording "$1" >/dev/null || fail "$1 cannot be read"
	equal "the number of samples in $1 where $2" 0 "$(samples "$1" "$2")"
}

is_sampling()
{
	[ "$(cat $FS/enable)" = 1 ]
}

is_halted()
{
	grep -q '^State:.T' "/proc/$1/status"
}

halt_process()
{
	kill -STOP "$1"
	wait_until is_halted "$1"
}
