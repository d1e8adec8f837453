# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's stock 6.1, the oldest supported kernel.

# shellcheck source=tools/testing/selftests/oprof/qemu/guests/x86.sh
. "$HERE/guests/x86.sh"
KERNEL=(use_stock_kernel amd64)
