# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# All of the shell helpers, for scripts that handle kernels. To be sourced.

# shellcheck source=scripts/cache.sh
. "$(dirname "${BASH_SOURCE[0]}")/cache.sh"
# shellcheck source=scripts/debian.sh
. "$TOP/scripts/debian.sh"
# shellcheck source=scripts/kbuild.sh
. "$TOP/scripts/kbuild.sh"
# shellcheck source=scripts/sources.sh
. "$TOP/scripts/sources.sh"
# shellcheck source=scripts/qemu.sh
. "$TOP/scripts/qemu.sh"
