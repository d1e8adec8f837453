#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The packages, and "make install", on a clean Debian system in a guest.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

# fill_system PACKAGE...: as a tar file, which keeps owners without being root.
fill_system()
{
	debian_sources bookworm | mmdebstrap --quiet --variant=apt --architectures=amd64 \
		--include="$*" --dpkgopt='path-exclude=/usr/share/locale/*' bookworm root.tar -
}

# on_debian CASE FILES PACKAGE...: run the case of debian_guest.sh.
on_debian()
{
	local headers packages entry

	headers=$(stock_headers bookworm amd64 amd64)
	packages=("linux-headers-$(<"$headers/release")" mount xz-utils "${@:3}")
	entry=$(cached "systems/$(digest <<<"${packages[*]}")" fill_system "${packages[@]}")
	make -s -C "$TOP" vm GUEST=x86-old MEM=4096 TIMEOUT=3600 ARGS="$1" \
		SCRIPT="$OPROF_SELFTESTS/slow/debian_guest.sh" FILES="$entry/root.tar $2"
}

builds_packages()
{
	"$TOP/scripts/deb.sh" "$PWD/deb"
	mkdir packages
	cp deb/oprof{,-dkms,-legacy}_*.deb packages/
}

from_packages()
{
	local needs

	read -ra needs < <(for deb in packages/oprof{,-dkms}_*.deb; do
		dpkg-deb -f "$deb" Depends
	done | sed 's/([^)]*)//g; s/|[^,]*//g; s/,//g' | xargs)
	on_debian packages "$PWD/packages $OPROF_SELFTESTS/slow/debian_units.sh" systemd "${needs[@]}"
}

from_a_clone()
{
	local tools

	# A repository of what is here now, committed or not.
	copy_sources "$TOP" "$PWD/oprof" --exclude={/.git,/build}
	git -C oprof init -q
	git -C oprof add -A
	git -C oprof -c user.name=test -c user.email=test@oprof.example commit -qm Snapshot
	mapfile -t tools < <(sed 's/ *#.*//; /^$/d' "$TOP/scripts/packages/build")
	on_debian clone "$PWD/oprof" git kmod "${tools[@]}"
}

check "make deb" builds_packages
check "lintian finds no errors" lintian --fail-on error deb/oprof_*.changes
check "the packages build by DKMS, profile, start at boot once enabled, and leave nothing" from_packages
check "a clone installs, profiles, and leaves nothing" from_a_clone
finish
