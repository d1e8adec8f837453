#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make vm" passes files and output faithfully, and cannot hide a failure.
# Guests: arm64

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

# vm SCRIPT-TEXT SETTING...
vm()
{
	echo "$1" >script
	make -s -C "$OPROF_TOP" vm SCRIPT="$PWD/script" SMP=1 "${@:2}" >stdout 2>stderr
}

# fails_with MESSAGE SCRIPT-TEXT SETTING...
fails_with()
{
	! vm "${@:2}" || fail "make vm succeeded"
	grep -q "$1" stderr || fail "no '$1' in: $(cat stderr)"
}

carries_files_and_output()
{
	head -c 300000 /dev/urandom >input
	# shellcheck disable=SC2016 # the guest expands it
	vm 'cp input /out/copy; sleep 9999 & echo "$1"; cat input' \
		FILES="$PWD/input" OUT="$PWD/out" ARGS="'a  \$b'"
	cmp input out/copy
	# shellcheck disable=SC2016
	{ echo 'a  $b'; cat input; } | cmp - stdout
}

check "files, arguments and output arrive unchanged" carries_files_and_output
check "a failing script fails" fails_with 'Error 3' 'exit 3'
check "a kernel warning fails" fails_with 'kernel warned' 'echo "<4>WARNING: test" >/dev/kmsg'
check "a guest that stops early fails" fails_with 'guest died' '/busybox/poweroff -f'
check "a hang fails" fails_with 'no result after 2 seconds' 'sleep 9999' TIMEOUT=2
finish
