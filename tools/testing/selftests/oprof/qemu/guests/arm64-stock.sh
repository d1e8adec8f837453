# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's 6.12 for arm64, whose ftrace needs every function aligned.

# shellcheck source=tools/testing/selftests/oprof/qemu/guests/arm64.sh
. "$HERE/guests/arm64.sh"
KERNEL=(use_stock_kernel 6.12-arm64)
VIRTIO_BUS=pci
BOOT_ARGS="console=ttyAMA0 kpti=0 cryptomgr.notests"
