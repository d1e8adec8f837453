# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Run the named tests in a guest, between lines by which run.py tells them apart.

for test; do
	echo "@@ begin $test"
	mkdir "/test/$test.d"
	(cd "/test/$test.d" && case $test in
	*.sh) /busybox/sh "/selftests/$test" ;;
	*) "/selftests/${test%.c}" ;;
	esac)
	printf '\n@@ end %s %d\n' "$test" $?
	rm -rf "/test/$test.d"
done
