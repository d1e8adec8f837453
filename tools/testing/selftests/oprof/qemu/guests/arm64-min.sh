# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A small board's kernel: no perf events, modules, symbols, cgroups or debugfs.

# shellcheck source=tools/testing/selftests/oprof/qemu/guests/arm64.sh
. "$HERE/guests/arm64.sh"
KERNEL=(use_grafted_kernel y 6.12 "$HERE"/configs/{base,6.12}.config)
