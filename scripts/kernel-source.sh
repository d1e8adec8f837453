#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kernel-source.sh [VERSION]: print the path of a cached, pristine kernel tree.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel_source "${1:-6.12}"
