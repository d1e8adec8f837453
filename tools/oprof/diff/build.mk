# SPDX-License-Identifier: GPL-2.0
report-srcs += diff/diff.c
