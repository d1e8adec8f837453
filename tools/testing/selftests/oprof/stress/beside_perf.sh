#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Some ordeals while perf samples too. It comes from a shared folder, which would not
# survive the others' suspend.

set -e
echo "# $GUEST, beside perf record"
STRESS_SECONDS=3 perf record -a -g -F 200 --buildid-mmap -o /tmp/perf.data -- \
	stress_test -t processes -t mappings
perf report --stats -i /tmp/perf.data | grep -m 1 'SAMPLE events: *[1-9]'
