# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's 6.12 with PREEMPT_RT.

# shellcheck source=tools/testing/selftests/oprof/qemu/guests/x86.sh
. "$HERE/guests/x86.sh"
KERNEL=(use_stock_kernel 6.12-rt-amd64)
