#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# "oprof stat", ocount and operf on emulated counters, where each instruction takes one cycle.
#
# Guests: x86-old arm64
# Boot: GUEST=arm64 ICOUNT=1 FULL_TOOL=1 PACKAGES="tmux libc-bin"
# Extra-boot: GUEST=x86-old PMU=1 ICOUNT=1 CPU=Broadwell

# shellcheck source=ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"
# shellcheck source=lib/record.sh
. "$(dirname "$0")/lib/record.sh"
# shellcheck source=lib/stat.sh
. "$(dirname "$0")/lib/stat.sh"

TURNS=100000000
# A turn is a subtraction and a branch.
INSTRUCTIONS=$((2 * TURNS))

case $GUEST in
arm64*)	cycles=CPU_CYCLES ;;
*)	cycles=CPU_CLK_UNHALTED ;;
esac

by_this_cpus_names()
{
	count -e "$cycles":::0:1,INST_RETIRED:::0:1 -- count_down "$TURNS"
	equal status counted "$(value INST_RETIRED status)"
	within 0.1 instructions "$INSTRUCTIONS" "$(value INST_RETIRED count)"
	equal metric ipc "$(value INST_RETIRED metric)"
	between 0.99 1.01 IPC "$(value INST_RETIRED metric_value)"
}

# More than either CPU has counters.
twelve()
{
	yes "$1" | head -n 12 | xargs | tr ' ' ,
}

multiplexed()
{
	count -e "$(twelve instructions:::0:1)" -- count_down "$TURNS"
	equal statuses scaled "$(value instructions status | sort -u)"
	for raw in $(value instructions raw); do
		between 1 $((INSTRUCTIONS * 3 / 4)) 'the count before scaling' "$raw"
	done
	for scaled in $(value instructions count); do
		within 2 instructions "$INSTRUCTIONS" "$scaled"
	done
	exits 0 oprof stat -e "$(twelve instructions)" -- count_down $((TURNS / 4))
	said '(scaled from '
}

no_turn()
{
	exits 0 oprof stat -e "$(twelve instructions),$(twelve instructions)" -- count_down 1
	grep 'not counted  instructions  *it never had its turn' errors
	! grep ' 0  instructions' errors
}

miss_rate()
{
	count -e branches:::0:1,branch-misses:::0:1 -- count_down $((TURNS / 10))
	within 2 branches $((TURNS / 10)) "$(value branches count)"
	# The emulator makes up one miss for every 8 cycles.
	within 2 'misses in percent' 25 "$(value branch-misses metric_value)"
}

by_ocount()
{
	ocount -e "$cycles",INST_RETIRED::0:1 count_down "$TURNS" >output
	cat output
	grep -q '^Event counts (actual) for /.*/count_down:$' output
	within 0.1 instructions "$INSTRUCTIONS" \
		"$(awk '$1 == "INST_RETIRED::0:1" && $3 == "100.00" { print $2 }' output | tr -d ,)"
	ocount -b count_down 1 | grep '^cycles,[1-9]'
	ocount -e "$(twelve INST_RETIRED)" count_down $((TURNS / 4)) | grep '^Event counts (scaled)'
}

by_operf()
{
	operf -e "$cycles":100000:0:0:1 count_down "$TURNS"
	opreport -l >output
	cat output
	grep -q "^Counted $cycles events .* count 100000$" output
	within 2 samples $((INSTRUCTIONS / 100000)) "$(awk '$NF == "main" { print $1 }' output)"
}

masks()
{
	exits 0 ocount -V -e ld_blocks:no_sr,ld_blocks:0x2 count_down 1000
	said 'ld_blocks.no_sr is type=4 config=0x803 '
	# The default mask is left out of the name.
	said 'ld_blocks is type=4 config=0x203 '
}

for name in by_this_cpus_names multiplexed no_turn by_ocount; do
	check $name in_empty_directory $name
done
check_tool by_operf by_operf
# QEMU's Arm counters have no other events.
if [ $cycles = CPU_CLK_UNHALTED ]; then
	check miss_rate in_empty_directory miss_rate
	check masks in_empty_directory masks
fi
finish
