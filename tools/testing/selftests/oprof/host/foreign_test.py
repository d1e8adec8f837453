#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# What a 32-bit board records, by the tool or by cat, is reported on this machine.
# Guests: mips

import unittest

import ktap
from naming import SPLIT, Report, build, in_guest

SCRIPT = '''
echo 1 >/sys/module/oprof/parameters/timer
oprof record -F 1000 -o /out/recording -- ./split 300
cd /dev/oprofile
echo 1000 >counters/0/frequency
echo 1 >reset
echo 1 >enable
/test/split 300
echo 0 >enable
cat profile >/out/profile
cat buffer >/out/buffer
'''


class Foreign(unittest.TestCase):
    def test_shares_by_name(self):
        # That pass would take an instruction out of just one of the two loops.
        program = build('root/test/split', *SPLIT, '-fno-ivopts', compiler='mipsel-linux-gnu-gcc')
        # With the packaged QEMU, the guest's idea of its speed depends on the host's load.
        in_guest(SCRIPT, [program], ICOUNT=1, PMU=1)
        for name in 'recording', 'profile', 'buffer':
            with self.subTest(name):
                report = Report('-i', f'out/{name}', '--sysroot', 'root')
                heavy, light = report.shares['three_quarters'], report.shares['quarter']
                ktap.comment(f'{name}: {heavy}% and {light}%')
                self.assertGreater(report.samples['three_quarters'] + report.samples['quarter'],
                                   500)
                self.assertGreater(heavy, 60)
                self.assertAlmostEqual(100 * heavy / (heavy + light), 75, delta=2)
                if name != 'buffer':
                    self.assertIn('timer', report.text)


ktap.main()
