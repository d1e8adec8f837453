#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# When the module cannot be loaded, the tool says how to mend that. Nothing here
# can be undone, so the Boot line asks for a guest that no other test shares.
#
# Guests: x86
# Boot: APPEND=unloadable_test

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

modules=/lib/modules/$(uname -r)

# refused_with TEXT...
refused_with()
{
	exits 1 oprof record -- true
	cat errors
	for text; do
		said "$text"
	done
}

without_the_module()
{
	mount -t tmpfs tmpfs "$modules"
	trap 'umount "$modules"' EXIT
	touch "$modules/modules.dep"
	refused_with "install linux-headers-$(uname -r)"
	mkdir "$modules/build"
	refused_with 'install oprof-dkms'
}

under_lockdown()
{
	echo integrity >/sys/kernel/security/lockdown
	refused_with lockdown 'mokutil --import'
}

# Secure Boot has the kernel refuse an unsigned module in this way.
with_signatures_enforced()
{
	echo 1 >/sys/module/module/parameters/sig_enforce
	refused_with 'Key was rejected' 'Secure Boot' 'mokutil --import'
}

with_modules_disabled()
{
	echo 1 >/proc/sys/kernel/modules_disabled
	refused_with 'load oprof at boot'
}

umount "$FS"
rmmod oprof
for case in without_the_module under_lockdown with_signatures_enforced with_modules_disabled; do
	check $case $case
done
finish
