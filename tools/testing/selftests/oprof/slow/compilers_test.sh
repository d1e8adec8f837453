#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# clang and Go optimize by our exports. Debian 12's Go has no -pgo, so this needs
# micromamba on PATH.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"

prefix=$CACHE/conda/go-nocgo-1.26
if [ ! -e "$prefix/.complete" ]; then
	command -v micromamba >/dev/null || die "this test needs micromamba"
	micromamba create -q -y -p "$prefix" --override-channels -c conda-forge go-nocgo=1.26 >&2
	touch "$prefix/.complete"
fi
GUEST=x86 GO=$prefix/bin/go PYTHONPATH=$OPROF_SELFTESTS/host \
	exec python3 "$OPROF_SELFTESTS/host/compilers.py"
