#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# From real profiles to the answer: a C++ program before and after its sort was mended, and
# a Rust program whose hot loop is inlined from the standard library.
# Guests: x86

import re
import unittest
from pathlib import Path

import ktap
from naming import PROGRAMS, build, in_guest, oprof, run
from viewing import as_json, on_terminal, refusal, table

SORT = 'shop::sort_orders('


def setUpModule():
    build('old/shop', PROGRAMS / 'shop.cpp', compiler='g++')
    build('new/shop', PROGRAMS / 'shop.cpp', '-DFIX', compiler='g++')
    # Debian's, whatever rustup has put before it.
    run('/usr/bin/rustc', '-O', '-g', '--out-dir', 'rust', PROGRAMS / 'lines.rs')
    Path('root').mkdir()
    Path('root/host').symlink_to('/')
    Path('root/usr').symlink_to('/usr')
    # Counting instructions keeps the times independent of the host's load.
    runs = {'old/shop': '-g', 'new/shop': '-g', 'rust/lines': '-e cpu-clock:u'}
    in_guest(''.join(f'OPROF_CACHE= oprof record {options} -F 2000 -o /out/{Path(path).parent} -- '
                     f'"/host{Path(path).absolute()}"\n' for path, options in runs.items()),
             [], HOSTFS=1, ICOUNT=1, SMP=1)


DIFF = ['diff', '--sysroot', 'root', 'out/old', 'out/new']
OLD = ['--sysroot', 'root', '-i', 'out/old']


class Shop(unittest.TestCase):
    def test_plain_diff_says_first_that_its_shares_mislead(self):
        text = oprof(*DIFF).stdout
        self.assertRegex(text.splitlines()[0], r'fell by \d\d%.*--absolute')
        self.assertIn('shop::build(', table(text)[0][4])

    def test_absolute_diff_puts_the_mended_sort_first(self):
        rows = as_json(*DIFF, '--absolute')['rows']
        self.assertIn(SORT, rows[0]['function'])
        self.assertLess(rows[0]['new']['weight'], rows[0]['old']['weight'] / 3)
        self.assertEqual([row['noise'] for row in rows
                          if row['function'].startswith('shop::build(')], [True])
        self.assertIn(SORT, table(oprof(*DIFF, '--absolute').stdout)[0][5])

    def test_one_tree_leads_from_malloc_to_the_sort(self):
        command = ['report', *OLD, '--tree', '--callers', 'malloc']
        rows = as_json(*command)['rows']
        names = [row['function'] for row in rows]
        self.assertEqual(names[:2], ['malloc', 'operator new(unsigned long)'])
        first = next(i for i, name in enumerate(names) if name.startswith(SORT))
        self.assertEqual([row['depth'] for row in rows[:first + 1]], list(range(first + 1)))

        shown = on_terminal(*command, NO_COLOR='1')
        print(re.sub('(?m)^', '# ', shown))
        self.assertRegex(shown, r'(?m)  shop::sort_orders\(.*\)$')
        self.assertIn('introsort_loop<..>(..)', shown)
        self.assertGreater(max(map(len, names)), 300)

    def test_an_inlined_function_is_pointed_to(self):
        self.assertIn('--inline', refusal('report', *OLD, '--callers', 'checksum'))
        rows = as_json('report', *OLD, '--callers', 'checksum', '--inline')['rows']
        self.assertGreater(rows[0]['total'][0]['percent'], 30)

    def test_the_header_has_the_date_and_the_time_on_a_cpu(self):
        report = as_json('report', *OLD)
        notes = '\n'.join(report['notes'])
        self.assertRegex(notes, r'Date: 2\d\d\d-\d\d-\d\d \d\d:\d\d:\d\d [-+]\d{4}')
        self.assertIn(f'On a CPU: {report["events"][0]["weight"] / 1e9:.2f} s in ', notes)

    def test_a_part_of_a_run_is_scaled_against_the_rest(self):
        rows = as_json('diff', *OLD[:2], '--absolute', '--time', '0.1-0.4', 'out/old')['rows']
        main = next(row for row in rows if row['function'] == 'main')
        old, new = main['old']['weight'], main['new']['weight']
        # The recorder takes its turns on the one CPU early on, so main's pace is not even.
        report = as_json('report', *OLD, '--time', '0.1-0.4')
        start, end = map(float, re.search(r'of ([\d.]+)-([\d.]+) s into',
                                          '\n'.join(report['notes'])).groups())
        scale = (end - start) / (report['duration_ns'] / 1e9 - (end - start))
        self.assertLess(scale, 0.5)
        self.assertAlmostEqual(main['change'], new - old * scale, delta=old * scale / 10)


class Lines(unittest.TestCase):
    RUST = ['--sysroot', 'root', '-i', 'out/rust']

    def hot_lines(self, *arguments):
        rows = table(oprof('annotate', '-s', *self.RUST, *arguments).stdout)
        return sorted(((float(row[0][:-1]), ' '.join(row[3:]))
                       for row in rows if row and row[0].endswith('%')), reverse=True)

    def test_annotate_shows_the_programs_own_hot_line(self):
        lines = self.hot_lines()
        self.assertRegex(lines[0][1], '^fn mix')
        self.assertGreater(lines[0][0], 50)
        source = ' '.join((PROGRAMS / 'lines.rs').read_text().split())
        self.assertGreater(sum(share for share, text in lines if text and text in source), 95)
        self.assertEqual(oprof('annotate', '-s', *self.RUST).stdout.count('  Line  '), 1)
        self.assertIn('', [text for _, text in self.hot_lines('--library-lines')])

    def test_perfs_spelling_of_the_event_reached_the_driver(self):
        report = as_json('report', *self.RUST, '--by', 'image')
        self.assertEqual([event['name'] for event in report['events']], ['TIMER'])
        self.assertIn('On a CPU in user mode', '\n'.join(report['notes']))
        self.assertNotIn('[kernel]', [row['image'] for row in report['rows']])
        self.assertIn('[kernel]', oprof('report', *OLD, '--by', 'image').stdout)

    def test_by_line(self):
        rows = as_json('report', *self.RUST, '--by', 'line', '--own-lines',
                       '--function', 'lines::build*')['rows']
        self.assertEqual(rows[0]['line'], 'lines.rs:7')
        self.assertEqual({row['line'].split(':')[0] for row in rows} - {'?'}, {'lines.rs'})


if __name__ == '__main__':
    ktap.main()
