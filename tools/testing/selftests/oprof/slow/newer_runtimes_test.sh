#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The runtimes that Debian 12 lacks, from conda-forge. It needs micromamba on PATH.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"

command -v micromamba >/dev/null || die "this test needs micromamba"
for package in dotnet-sdk=8 nodejs=24 py-spy python=3.12 python=3.13 python=3.14; do
	# An environment knows its own path, so it cannot be made elsewhere and moved.
	prefix=$CACHE/conda/${package/=/-}
	[ -e "$prefix/.complete" ] ||
		micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$package" >&2
	touch "$prefix/.complete"
done
GUEST=x86 CONDA=$CACHE/conda PYTHONPATH=$OPROF_SELFTESTS/host \
	exec python3 "$OPROF_SELFTESTS/host/newer_runtimes.py"
