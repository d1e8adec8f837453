# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# KTAP for shell tests: source this, "check" each case, and end with "finish".

ktap_cases=0
ktap_failures=0
echo 'KTAP version 1'

# check NAME COMMAND...: run the case in a subshell that stops at the first
# failing command. What it prints becomes the diagnostics.
check()
{
	ktap_name=$1
	shift
	ktap_cases=$((ktap_cases + 1))
	ktap_log=$(mktemp)
	# A condition around the subshell would switch its -e off.
	ktap_options=$-
	set +e
	(
		set -e
		"$@"
	) >"$ktap_log" 2>&1
	ktap_status=$?
	case $ktap_options in *e*) set -e ;; esac
	awk '{ print "# " $0 }' "$ktap_log"
	rm -f "$ktap_log"
	if [ $ktap_status = 0 ]; then
		echo "ok $ktap_cases $ktap_name"
	else
		echo "not ok $ktap_cases $ktap_name"
		ktap_failures=$((ktap_failures + 1))
	fi
}

# skip NAME WHY
skip()
{
	ktap_cases=$((ktap_cases + 1))
	echo "ok $ktap_cases $1 # SKIP $2"
}

# fail WHY: end the current case.
fail()
{
	echo "$*"
	exit 1
}

finish()
{
	echo "1..$ktap_cases"
	exit $((ktap_failures > 0))
}
