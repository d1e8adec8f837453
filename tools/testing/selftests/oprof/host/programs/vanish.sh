# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# In a guest: record programs whose files do not outlast them. See vanish_test.py.

set -e
export OPROF_CACHE=/out/cache

# record NAME ARG...: run the function NAME under the recorder.
record()
{
	oprof record -F 5000 -o "/out/$1" -- sh "$0" "$@"
}

deleted()
{
	cp alpha program
	./program 20 &
	until [ "$(readlink /proc/$!/exe)" = /test/program ]; do :; done
	rm program
	wait
}

# Rewritten in place, which keeps the inode; and then replaced, which does not.
rebuilt()
{
	cp beta program
	./program 20
	cat gamma >program
	./program 20
	rm program
	cp anonymous program
	./program 20
}

# container PROGRAM ARG: run it as /app, in a root of its own that then disappears.
container()
{
	unshare -m -p -f sh "$0" inside_container "$@"
}

inside_container()
{
	mount -t tmpfs layers /mnt
	mkdir -p /mnt/lower/tmp /mnt/upper /mnt/work /mnt/root
	cp "$1" /mnt/lower/app
	mount -t overlay -o lowerdir=/mnt/lower,upperdir=/mnt/upper,workdir=/mnt/work root /mnt/root
	exec chroot /mnt/root /app "$2"
}

containers()
{
	container delta 20 &
	container epsilon 40
	wait
}

jits()
{
	container jit contained
	./jit 'on the host'
}

unmounted()
{
	mount -t tmpfs profiled /mnt
	cp zeta /mnt/
	/mnt/zeta 20
	for _ in $(seq 20); do
		! umount /mnt 2>/dev/null || return 0
		usleep 100000
	done
	return 1
}

odd_bytes()
{
	name=$(printf 'a b;c\td\ne\377')
	cp odd "$name"
	"./$name" 20
	rm "$name"
}

large()
{
	cp eta program
	truncate -s 20M program
	./program 20
	rm program
}

under_sudo()
{
	mkdir -p /home/user
	chown 1000:1000 /home/user
	echo user:x:1000:1000::/home/user:/bin/sh >>/etc/passwd
	chmod 700 beta
	env -u OPROF_CACHE SUDO_UID=1000 SUDO_GID=1000 \
		oprof record -F 5000 -o /home/user/data -- sh -c './alpha 5; ./beta 5'
	find /home/user/.cache -exec stat -c '%u %n' {} + >/out/users_cache
}

full_cache()
{
	mkdir -p /tmp/full/.size-time
	truncate -s 3G /tmp/full/.size-time/oldest /tmp/full/.size-time/recent
	touch -d 2001-01-01 /tmp/full/.size-time/oldest
	OPROF_CACHE=/tmp/full oprof record -F 5000 -o /tmp/data -- ./alpha 5
	find /tmp/full >/out/full_cache
}

if [ $# -gt 0 ]; then
	"$@"
	exit
fi

[ ! -e /modules/overlay.ko ] || modprobe overlay
for case in deleted rebuilt containers jits unmounted odd_bytes large; do
	record $case
done
under_sudo
full_cache
