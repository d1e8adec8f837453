#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# A recording's kernel names hold after a reboot has moved the kernel.
# Guests: x86

import unittest
from pathlib import Path

import ktap
from naming import in_guest

# The cache outlives the boot, as a home folder would. The vDSO's names are in it.
ENTER = 'cd {}\nexport OPROF_CACHE=$PWD/cache\n'
RECORD = 'oprof record -o data -- dd if=/dev/zero of=/dev/null count=100000 2>/dev/null\n'
REPORT = 'oprof report -i data >/out/report\ngrep -w _stext /proc/kallsyms\n'


class Reboot(unittest.TestCase):
    def test_the_report_is_the_same(self):
        base = in_guest(ENTER.format('/out') + RECORD + REPORT, [], SMP=1)
        before = Path('out').rename('before')
        # One boot in some hundreds lands on the same address.
        self.assertTrue(any(in_guest(ENTER.format('before') + REPORT, [before], SMP=1) != base
                            for _ in range(3)))
        self.assertRegex(Path('out/report').read_text(), r'\[kernel\] +\w*(read|syscall)')
        self.maxDiff = None
        self.assertEqual(Path('out/report').read_text(), (before / 'report').read_text())


ktap.main()
