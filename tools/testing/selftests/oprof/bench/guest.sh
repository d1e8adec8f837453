#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# guest.sh CASES PROFILERS SCALE: make the guest repeatable, and measure.

set -e
if [ -e root.tar ]; then
	mkdir /debian
	tar -x -f root.tar -C /debian
	rm root.tar
	mount -o bind /debian/usr /usr
fi
echo 0 >/proc/sys/kernel/randomize_va_space
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
# Keeps few free pages on the CPU's own list, where they would count as used.
echo 100000 >/proc/sys/vm/percpu_pagelist_high_fraction
export FULL_OPROF=oprof
[ ! -e oprof ] || FULL_OPROF=/test/oprof
FLOOR=/modules/bench_floor.ko sh /test/measure.sh "$@" >/out/runs
