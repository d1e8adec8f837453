#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# setup.sh LIST...: install the Debian packages of scripts/packages/LIST that
# this machine lacks. None of them is a kernel.

set -euo pipefail

cd "$(dirname "$0")/packages"
if ! command -v dpkg-query >/dev/null; then
	echo "Not Debian: install the equivalents of $PWD/{${*// /,}} yourself." >&2
	exit 0
fi

mapfile -t missing < <(comm -23 <(sed 's/ *#.*//; /^$/d' "$@" | sort -u) \
	<(dpkg-query -Wf '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
[ ${#missing[@]} -gt 0 ] || exit 0

echo "  INSTALL ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600
	-o Dpkg::Use-Pty=0)
[ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
"${apt[@]}" update >&2 || echo "Some package lists are out of date; trying anyway." >&2
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
