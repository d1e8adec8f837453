#!/busybox/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Process 1 of every guest. The script's output, its exit status and /out each
# leave by a virtio port of their own; the console is the kernel's.

set -e
export PATH=/busybox HOME=/test
# shellcheck source=/dev/null
. /settings

# port NAME: print its device. The host announces ports some time after probing.
port()
{
	until name=$(grep -lx "$1" /sys/class/virtio-ports/*/name 2>/dev/null); do
		usleep 10000
	done
	name=${name%/name}
	echo "/dev/${name##*/}"
}

# mount_if_known TYPE FOLDER
mount_if_known()
{
	! grep -qw "$1" /proc/filesystems || mount -t "$1" nodev "$2"
}

mount_basics()
{
	mkdir -p /proc /sys /dev /tmp /run /out /mnt
	chmod 1777 /tmp
	mount -t proc proc /proc
	mount -t sysfs sysfs /sys
	mount -t devtmpfs devtmpfs /dev
	mkdir -p /dev/pts /dev/shm /dev/oprofile
	mount -t devpts devpts /dev/pts
	mount_if_known debugfs /sys/kernel/debug
	mount_if_known securityfs /sys/kernel/security
	mount_if_known cgroup2 /sys/fs/cgroup
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
}

# load MODULE...: those that this kernel does not have built in.
load()
{
	for module; do
		[ ! -e "/modules/$module.ko" ] || modprobe "$module"
	done
}

# Show the shared root's folders at their own paths, and all of it at /host.
mount_shared_root()
{
	load 9pnet_virtio 9p overlay fuse
	mkdir /host
	mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=262144 root /host
	for dir in etc home opt root srv var usr; do
		[ -d /host/$dir ] || continue
		mkdir -p /$dir
		mount -o bind /host/$dir /$dir
	done
}

run_script()
{
	output=$(port output)
	mkfifo /run/output
	cat /run/output >"$output" &
	relay=$!
	PATH=$user_path /busybox/sh /script "$@" </dev/null >/run/output 2>&1 || status=$?

	# What the script left running would keep the relay waiting.
	while [ -d /proc/$relay ]; do
		for process in /proc/[0-9]*; do
			pid=${process#/proc/}
			[ "$pid" = 1 ] || [ "$pid" = $relay ] || kill -9 "$pid" 2>/dev/null || true
		done
		usleep 10000
	done
}

run_shell()
{
	PATH=$user_path /busybox/setsid /busybox/sh -c \
		'exec /busybox/sh -i </dev/hvc0 >/dev/hvc0 2>&1' || true
}

/busybox/busybox --install -s /busybox
/busybox/busybox --install -s /usr/bin
ln -s /busybox/modprobe /sbin/modprobe
mount_basics
date -s "@$NOW" >/dev/null
load virtio_pci virtio_console
verdict=$(port verdict)
# Emulated handlers look so slow that perf would throttle them.
[ ! -e /proc/sys/kernel/perf_cpu_time_max_percent ] || sysctl -qw kernel.perf_cpu_time_max_percent=0

echo '<4>oprof-vm: booted' >/dev/kmsg
[ "$TESTPMU" != 1 ] || modprobe test_pmu
load oprof
mount -t oprofilefs nodev /dev/oprofile
[ -z "$SHARED_ROOT" ] || mount_shared_root

export GUEST PMU
user_path=/oprof/bin:/selftests:/usr/bin:/usr/sbin:/busybox
status=0
cd /test
if [ -e /script ]; then
	eval "set -- $ARGS"
	run_script "$@"
else
	run_shell
fi

tar -c -C /out . >"$(port files)"
echo $status >"$verdict"
poweroff -f
