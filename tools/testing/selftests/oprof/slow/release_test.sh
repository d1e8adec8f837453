#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The first release, built from its commit, against this one: its tool and its tests on
# this driver, its tests on this tool, and this tool on its driver.

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

RELEASE=536b315
SELFTESTS=tools/testing/selftests/oprof
FILE_TESTS='accounting buffer filter image load open_image privilege run settings snapshot text'
COMMAND_TESTS='legacy_scripts opcontrol record record_mistakes record_safety record_scope top'

# release_with FOLDER PATH...: a tree of the release, with those parts as they are now.
release_with()
{
	local tree=$1 path

	mkdir "$tree"
	git -C "$OPROF_TOP" archive "$RELEASE" | tar -x -C "$tree"
	for path in "${@:2}"; do
		rm -r "${tree:?}/$path"
		cp -R "$OPROF_TOP/$path" "$tree/$path"
	done
}

# run_tests FOLDER TESTS: and leave those that failed in "failed".
run_tests()
{
	make -s -C "$1" check GUESTS=x86 TESTS="$2" JOBS=1 >log 2>&1 || true
	grep -E '^[1-9][0-9]* passed, ' log || fail "$(tail -n 40 log)"
	sed -n 's/^# FAILED x86[^:]*: //p' log | tee failed
}

old_tool_on_this_driver()
{
	release_with old_tool drivers events include/uapi
	# That tool compiles the release's catalog in.
	release_with catalog
	sed -i "s|\$(srctree)/drivers/oprof|$PWD/catalog/drivers/oprof|" \
		old_tool/tools/oprof/events/build.mk
	run_tests old_tool "$FILE_TESTS $COMMAND_TESTS"
	[ ! -s failed ]
}

old_tests_on_this_tool()
{
	release_with old_tests drivers events include/uapi tools/oprof
	run_tests old_tests "$COMMAND_TESTS"
	# These two expect a second recorder to be refused.
	diff - failed <<-EOF
		record_test: a busy driver names its reader
		record_test: a run started by echo is named and left alone
	EOF
}

this_tool_on_the_old_driver()
{
	release_with old_driver include/uapi tools/oprof
	sed -i "s|\$(srctree)/drivers/oprof|$OPROF_TOP/drivers/oprof|" \
		old_driver/tools/oprof/events/build.mk
	run_tests old_driver "$COMMAND_TESTS"
	[ ! -s failed ]
}

fixtures_are_unchanged()
{
	git -C "$OPROF_TOP" diff --exit-code --diff-filter=a "$RELEASE" -- \
		"$SELFTESTS/host/fixtures" ':!*.expected' "$SELFTESTS/host/events/version-1"
}

check "the release's tool and tests pass on this driver" old_tool_on_this_driver
check "the release's tests pass with this tool" old_tests_on_this_tool
check "and with this tool on the release's driver" this_tool_on_the_old_driver
check "the release's fixtures are still those that the tests open" fixtures_are_unchanged
finish
