# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Run the named tests in a guest, between lines by which run.py tells them apart.

# The scheduler is patched when the first task gets a perf event and when the last loses its,
# which QEMU now and then gets wrong on x86: see vm.sh. Members' sessions would do that often.
case $GUEST:$* in x86*member*) hold_task_event >/dev/null 2>&1 & ;; esac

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
