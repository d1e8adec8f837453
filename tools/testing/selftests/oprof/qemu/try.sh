# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# "make try", in a guest that sees the host's files: profile $2 from folder $1.

command=${2:-xz -6 -c /usr/bin/bash >/dev/null}

[ -d "$1" ] || { mkdir -p "$1" && /busybox/mount -o bind "/host$1" "$1"; }
cd "$1" || exit

printf '$ oprof record -- %s\n' "$command"
oprof record -o /out/oprof.data -- sh -c "$command"
status=$?
echo '$ oprof report -n 15'
oprof report -n 15 -i /out/oprof.data && exit $status
