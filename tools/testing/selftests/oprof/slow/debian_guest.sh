# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# The guest's half of debian_test.sh: install, use and remove oprof, from
# "packages" or from a "clone", in the Debian system of root.tar.

set -e

enter_debian()
{
	umount /dev/oprofile
	rmdir /dev/oprofile
	rmmod oprof
	mount -t tmpfs -o size=90%,mode=755 debian /mnt
	tar -x -C /mnt -f root.tar
	rm root.tar
	for dir in dev proc sys; do
		mount -o rbind /$dir /mnt/$dir
	done
	cp -R /test /script /mnt/root/
	# What the kernel's own package would have brought.
	for list in order builtin builtin.modinfo; do
		touch "/mnt/lib/modules/$(uname -r)/modules.$list"
	done
	exec chroot /mnt /usr/bin/env -i HOME=/root DEBIAN_FRONTEND=noninteractive \
		PATH=/usr/local/bin:/usr/bin:/usr/sbin /bin/sh /root/script "$1" inside
}

# boot_with_units off|on: process 1 of the guest is taken, so systemd gets a namespace.
boot_with_units()
{
	cat >/etc/systemd/system/check.service <<-EOF
		[Unit]
		Requires=multi-user.target
		After=multi-user.target
		SuccessAction=exit
		FailureAction=exit
		[Service]
		Type=oneshot
		TimeoutStartSec=20min
		ExecStart=/bin/sh -x /root/test/debian_units.sh $1
		ExecStart=/bin/touch /root/passed-$1
		StandardOutput=append:/root/log
	EOF
	container=check unshare --pid --fork --mount-proc /lib/systemd/systemd --unit=check.service ||
		true
	cat log
	rm "passed-$1" log /etc/systemd/system/check.service
}

install_packages()
{
	dpkg -i test/packages/*.deb || { tail /var/lib/dkms/oprof/*/build/make.log; false; }
	test -s /usr/share/bash-completion/completions/opreport
	dkms status | grep 'oprof.*installed'
	boot_with_units off
	boot_with_units on
}

remove_packages()
{
	dpkg --purge oprof oprof-dkms oprof-legacy
}

install_clone()
{
	git clone -q file:///root/test/oprof
	# An emulated compiler takes minutes longer to optimize the tool.
	make -s -j2 -C oprof install CFLAGS=-O0
}

remove_clone()
{
	make -s -C oprof uninstall
}

profile()
{
	oprof record -- xz -c /usr/bin/bash >/dev/null
	oprof report >text
	head -n 12 text
	grep -q liblzma text
	command -v opcontrol opreport
}

[ "${2:-}" = inside ] || enter_debian "$1"
cd /root
"install_$1"
profile
umount /dev/oprofile
rmmod oprof
"remove_$1"
left=$(find /etc /usr /var/lib -name '*oprof*' -o -name 'opcontrol*' -o -name 'opreport*')
echo "left behind: ${left:-nothing}"
[ -z "$left" ]
