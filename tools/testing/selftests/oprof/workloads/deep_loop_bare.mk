# SPDX-License-Identifier: GPL-2.0
deep_loop_bare-flags := -fomit-frame-pointer
