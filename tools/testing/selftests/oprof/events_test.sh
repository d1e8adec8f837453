#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# On each x86 CPU that QEMU can pose as, names and OProfile's numbers reach perf as the
# right config, and samples arrive by NMI. Only the test PMU takes precise events.
#
# Guests: x86 x86-old i386
# Boot: GUEST=x86 PMU=1 ICOUNT=1 CPU=core2duo
# Boot: GUEST=x86-old PMU=1 ICOUNT=1 CPU=Broadwell
# Boot: GUEST=i386 PMU=1 ICOUNT=1 CPU=pentium4
# Boot: GUEST=x86 TESTPMU=1 CPU=Icelake-Server
# Extra-boot: GUEST=x86 PMU=1 ICOUNT=1 FULL_TOOL=1 PACKAGES=linux-perf CPU=EPYC-Milan

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

sources=/sys/kernel/debug/oprof/sources

is()
{
	equal cpu_type "$1" "$(cat cpu_type)"
	set -- "$@" counters/*
	equal "the number of counters" "$2" $(($# - 2))
	equal "the tool's list" "$(cat events)" "$(oprof list)"
}

# reaches ENCODING FILE=VALUE...
reaches()
{
	encoding=$1
	shift
	for setting in "$@"; do
		echo "${setting#*=}" >"counters/0/${setting%%=*}"
	done
	echo 1 >enable
	equal "CPUs with $encoding" "$(nproc)" "$(grep -c " type=4 $encoding " "$sources")"
	work_until stats/sample_stored 10
	echo 0 >enable
	grep -x 'source: nmi' counters/0/status
}

# refuses CAUSE SPEC...
refuses()
{
	cause=$1 slot=0
	shift
	for spec in "$@"; do
		echo "$spec" >"counters/$slot/event"
		slot=$((slot + 1))
	done
	! echo 1 >enable || fail "it was enabled"
	tail -n 1 error_log | grep -F "$cause"
	! grep ' pmu=' "$sources" || fail "a counter is left"
}

opcontrol_lists()
{
	opcontrol --list-events >/tmp/listing
	equal "the number of events" "$1" "$(grep -c '^[^ ]*: (counter: ' /tmp/listing)"
	ophelp --cpu-type "$(cat cpu_type)" | cmp - /tmp/listing
}

# named SPEC CONFIG [CONFIG1 PRECISE]
named()
{
	check_driver "$1" reaches "config=$2 config1=${3:-0x0} precise=${4:-0}" event="$1"
}

# numbered EVENT MASK EXTRA CONFIG
numbered()
{
	check_driver "event $1, mask $2, extra $3" reaches "config=$4" \
		event="$1" unit_mask="$2" extra="$3" count=50000
}

refused()
{
	check_driver "refused: $1" refuses "$@"
}

cd /dev/oprofile || exit
case $(awk '/^(cpu family|model)\t/ && n++ < 2 { printf "%s ", $NF }' /proc/cpuinfo) in
'6 15 ')
	check_driver "Core 2" is i386/core_2 4
	check_driver "opcontrol --list-events" opcontrol_lists 125
	named CPU_CLK_UNHALTED:100000:0:1:1 0x3c
	named RS_UOPS_DISPATCHED_NONE 0x18000a0
	numbered 46 127 0 0x7f2e
	numbered 0x43 0x10 0 0x1043
	refused 'use 500 or more' L2_RQSTS:499
	refused 'both need counter 0' ITLB_MISS_RETIRED MEM_LOAD_RETIRED
	;;
'6 61 ')
	check_driver Broadwell is i386/broadwell 4
	named CPU_CLK_UNHALTED:100000:0:1:1 0x3c
	named uops_issued:2000003:stall_cycles 0x180010e
	refused 'cannot sample it precisely' inst_retired.prec_dist
	numbered 14 1 $((0x1c00100)) 0x180010e
	refused 'not unique; name one of: any, stall_cycles' uops_issued:2000003:0x1
	;;
'15 4 ')
	check_driver "Pentium 4" is i386/p4 8
	named INSTR_RETIRED:100000:1:1:1 0x4c00020000000000
	named 64BIT_MMX_UOP 0x2900000000000000
	numbered 35 1 0 0x4c00020000000000
	numbered 0x1a 0x8000 0 0x2d00000000000000
	refused 'the NMI watchdog' BSQ_CACHE_REFERENCE
	refused 'rejects this bit' MACHINE_CLEAR::0x40
	;;
'6 106 ' | '6 134 ')
	check_driver "Ice Lake" is i386/icelakex 8
	named CPU_CLK_UNHALTED:100000:0:1:1 0x3c
	named MEM_LOAD_RETIRED.L3_MISS 0x20d1
	named ocr.demand_data_rd.any_response 0x1b7 0x10001
	named mem_trans_retired.load_latency_gt_4 0x1cd 0x4 2
	numbered 0xd1 0x20 0 0x20d1
	;;
'25 1 ')
	check_driver "EPYC Milan" is x86-64/zen3 6
	named CPU_CLK_UNHALTED:100000:0:1:1 0x76
	named ic_tag_hit_miss.instruction_cache_miss 0x10000188e
	numbered 0x18e 0x18 0 0x10000188e
	;;
*)
	skip "known CPU" "this test is for the CPUs on its Boot lines"
	;;
esac
finish
