# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's 6.1 for 32-bit Arm.

PACKAGE_LIST=arm
DEBIAN_ARCH=armhf
TRIPLET=arm-linux-gnueabihf
KBUILD_ARGS=(ARCH=arm "CROSS_COMPILE=$TRIPLET-")
KERNEL=(use_stock_kernel armmp)

# Without LPAE, the kernel cannot reach PCI above 4 GiB.
QEMU=(qemu-system-arm -M "virt,highmem=off" -cpu "${CPU:-cortex-a15}")
VIRTIO_BUS=pci
BOOT_ARGS="console=ttyAMA0 cryptomgr.notests"
