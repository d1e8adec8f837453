#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# deb.sh [FOLDER]: build the Debian packages there, from a copy of the sources.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

output=${1:-$TOP/build/deb}
mkdir -p "$output"
copy_sources "$TOP" "$output/source" --exclude={/.git,/build}
cd "$output/source"
: >../build.log
quietly ../build.log dpkg-buildpackage --build=binary --no-sign --jobs="$JOBS"
ls "$output"/*.deb
