#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The help of the recording and the legacy commands agrees with their manual pages.

# shellcheck source=../ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

pages=$OPROF_TOP/tools/oprof/Documentation

# documented PAGE COMMAND...: the help has an example, and the page has each of its options.
documented()
{
	page=$pages/$1.rst
	shift
	"$@" --help >help 2>&1
	grep -q '^Example' help
	grep -Eo -- ' --[a-z][a-z-]+' help | while read -r option; do
		grep -qF -- "$option" "$page" || fail "$page lacks $option"
	done
	[ -s "$page" ]
}

for command in record status start dump stop; do
	check "oprof $command is documented" documented oprof-$command oprof $command
done
for command in opcontrol opreport opgprof; do
	check "$command is documented" documented $command $command
done
finish
