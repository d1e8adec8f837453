# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# What debian_guest.sh checks in a system that systemd has booted, with the units
# "off" or "on".

set -e
SPOOL=/var/lib/oprof

off()
{
	[ "$(systemctl is-enabled oprof dev-oprofile.mount | xargs)" = 'disabled disabled' ]
	[ "$(systemctl is-active oprof)" = inactive ]
	[ ! -e $SPOOL ]
	[ ! -e /sys/module/oprof ]
	systemctl enable oprof dev-oprofile.mount
}

work()
{
	xz -c /usr/bin/bash >/dev/null
}

by_echo()
(
	cd /dev/oprofile
	echo 1 >enable
	work
	echo 0 >enable
	grep liblzma summary
)

on()
{
	systemctl is-active oprof dev-oprofile.mount
	until grep -qsx 1 /dev/oprofile/instances/*/enable; do sleep 1; done
	[ "$(cat /dev/oprofile/enable)" = 0 ]
	grep "oprofilefs .*gid=$(getent group oprof | cut -d : -f 3)" /proc/mounts

	cd /tmp
	oprof record -- xz -c /usr/bin/bash >/dev/null
	oprof report | grep -m 1 liblzma
	by_echo

	# It has gone on meanwhile, and saw the same.
	[ "$(systemctl show -P NRestarts oprof)" = 0 ]
	systemctl stop oprof
	oprof report -i $SPOOL --unit check --by image | grep liblzma
	systemctl disable oprof dev-oprofile.mount
	rm -r $SPOOL
}

"$1"
