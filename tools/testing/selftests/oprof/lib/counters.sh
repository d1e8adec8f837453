# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
#
# For tests of the emulated counters. Needs lib/driver.sh. For this CPU, it sets:
#
#   own           a spec from its table, with a count and a mask, that takes about 1 ms
#   cycles        its name for cycles
#   instructions  and for instructions
#   too_many      events that cannot be counted together
#   refusal       and why not
#   arrival       how its overflows come

# No count divides a tick, or the samples would keep falling into its handler.
cycles=CPU_CLK_UNHALTED arrival=nmi
case $(cat /dev/oprofile/cpu_type) in
i386/core_2)
	own=L2_RQSTS:107071:0x4f instructions=INST_RETIRED.ANY_P
	too_many='ITLB_MISS_RETIRED MEM_LOAD_RETIRED' refusal='both need counter 0'
	;;
i386/broadwell)
	own=ld_blocks:107071:no_sr instructions=INST_RETIRED
	too_many='l1d_pend_miss cycle_activity.cycles_l1d_pending' refusal='both need counter 2'
	;;
i386/p4)
	own=GLOBAL_POWER_EVENTS:857011:0x1 cycles=GLOBAL_POWER_EVENTS instructions=INSTR_RETIRED
	# They have counters enough, but one ESCR between them.
	too_many='MEMORY_COMPLETE LOAD_PORT_REPLAY' refusal='no counter is free for LOAD_PORT_REPLAY'
	;;
x86-64/zen3)
	own=ic_tag_hit_miss:107071:instruction_cache_miss instructions=ex_ret_instr
	# The NMI watchdog has the sixth.
	too_many='cycles instructions branches branch-misses cache-misses cache-references'
	refusal='no counter is free for cache-references'
	;;
mips/34K)
	own=ITLB_MISSES:107071:0 cycles=CYCLES instructions=INSTRUCTIONS arrival=irq
	too_many='ITLB_ACCESSES DTLB_ACCESSES L2_MISSES' refusal='do not fit into counters 0, 2'
	;;
*)
	fail 'Bail out! this test is for the CPUs on its Boot lines'
	;;
esac

split_work='three_to_one 4 10000000'

# near POINTS WHAT EXPECTED FOUND: two percentages.
near()
{
	awk -v limit="$1" -v what="$2" -v expected="$3" -v found="$4" 'BEGIN {
		printf "%s: %.1f%% for %.1f%%\n", what, found, expected
		exit !(found - expected <= limit && expected - found <= limit)
	}'
}

# share_of_three_parts EVENT: with no symbols at hand, tell three_to_one's loops apart by
# the widest gap between its hot places. The larger of the two is three_parts().
share_of_three_parts()
{
	awk -F '\t' -v event="$1" 'index($2, event) == 1 && $4 ~ /three_to_one$/ && $1 > 3 {
		print $5 + 0, $6
	}' /dev/oprofile/profile | sort -n | awk '{
		if (NR > 1 && $1 - last > widest) {
			widest = $1 - last
			below = sum
		}
		last = $1
		sum += $2
	} END { print 100 * (2 * below > sum ? below : sum - below) / sum }'
}
