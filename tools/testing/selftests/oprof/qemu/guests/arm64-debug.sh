# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The newest kernel, with lockdep, KASAN, kmemleak and fault injection.

# shellcheck source=tools/testing/selftests/oprof/qemu/guests/arm64.sh
. "$HERE/guests/arm64.sh"
KERNEL=(use_grafted_kernel m "$NEWEST_KERNEL" "$HERE"/configs/{base,arm64,debug}.config)
: "${MEM:=2048}" "${TIMEOUT:=7200}"
# Tracking every allocation is slow, and of the tests only one looks for leaks.
[[ -z ${TESTS:-} || $TESTS == *stress_test* ]] || BOOT_ARGS+=" kmemleak=off"
