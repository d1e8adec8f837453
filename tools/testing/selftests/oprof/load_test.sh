#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Mounting, loading and unloading, and the files outside oprofilefs.
#
# Boot: GUEST=arm64 MODULE=1

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

fs=/dev/oprofile

load()
{
	[ -d /sys/kernel/oprof ] || modprobe oprof "$@"
	[ -e "$fs"/enable ] || mount -t oprofilefs nodev "$fs"
}

unload()
{
	umount "$fs"
	rmmod oprof
	for gone in /sys/module/oprof /sys/kernel/oprof /sys/kernel/debug/oprof; do
		[ ! -e "$gone" ] || fail "$gone is still there"
	done
	! grep oprofilefs /proc/filesystems || fail "the filesystem is still registered"
}

start_sampling()
{
	echo 1 >"$fs"/enable
	sample_count_down "$fs"
}

sysfs()
{
	equal abi_version 1 "$(cat /sys/kernel/oprof/abi_version)"
	equal cpu_type "$(cat "$fs"/cpu_type)" "$(cat /sys/kernel/oprof/cpu_type)"
	equal "the newlines in cpu_type" 0 "$(wc -l <"$fs"/cpu_type)"
	set -- "$fs"/counters/*
	equal num_counters $# "$(cat /sys/kernel/oprof/num_counters)"
	case $(uname -m) in
	*64) equal pointer_size 8 "$(cat "$fs"/pointer_size)" ;;
	*) equal pointer_size 4 "$(cat "$fs"/pointer_size)" ;;
	esac
	grep -q TIMER "$fs"/events
}

debugfs()
{
	start_sampling
	for file in sources tables paths; do
		grep -q '[1-9]' "/sys/kernel/debug/oprof/$file" || fail "$file shows nothing"
	done
	grep -q count_down /sys/kernel/debug/oprof/images
	echo 0 >"$fs"/enable
	cat /sys/kernel/debug/oprof/* >/dev/null
}

one_instance()
{
	mount -t oprofilefs nodev /mnt
	echo 5 >/mnt/backtrace_depth
	equal "the setting" 5 "$(cat "$fs"/backtrace_depth)"
	start_sampling
	umount /mnt "$fs"
	load
	equal enable 1 "$(cat "$fs"/enable)"
	equal "the setting" 5 "$(cat "$fs"/backtrace_depth)"
	grep -q count_down "$fs"/profile
}

busy_while_mounted()
{
	! rmmod oprof || fail "it was unloaded"
	exec 3<"$fs"/buffer
	umount -l "$fs"
	! rmmod oprof || fail "it was unloaded under its reader"
}

unload_after_use()
{
	start_sampling
	echo 0 >"$fs"/enable
	cat "$fs"/profile "$fs"/buffer >/dev/null
	unload
}

unload_while_running()
{
	echo TIMER:200000 >"$fs"/counters/0/event
	echo page-faults:1 >"$fs"/counters/1/event
	echo 32 >"$fs"/backtrace_depth
	echo / >"$fs"/filter/cgroup
	echo 1 >"$fs"/filter/pid
	start_sampling
	unload
	run_often 20 count_down 1000000
}

initial_values()
{
	unload
	load
	cd "$fs"
	loaded=$(grep '' ./*_size ./*_depth ./*shed separate filter/* enable 0/[cefku]*)
	equal error_log '' "$(cat error_log)"
	equal sample_received 0 "$(cat stats/sample_received)"
	restore_defaults
	equal "the settings" "$loaded" \
		"$(grep '' ./*_size ./*_depth ./*shed separate filter/* enable 0/[cefku]*)"
}

timer_parameter()
{
	unload
	load timer=1
	start_sampling
	equal source timer "$(field "$fs"/counters/0/status source)"
	field "$fs"/counters/0/status note | grep timer
	echo 0 >"$fs"/enable
	echo cycles >"$fs"/counters/0/event
	! echo 1 >"$fs"/enable || fail "a hardware event was started"
	tail -n 1 "$fs"/error_log | grep timer
	unload
}

cd /
for case in sysfs debugfs one_instance busy_while_mounted unload_after_use \
	unload_while_running initial_values timer_parameter; do
	check $case $case
	load
	(cd "$fs" && restore_defaults)
done
finish
