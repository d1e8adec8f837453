# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's stock 6.12, with the driver as a module.

PACKAGE_LIST=x86
DEBIAN_ARCH=amd64
TRIPLET=x86_64-linux-gnu
KBUILD_ARGS=()
KERNEL=(use_stock_kernel 6.12-amd64)

[ "${CPU:-}" != pentium4 ] || CPU=qemu64,vendor=GenuineIntel,family=15,model=4
[ "$PMU" = 0 ] || CPU=${CPU:-Broadwell},pmu=on
QEMU=(qemu-system-x86_64 -M pc -cpu "${CPU:-qemu64}")
VIRTIO_BUS=pci
# Emulated clocks disagree whenever the host is busy.
BOOT_ARGS="console=ttyS0 no_timer_check tsc=reliable watchdog_thresh=60 cryptomgr.notests"
