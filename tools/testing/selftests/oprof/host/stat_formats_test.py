#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What needs no counter of "oprof stat", ocount and operf: formats, ratios and refusals."""

import csv
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

import ktap
import naming

TOOL = Path(os.environ['OPROF_TOP'], 'tools/oprof')
FIXTURES = naming.PROGRAMS.parent / 'fixtures/v1'


def setUpModule():
    global FORMATS
    sources = ('stat/data', 'stat/metrics', 'stat/text', 'util/alloc', 'util/error', 'util/escape')
    FORMATS = naming.build('formats', '-O0', naming.PROGRAMS / 'stat_formats.c', '-D_GNU_SOURCE',
                           f'-I{TOOL}', f'-iquote{TOOL}/../../drivers/oprof',
                           *(TOOL / f'{name}.c' for name in sources))


def printed(form):
    return naming.run(FORMATS, form).stdout


class Formats(unittest.TestCase):
    def test_version_1(self):
        for form in 'csv', 'json':
            self.assertEqual(printed(form), (FIXTURES / f'stat.{form}').read_text())

    def test_csv_and_json_say_the_same(self):
        rows = [{**report, **event} for report in map(json.loads, printed('json').splitlines())
                for event in report['events']]
        for row, cells in zip(rows, csv.DictReader(printed('csv').splitlines()), strict=True):
            for key, cell in cells.items():
                value = row.get(key)
                self.assertEqual(cell and type(value)(cell), '' if value is None else value, key)
        self.assertEqual(rows[0]['subject'], 'sh -c "a\tb"')

    def test_ratios_need_both_counts_in_the_same_modes(self):
        events = json.loads(printed('json').splitlines()[1])['events']
        self.assertEqual([event.get('metric_value') for event in events],
                         [0.75, 3, 2, None, None, 1.25, None, None, None, 0])

    def test_text(self):
        self.assertEqual(printed('text').splitlines(), [
            '# 0.500 to 2.500 s',
            '        1.500000 s  TIMER    0.75 CPUs',
            '# sh -c "a\\011b": 2.000000 s +- 0.50%, the mean of 3 runs',
            '        1.500000 s  TIMER               +-  1.50%  0.75 CPUs',
            '     4,500,000,000  CPU_CLK_UNHALTED    +-  0.25%  3.00 GHz',
            '     9,000,000,000  instructions        +-  0.00%  2.00 instructions per cycle',
            '     8,000,000,000  instructions:u      +-  0.00%',
            '         1,000,000  branches            +-  2.00%  (scaled from 25.0% of the time)',
            '            12,500  branch-misses       +-  3.00%  1.25% of branches',
            '       not counted  cache-references    a "reason", in words',
            '               999  cache-misses        +-  0.00%',
            '               400  L1D_CACHE           +-  0.00%',
            '                 0  L1D_CACHE_REFILL    +-  0.00%  0.00% of accesses'])


class CommandLines(naming.Case):
    def test_refusals(self):
        for status, command, words in (
            (2, 'oprof stat -e cyclse true', 'cycles'),
            (2, 'oprof stat -e cycles, true', 'no event is named'),
            (2, 'oprof stat -e none true', 'not an event'),
            (2, 'oprof stat -e cycles:::0:0 true', 'both 0'),
            (2, f'oprof stat -e {"TIMER," * 256}TIMER true', 'at most 256'),
            (2, 'oprof stat -r 2', 'needs a command'),
            (2, 'oprof stat -r 2 -I 10 true', 'cannot go with -r'),
            (2, 'oprof stat -a -p 1', 'cannot go with -p'),
            (2, 'oprof stat --csv --json true', 'one of them'),
            (2, 'oprof stat -C 1-0', 'not a list of CPUs'),
            (2, 'oprof stat -C 8000', 'CPU 8000 is not online'),
            (1, 'oprof stat -p 2000000000', 'no process 2000000000'),
            (1, 'oprof stat -o no/where true', 'cannot create no/where'),
            (1, 'ocount', 'either a command'),
            (1, 'ocount -s true', 'either a command'),
            (1, 'ocount -s -p 1', '-s cannot go with -p'),
            (1, 'ocount -c true', 'needs --system-wide'),
            (1, 'ocount -t -s', 'needs --process-list'),
            (1, 'ocount -r x', 'number of a thread'),
            (1, 'ocount -s -i 10:', 'milliseconds'),
            (1, 'ocount -e cycles:100000:0:1:1 true', 'with no count'),
            (1, 'ocount -e cycles:100000 true', 'takes no unit mask'),
            (1, 'ocount -z true', 'no option -z'),
            (1, 'operf', 'give one of'),
            (1, 'operf -s true', 'give one of'),
            (1, 'operf -p 2000000000', 'no process'),
            (1, 'operf -e cyclse:100000 true', 'cycles'),
            (1, 'operf -k nothing true', "cannot use 'nothing'"),
            (1, 'operf -d', 'needs a value'),
            (1, 'oparchive', '--output-directory'),
            (1, 'oparchive --session-dir none -o out', 'no samples in none/'),
        ):
            with self.subTest(command[:50]):
                done = subprocess.run(command.split(), capture_output=True, text=True)
                self.assertEqual((done.returncode, done.stdout), (status, ''))
                self.assertIn(words, done.stderr)
                self.assertEqual(os.listdir(), [])

    def test_help_and_manual_agree(self):
        for command in ['oprof', 'stat'], ['ocount'], ['operf'], ['oparchive']:
            text = naming.run(*command, '--help').stdout
            self.assertIn('Examples:', text)
            manual = (TOOL / f'Documentation/{"-".join(command)}.rst').read_text()
            for option in re.findall(r'--[a-z][a-z-]+', text):
                self.assertIn(option, manual, command)


ktap.main()
