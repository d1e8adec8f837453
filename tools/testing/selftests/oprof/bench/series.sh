#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# series.sh OPROF: the time and memory that a report over 1,000 intervals takes. They are
# of python3 with whole stacks in the x86 guest; the report then runs on this machine.

set -eu
here=$(realpath "$(dirname "$0")")
oprof=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/script" <<'END'
oprof record -q -a -g -F 2000 --rotate 200ms --keep 1000 -o /out/p -- sh -c \
	'until [ "$(ls /out | wc -l)" -ge 1000 ]; do python3 wide.py 1; done'
END
make -s -C "$here/../../../../.." vm HOSTFS=1 MEM=2048 SCRIPT="$work/script" \
	FILES="$here/wide.py" OUT="$work/spool" >&2

echo "$(find "$work/spool" -name samples | wc -l) intervals, $(du -sh "$work/spool" | cut -f 1)"
command time -f '%e s, %U s of it in user mode, %M KiB' "$oprof" report -n 5 -i "$work/spool"
