#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# What a 32-bit board records, by the tool or by cat, is reported on this machine.
# Guests: mips

import unittest

import ktap
from naming import SPLIT, Report, build, in_guest

SCRIPT = '''
oprof record -F 5000 -o /out/recording -- ./split 120
cd /dev/oprofile
echo 5000 >counters/0/frequency
echo 1 >reset
echo 1 >enable
/test/split 120
echo 0 >enable
cat profile >/out/profile
cat buffer >/out/buffer
'''


class Foreign(unittest.TestCase):
    def test_shares_by_name(self):
        # That pass would take an instruction out of just one of the two loops.
        program = build('root/test/split', *SPLIT, '-fno-ivopts', compiler='mipsel-linux-gnu-gcc')
        in_guest(SCRIPT, [program], ICOUNT=1)
        for name in 'recording', 'profile', 'buffer':
            with self.subTest(name):
                report = Report('-i', f'out/{name}', '--sysroot', 'root')
                heavy, light = report.samples['three_quarters'], report.samples['quarter']
                ktap.comment(f'{name}: {heavy} and {light} samples')
                self.assertGreater(heavy + light, 300)
                self.assertGreater(report.shares['three_quarters'], 60)
                # Five standard deviations: this guest's runs differ, even with ICOUNT.
                self.assertAlmostEqual(100 * heavy / (heavy + light), 75,
                                       delta=5 * (75 * 25 / (heavy + light)) ** 0.5)
                if name != 'buffer':
                    self.assertIn('timer', report.text)


ktap.main()
