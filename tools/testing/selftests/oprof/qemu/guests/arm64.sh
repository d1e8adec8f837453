# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# 6.12 with the driver built in. Counters overflow, and do so as NMIs.

PACKAGE_LIST=arm64
DEBIAN_ARCH=arm64
TRIPLET=aarch64-linux-gnu
KBUILD_ARGS=(ARCH=arm64 "CROSS_COMPILE=$TRIPLET-")
KERNEL=(use_grafted_kernel y 6.12 "$HERE"/configs/{base,arm64,bpftrace,6.12}.config)

QEMU=(qemu-system-aarch64 -M "virt,gic-version=3" -cpu "${CPU:-cortex-a57}")
VIRTIO_BUS=device
# KASLR would turn page table isolation on, which is slow to emulate.
BOOT_ARGS="console=ttyAMA0 irqchip.gicv3_pseudo_nmi=1 kpti=0"
