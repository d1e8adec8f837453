#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Every fuzz target builds, and survives its seeds and its past findings.

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

for source in "$OPROF_SELFTESTS"/fuzz/*.c; do
	target=$(basename "$source" .c)
	check "$target" make -s -C "$OPROF_SELFTESTS/fuzz" replay TARGETS="$target"
done
finish
