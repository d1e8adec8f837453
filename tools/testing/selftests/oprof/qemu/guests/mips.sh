# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's 6.1 for the Malta board: 32 bits, one CPU.

PACKAGE_LIST=mips
DEBIAN_ARCH=mipsel
TRIPLET=mipsel-linux-gnu
KBUILD_ARGS=(ARCH=mips "CROSS_COMPILE=$TRIPLET-")
KERNEL=(use_stock_kernel 4kc-malta)

QEMU=(qemu-system-mipsel -M malta -cpu "${CPU:-34Kf}" -vga none)
# The kernel times the CPU by this clock. See perfmon/patches/5-malta-clock.patch.
[ "$PMU" = 0 ] || QEMU+=(-rtc clock=vm)
VIRTIO_BUS=pci
BOOT_ARGS="console=ttyS0 cryptomgr.notests"
SMP=1
# When it skips idle time, QEMU 7.2 locks up in about one boot out of three.
ICOUNT_SLEEP=on
