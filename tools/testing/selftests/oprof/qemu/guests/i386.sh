# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Debian's 6.1 for 32-bit PCs, which is what a Pentium 4 or a Core 2 usually runs.

# shellcheck source=tools/testing/selftests/oprof/qemu/guests/x86.sh
. "$HERE/guests/x86.sh"
PACKAGE_LIST=i386
DEBIAN_ARCH=i386
TRIPLET=i686-linux-gnu
KBUILD_ARGS=(ARCH=x86 "CROSS_COMPILE=$TRIPLET-")
KERNEL=(use_stock_kernel 686-pae)
