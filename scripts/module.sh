#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# module.sh build|install|uninstall KDIR [DESTDIR]: the driver as a module for
# the kernel that was built in KDIR. It is never loaded here.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

action=$1 kdir=$2 destdir=${3:-}

if [ -f "$kdir/include/generated/utsrelease.h" ]; then
	release=$(cut -d'"' -f2 "$kdir/include/generated/utsrelease.h")
elif [ "$action" = uninstall ]; then
	release=${KRELEASE:-$(uname -r)}
else
	die "no kernel headers in $kdir: install them (on Debian," \
		"apt install linux-headers-${KRELEASE:-$(uname -r)}), or name a built kernel with KDIR="
fi
stage=$TOP/build/module/$release
installed=$destdir/lib/modules/$release/updates/oprof.ko

warn_of_signatures()
{
	grep -qsE '\[(integrity|confidentiality)\]' /sys/kernel/security/lockdown ||
		grep -qsx Y /sys/module/module/parameters/sig_enforce || return 0
	cat >&2 <<-END
		This kernel loads only signed modules (Secure Boot or lockdown). Either sign it:
		  $kdir/scripts/sign-file sha256 KEY CERTIFICATE $installed
		with a key enrolled by "mokutil --import", or install oprof-dkms ("make deb").
	END
}

case $action in
build)
	make_driver "$kdir" "$stage"
	echo "  MODULE  ${stage#"$TOP/"}/drivers/oprof/oprof.ko"
	;;
install)
	install -D -m 644 "$stage/drivers/oprof/oprof.ko" "$installed"
	"${CROSS_COMPILE:-}strip" --strip-debug "$installed"
	if [ -z "$destdir" ]; then
		/sbin/depmod "$release"
		warn_of_signatures
	fi
	;;
uninstall)
	[ -e "$installed" ] || exit 0
	rm "$installed"
	rmdir --ignore-fail-on-non-empty "${installed%/*}"
	[ -n "$destdir" ] || /sbin/depmod "$release"
	;;
esac
