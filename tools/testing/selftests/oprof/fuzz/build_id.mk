# SPDX-License-Identifier: GPL-2.0
build_id-sources := drivers/oprof/store/build_id.c
