#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Counter overflows arrive by NMI on every CPU, with the driver set up by echo
# and read by cat.
#
# Guests: arm64 arm64-debug
# Boot:
# Boot: SMP=4

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$(dirname "$0")/ktap.sh"
# shellcheck source=tools/testing/selftests/oprof/lib/driver.sh
. "$(dirname "$0")/lib/driver.sh"

cpus=$(seq 0 $(($(nproc) - 1)))

every_busy_cpu()
{
	echo CPU_CYCLES >counters/0/event
	echo 1000000 >counters/0/count
	echo cpu >separate
	echo 1 >enable
	for cpu in $cpus; do
		taskset -c "$cpu" count_down 100000000 &
	done
	wait
	echo 0 >enable
	equal source nmi "$(field counters/0/status source)"
	for cpu in $cpus; do
		samples=$(sum_profile 1 "\$4 ~ /count_down/ && \$9 == $cpu")
		echo "CPU $cpu: $samples samples"
		[ "$samples" -gt 0 ]
	done
	statistics_add_up
}

# share_with_irqs_off EVENT: of the module's samples, the percentage in its masked loop.
share_with_irqs_off()
{
	echo 1 >reset
	echo "$1:1000000" >counters/0/event
	echo 1 >enable
	for _ in $(seq 40); do
		echo 3000000 >/sys/module/test_irqs_off/parameters/turns
	done
	echo 0 >enable
	# shellcheck disable=SC2016 # for awk
	echo $((100 * $(sum_profile 1 '$5 ~ /^spin_with_irqs_off\+/') /
		$(sum_profile 1 '$4 == "[test_irqs_off]"')))
}

# The timer is the control: it shows that interrupts really are off there.
code_with_interrupts_off()
{
	modprobe test_irqs_off
	by_nmi=$(share_with_irqs_off CPU_CYCLES)
	by_timer=$(share_with_irqs_off TIMER)
	rmmod test_irqs_off
	echo "sampled where it runs: $by_nmi% by NMI, $by_timer% by timer"
	# Masking and unmasking are slow to emulate, and take some of the samples.
	[ "$by_nmi" -ge 75 ]
	[ "$by_timer" = 0 ]
}

orders()
{
	awk 'function permute(done, left,    n, word, i, j, rest) {
		n = split(left, word)
		if (!n)
			print done
		for (i = 1; i <= n; i++) {
			rest = ""
			for (j = 1; j <= n; j++)
				if (j != i)
					rest = rest " " word[j]
			permute(done " " word[i], rest)
		}
	}
	BEGIN { permute("", "event=CPU_CYCLES unit_mask=0 count=777777 kernel=0 user=1") }'
}

# It starts from other values, so that each of the five writes is needed.
programmed_after()
{
	echo TIMER:55555:1:1:0 >counters/0/event
	for write; do
		echo "${write#*=}" >"counters/0/${write%=*}"
	done
	echo 1 >enable
	awk '/^(name|config|count|kernel|user):/ { printf "%s ", $0 } END { print "" }' \
		counters/0/status
	echo 0 >enable
}

any_order_of_writes()
{
	orders | sort -u | while read -r order; do
		# shellcheck disable=SC2086 # five words
		programmed_after $order
	done | uniq -c | sed 's/^ *//; s/ $//' >/tmp/results
	cat /tmp/results
	equal result '120 name: CPU_CYCLES config: 0x11 count: 777777 kernel: 0 user: 1' \
		"$(cat /tmp/results)"
}

cd /dev/oprofile || exit
check_driver "every busy CPU is sampled by NMI" every_busy_cpu
check_driver "code with interrupts off is sampled where it runs" code_with_interrupts_off
check_driver "the five files work in all 120 orders" any_order_of_writes
finish
