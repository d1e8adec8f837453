# SPDX-License-Identifier: GPL-2.0
"""Nothing but a complete, clean run of a test counts as a pass."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

import ktap

SELFTESTS = Path(os.environ['OPROF_SELFTESTS'])
sys.path.insert(0, str(SELFTESTS / 'runner'))
from verdict import allowed_skips, judge  # noqa: E402


def outcomes(output, status=0, skips=()):
    return [case.outcome for case in judge(output, status, list(skips))]


def outcomes_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, cwd=SELFTESTS / 'host')
    return outcomes(done.stdout, done.returncode)


class Verdicts(unittest.TestCase):
    def test_each_case_counts(self):
        self.assertEqual(outcomes('1..2\nok 1 a\n# ok 9 x\nnot ok 2 b\n', 1), ['passed', 'failed'])

    def test_silence_fails(self):
        self.assertEqual(outcomes(''), ['failed'])
        self.assertEqual(outcomes('1..0 # SKIP no driver\n'), ['failed'])

    def test_an_early_end_fails(self):
        self.assertEqual(outcomes('1..2\nok 1 a\n'), ['passed', 'failed'])
        self.assertEqual(outcomes('ok 1 a\n'), ['passed', 'failed'])
        self.assertEqual(outcomes('1..1\nok 1 a\n', None), ['passed', 'failed'])

    def test_a_bad_exit_status_fails(self):
        self.assertEqual(outcomes('1..1\nok 1 a\n', 139), ['passed', 'failed'])

    def test_a_skip_fails_unless_listed_for_that_test(self):
        Path('skips').write_text('a_test: pmu.*  # no PMU\nb_test: *  # why\n')
        output = '1..2\nok 1 pmu.nmi # SKIP no PMU\nok 2 timer # SKIP lazy\n'
        self.assertEqual(outcomes(output, 0, allowed_skips(Path('skips'), 'a_test')),
                         ['skipped', 'failed'])


class Helpers(unittest.TestCase):
    def test_a_shell_case_fails_at_its_first_failing_command(self):
        script = '. ../ktap.sh; f() { false; true; }; check a f; check b true; finish'
        self.assertEqual(outcomes_of('sh', '-c', script), ['failed', 'passed'])

    def test_a_python_case_fails_with_its_subtest(self):
        script = ('import ktap, unittest\n'
                  'class T(unittest.TestCase):\n'
                  '  def test_a(self):\n'
                  '    with self.subTest(): self.fail()\n'
                  '  def test_b(self): pass\n'
                  'ktap.main()')
        self.assertEqual(outcomes_of(sys.executable, '-c', script), ['failed', 'passed'])


ktap.main()
