# SPDX-License-Identifier: GPL-2.0
specific_ss.add(files('bank.c'))
specific_ss.add(when: 'TARGET_X86_64', if_true: files('x86.c', 'intel.c', 'netburst.c', 'amd.c'))
specific_ss.add(when: 'TARGET_MIPS', if_true: files('mips.c'))
