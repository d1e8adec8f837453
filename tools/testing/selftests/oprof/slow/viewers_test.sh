#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# speedscope and the Firefox Profiler, as their makers publish them on npm, read our exports.
# The latter needs a newer Node than Debian 12's, so this needs micromamba on PATH.

# shellcheck source=scripts/lib.sh
. "$OPROF_TOP/scripts/lib.sh"

packages=(speedscope@1.25.0 @firefox-devtools/profiler-cli@0.10.0)
viewers=$CACHE/viewers/$(echo "${packages[*]}" | tr -c 'a-z0-9.\n' -)
PATH=$viewers/bin:$PATH
if [ ! -e "$viewers/.complete" ]; then
	command -v micromamba >/dev/null || die "this test needs micromamba"
	micromamba create -q -y -p "$viewers" --override-channels -c conda-forge nodejs=24 >&2
	npm install --global --prefix "$viewers" --ignore-scripts --no-audit --no-fund \
		"${packages[@]}" >&2
	touch "$viewers/.complete"
fi
SPEEDSCOPE=$viewers/lib/node_modules/speedscope/dist/release/index.html \
	PYTHONPATH=$OPROF_SELFTESTS/host exec python3 "$OPROF_SELFTESTS/host/viewers.py"
