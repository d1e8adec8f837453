#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# Guests: x86 arm64
"""A guest that is stopped for a third of the time, as on a busy host."""

import json
import os
import random
import signal
import subprocess
import time
import unittest
from pathlib import Path
from select import select

import ktap

TOP = Path(os.environ['OPROF_TOP'])
GUEST = os.environ['GUEST']
TRIPLET = {'x86': 'x86_64-linux-gnu', 'arm64': 'aarch64-linux-gnu'}[GUEST]
SCRIPT = """
cd /dev/oprofile
echo 0 >filter/cpus
echo 1 >enable
echo begin
until [ "$(cat stats/sample_stored)" -ge 6000 ]; do
    taskset -c 0 three_to_one 20
done
echo 0 >enable
echo end
cat profile >/out/profile
"""


def emulator_below(pid):
    for child in Path(f'/proc/{pid}/task/{pid}/children').read_text().split():
        if Path(f'/proc/{child}/comm').read_text().startswith('qemu-system'):
            return int(child)
        if found := emulator_below(child):
            return found
    return None


def steal_until_output(make):
    emulator = emulator_below(make.pid)
    while not select([make.stdout], [], [], random.uniform(0.01, 0.05))[0]:
        os.kill(emulator, signal.SIGSTOP)
        time.sleep(0.015)
        os.kill(emulator, signal.SIGCONT)


class StolenTime(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        Path('script').write_text(SCRIPT)
        with subprocess.Popen(['make', '-s', '-C', TOP, 'vm', f'GUEST={GUEST}',
                               f'SCRIPT={Path.cwd()}/script', f'OUT={Path.cwd()}'],
                              stdout=subprocess.PIPE, bufsize=0) as make:
            assert make.stdout.readline() == b'begin\n'
            steal_until_output(make)
            assert make.stdout.read() == b'end\n'
        assert make.returncode == 0
        report = subprocess.check_output(['oprof', 'report', '-i', 'profile', '--json',
                                          '--sysroot', TOP / 'build' / TRIPLET])
        cls.shares = {row['function']: row['self'][0]['percent']
                      for row in json.loads(report)['rows']}
        cls.text = Path('profile').read_text()
        print('#', list(cls.shares.items())[:5])

    def test_the_split_is_true(self):
        three, one = self.shares['three_parts'], self.shares['one_part']
        self.assertAlmostEqual(100 * three / (three + one), 75, delta=2)

    def test_the_stolen_time_is_a_row_of_its_own(self):
        # The host may take more.
        self.assertGreater(self.shares['[late]'], 28)
        self.assertEqual(set(list(self.shares)[:3]), {'[late]', 'three_parts', 'one_part'})

    def test_it_is_counted_and_is_no_throttling(self):
        rows = [line.split('\t') for line in self.text.splitlines() if line[0] != '#']
        late = sum(int(row[0]) for row in rows if row[2:4] == ['[late]', '[late]'])
        self.assertIn(f'\tlate={late}\t', self.text)
        self.assertIn('\tthrottled=0\t', self.text)


ktap.main()
