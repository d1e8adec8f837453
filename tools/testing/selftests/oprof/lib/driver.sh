# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For shell tests of the driver. Those that call these are in /dev/oprofile.

# field FILE KEY: the value of a "key: value" line.
field()
{
	sed -n "s/^$2: //p" "$1"
}

# equal WHAT EXPECTED FOUND
equal()
{
	[ "$2" = "$3" ] || fail "$1 is '$3', not '$2'"
}

# within PERCENT WHAT EXPECTED FOUND
within()
{
	awk -v limit="$1" -v what="$2" -v expected="$3" -v found="$4" 'BEGIN {
		off = 100 * (found - expected) / expected
		printf "%s: %.0f for %.0f, %+.2f%%\n", what, found, expected, off
		exit !(off <= limit && off >= -limit)
	}'
}

# sum_profile COLUMN [CONDITION]: add up the rows that meet an awk condition.
sum_profile()
{
	awk -F '\t' "!/^#/ && (${2:-1}) { sum += \$$1 } END { printf \"%.0f\\n\", sum }" profile
}

statistics_add_up()
{
	for stats in stats stats/cpu*; do
		equal "the sum in $stats" "$(cat "$stats/sample_received")" "$(
			awk '{ sum += $1 } END { printf "%.0f\n", sum }' "$stats/sample_stored" \
				"$stats/sample_filtered" "$stats"/sample_lost_*
		)"
	done
}

# work_until FILE NUMBER: be busy until the number in the file has reached that.
work_until()
{
	while [ "$(cat "$1")" -lt "$2" ]; do
		count_down 10000000
	done
}

# sample_count_down MOUNT: run that program until it is in the profile.
sample_count_down()
{
	until grep -q /count_down "$1/profile"; do
		count_down 10000000
		echo 1 >"$1/dump"
	done
}

# perf takes an emulated NMI for a slow handler, and lowers its rate limit for good.
lift_rate_limit()
{
	echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

restore_defaults()
{
	echo 0 >enable
	for event in counters/*/event; do
		echo none >"$event"
	done
	echo 0 >backtrace_depth
	echo 0 >user_stack_size
	echo none >separate
	echo 0 >interval
	echo none >filter/pid
	echo none >filter/uid
	echo none >filter/cgroup
	echo all >filter/cpus
	echo 8192 >cpu_buffer_size
	echo 524288 >buffer_size
	echo 131072 >buffer_watershed
	echo 1 >reset
}

# check_driver NAME COMMAND...: a case that finds the defaults and leaves them.
check_driver()
{
	restore_defaults
	lift_rate_limit
	check "$@"
	restore_defaults
}
