# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The benchmark's settings, from the environment. To be sourced after cache.sh.

# choose VARIABLE CHOICE...: all the choices, unless the variable names some.
choose()
{
	local -n chosen=$1
	local word

	for word in ${chosen:=${*:2}}; do
		[[ " ${*:2} " == *" $word "* ]] || die "$1: $word is not one of: ${*:2}"
	done
}

choose CASES flat command rejected stacks tables timer exec wide dwarf cpython python switch passed
choose PROFILERS driver oprof untimed perf bpftrace
[[ ${SCALE:=1} =~ ^[1-9][0-9]*$ ]] || die "SCALE=$SCALE is not a whole number"
