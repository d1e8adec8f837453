#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Mistaken command lines of oprof record and opcontrol are refused with their cause.
#
# Guests: x86

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"

# refuses STATUS WORDS COMMAND...
refuses()
{
	expected=$1
	words=$2
	shift 2
	exits "$expected" "$@"
	said "$words"
}

record_mistakes()
{
	refuses 2 'no option --bogus' oprof record --bogus
	refuses 2 '-o needs a value' oprof record -o
	refuses 2 "not 'fast'" oprof record -F fast
	refuses 2 'from 1 to 100000' oprof record -F 0
	refuses 2 "not '-1'" oprof record -d -1
	refuses 2 "not 'nan'" oprof record -d nan
	refuses 2 'fp or dwarf' oprof record --call-graph lbr
	refuses 2 'cannot go with -p' oprof record -a -p 1
	refuses 2 'one process' oprof record -p 1 -p 2
	refuses 2 "not 'x'" oprof record -p 1,x
	refuses 2 'needs a pid' oprof record -p ,
	refuses 2 'one thread' oprof record -t 1 -t 2
	refuses 2 'cannot go with -a or -p' oprof record -t 1 -p 1
	refuses 2 'give one of them' oprof record -F 10 -c 10
	refuses 2 'needs --rotate' oprof record --keep 3
	refuses 2 'needs --rotate' oprof record --budget 1.5GiB
	refuses 2 'a size from 1M' oprof record --rotate 1 --budget 500
	refuses 2 'needs -g' oprof record --depth 3
	refuses 2 'name of an event' oprof record -e cycles,
	refuses 2 'runs no command' oprof start ls
	refuses 2 'no command' oprof bogus
	refuses 2 '\033' oprof "$(printf '\033[2J')"
}

opcontrol_mistakes()
{
	refuses 1 'no option --bogus' opcontrol --bogus
	refuses 1 'a call each' opcontrol --reset --dump
	refuses 1 'needs a setting' opcontrol --setup
	refuses 1 'cannot go with --dump' opcontrol --dump --no-vmlinux
	refuses 1 "without '/'" opcontrol --save=../x
	for flag in --kernel-range=0,1 --xen=x --active-domains=1 --verbose --s390hwsampbufsize=1; do
		refuses 1 'is not supported: ' opcontrol "$flag"
	done
	refuses 0 'Usage: opcontrol' opcontrol
	refuses 0 'Usage: opcontrol' opcontrol '-?'
}

check_tool 'mistakes in oprof record are named' record_mistakes
check_tool 'mistakes in opcontrol are named' opcontrol_mistakes
finish
