#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""oprof export, in the formats of other tools."""

from pathlib import Path

import ktap
from naming import SPLIT, Case, build, build_id, identity, offset_of, oprof
from viewing import (ODD_NAMES, TREE, as_json, on_terminal, pprof, pprof_top, refusal, shown,
                     write_odd_names, write_stacks)


class Folded(Case):
    def test_rows(self):
        write_stacks({'a;main;f': 2, 'a;main': 1, 'b;[truncated];f': 4})
        self.assertEqual(oprof('export', '-i', 'stacks', '--format', 'folded').stdout,
                         'a;main_[k] 1000\na;main_[k];f_[k] 2000\nb;[truncated];f_[k] 4000\n')

    def test_the_event_leads_if_there_are_several(self):
        inputs = '-i', write_stacks({'a;f': 1}), '-i', write_stacks({'a;f': 2}, 'more', event='E')
        self.assertEqual(oprof('export', *inputs, '-f', 'folded').stdout,
                         'cycles;a;f_[k] 1000\nE;a;f_[k] 2000\n')
        self.assertEqual(oprof('export', *inputs, '-f', 'folded', '-e', 'E').stdout,
                         'a;f_[k] 2000\n')

    def test_odd_bytes(self):
        rows = oprof('export', '-i', write_odd_names(), '-f', 'folded').stdout.splitlines()
        names = (shown(name, ';\\') for name in ODD_NAMES)
        self.assertCountEqual(rows, [f'{name};{name}_[k] {n}' for n, name in enumerate(names, 1)])


class Destination(Case):
    def test_a_terminal_gets_a_file(self):
        text = on_terminal('export', '-i', write_stacks(TREE), '-f', 'pprof')
        self.assertEqual(text, 'oprof: wrote oprof.pb.gz\n')
        self.assertEqual(Path('oprof.pb.gz').read_bytes()[:2], b'\x1f\x8b')

    def test_failures_are_named_and_lose_nothing(self):
        before = Path(write_stacks(TREE)).read_text()
        self.assertIn('No space left', refusal('export', '-i', 'stacks', '-o', '/dev/full'))
        self.assertIn('is an input', refusal('export', '-i', 'stacks', '-o', './stacks'))
        self.assertIn('missing', refusal('export', '-i', 'missing', '-o', 'stacks'))
        self.assertEqual(Path('stacks').read_text(), before)


class Pprof(Case):
    def setUp(self):
        super().setUp()
        self.program = build('split', *SPLIT)
        main, quarter = (f'{self.program}+{offset_of(self.program, name):#x}'
                         for name in ('main', 'quarter'))
        write_stacks({**TREE, f'split;[tid:5/6];[cpu:0];{main};{quarter}': 60,
                      f'split;{main};read': 7},
                     header=[f'# image\tname={self.program}\t{identity(self.program)}'])
        oprof('export', '-i', 'stacks', '-o', 'one.pb.gz')

    def test_it_agrees_with_the_report(self):
        expected = {}
        for row in as_json('report', '-i', 'stacks', '--total')['rows']:
            own, total = expected.get(row['function'], (0, 0))
            expected[row['function']] = (own + row['self'][0]['samples'],
                                         total + row['total'][0]['samples'])
        self.assertEqual(pprof_top('one.pb.gz'), (167, expected))
        self.assertIn('of 167000 total', pprof('-top', 'one.pb.gz'))

    def test_mappings_lines_and_labels(self):
        raw = pprof('-raw', 'one.pb.gz')
        self.assertRegex(raw, f'Mappings\n1: .* {self.program} {build_id(self.program)} ')
        self.assertRegex(raw, r'quarter .*/split_quarter\.c:[56]')
        self.assertIn('comm:[split] cpu:[0] pid:[5] tid:[6]', raw)

    def test_profiles_merge(self):
        place = f'{self.program}+{offset_of(self.program, "quarter"):#x}'
        write_stacks({'b;g[first]': 1, f'split;{place}': 40}, 'other',
                     ['# image\tname=[first]\tkind=module',
                      f'# image\tname={self.program}\t{identity(self.program)}'])
        oprof('export', '-i', 'other', '-o', 'two.pb.gz')
        total, rows = pprof_top('one.pb.gz', 'two.pb.gz')
        self.assertEqual((total, rows['quarter']), (208, (100, 100)))
        self.assertEqual(pprof('-raw', 'one.pb.gz', 'two.pb.gz').count(build_id(self.program)), 1)

    def test_odd_bytes(self):
        oprof('export', '-i', write_odd_names(), '-o', 'odd.pb.gz')
        self.assertEqual(set(pprof_top('-symbolize=none', 'odd.pb.gz')[1]),
                         set(map(shown, ODD_NAMES)))


if __name__ == '__main__':
    ktap.main()
