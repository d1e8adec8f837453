#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""oprof export, in the formats of other tools."""

import json
import re
from itertools import accumulate
from pathlib import Path
from unittest.mock import ANY

import ktap
from naming import (PROGRAMS, SPLIT, Case, build, build_id, file_offset, identity, offset_of, oprof,
                    run, write_profile)
from timed_inputs import MS, write_epochs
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

    def test_functions_have_their_first_line(self):
        lines = SPLIT[1].read_text().splitlines()
        first = next(number for number, line in enumerate(lines, 1) if ' quarter(' in line)
        self.assertRegex(pprof('-raw', 'one.pb.gz'), rf'/split_quarter\.c:\d+ s={first}\b')

    def test_waits_are_in_nanoseconds(self):
        oprof('export', '-i', write_stacks({'a;f': 2000}, event='off-cpu'), '-o', 'waits.pb.gz')
        self.assertIn('of 2ms total', pprof('-top', 'waits.pb.gz'))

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


class LlvmSample(Case):
    """slow/compilers_test.sh has real recordings."""
    SOURCE = PROGRAMS / 'guided.c'

    def export(self, *flags):
        """With 100 samples on each instruction of hot(), and 7 in the kernel."""
        program = build('guided', self.SOURCE, *flags, compiler='clang')
        code = run('objdump', '--disassemble=hot', '--no-show-raw-insn', program).stdout
        start = file_offset(program, int(re.search(r'(\w+) <hot>:', code)[1], 16))
        addresses = [int(word, 16) for word in re.findall(r'^ +(\w+):\t', code, re.M)]
        write_profile(program, {start + address - addresses[0]: 100 for address in addresses})
        return '-i', 'profile', '-i', write_stacks({'a;read': 7}), '-o', 'out.afdo'

    def applied(self, *flags):
        """What clang finds in the export, by place in the function."""
        remarks = run('clang', '-O2', '-g', *flags, '-fprofile-sample-use=out.afdo', '-c',
                      '-Rpass-analysis=sample-profile', self.SOURCE).stderr
        return {place: int(count) for count, place in
                re.findall(r'Applied (\d+) samples from profile \(offset: ([\d.]+)\)', remarks)}

    def test_clang_finds_every_line(self):
        flags = '-fdebug-info-for-profiling', '-fno-unroll-loops'
        oprof('export', *self.export(*flags))
        text = Path('out.afdo').read_text()
        self.assertRegex(text, r'(?m)^hot:\d+00:100$')
        self.assertRegex(text, r'(?m)^ 3: mix:\d+00\n  2: 100$')
        self.assertEqual(self.applied(*flags),
                         {place: 100 for place in re.findall(r'([\d.]+): \d+$', text, re.M)})

    def test_an_unrolled_instruction_counts_for_each_turn(self):
        oprof('export', *self.export('-fdebug-info-for-profiling', '-mllvm', '-unroll-count=4'))
        self.assertEqual(self.applied('-fdebug-info-for-profiling')['3'], 400)

    def test_without_lines_nothing_is_written(self):
        self.assertIn('build with -g', refusal('export', *self.export('-g0')))
        self.assertFalse(Path('out.afdo').exists())


class Viewers(Case):
    """Where samples lie in time. slow/viewers_test.sh has the viewers themselves read the files."""

    def export(self, form, *arguments):
        oprof('export', *arguments, '-o', f'out.{form}.json')
        return json.loads(Path(f'out.{form}.json').read_text())

    def speedscope(self, *arguments):
        """By profile: the start, stack and length of each sample, in milliseconds."""
        data = self.export('speedscope', *arguments)
        names = [frame['name'] for frame in data['shared']['frames']]
        return {profile['name']: [
            (round((end - weight) / MS, 3), ';'.join(names[frame] for frame in stack),
             round(weight / MS, 3))
            for stack, weight, end in zip(profile['samples'], profile['weights'],
                                          accumulate(profile['weights'])) if stack]
                for profile in data['profiles']}

    def firefox(self, *arguments):
        """By thread: the time, stack and weight of each sample."""
        def stack(thread, row):
            if row is None:
                return []
            table = thread['stackTable']
            function = thread['frameTable']['func'][table['frame'][row]]
            return [*stack(thread, table['prefix'][row]),
                    thread['stringArray'][thread['funcTable']['name'][function]]]

        return {(thread['name'], thread['tid']): [
            (time, ';'.join(stack(thread, row)), weight)
            for time, row, weight in zip(*map(thread['samples'].get, ('time', 'stack', 'weight')))]
                for thread in self.export('firefox', *arguments)['threads']}

    WAITS = [{'app 5;main;f': (1, 30 * MS), 'app 5;idle': (1, 10 * MS), 'app 5;main;g': (1, 5 * MS),
              'app 6;h': (2, 100 * MS)},
             {},
             {'app 5;main;f': (1, 20 * MS)}]

    def test_each_thread_has_its_stacks_in_their_epochs(self):
        inputs = '-i', write_epochs(self.WAITS, event='off-cpu')
        first = [(0, 'idle', 10), (10, 'main;g', 5), (15, 'main;f', 30)]
        self.assertEqual(self.speedscope(*inputs), {
            'All threads, not in order of time: off-cpu':
                [(0, 'main;f', 50), (50, 'idle', 10), (60, 'main;g', 5), (65, 'h', 100)],
            'app 5/5: off-cpu': [*first, (200, 'main;f', 20)],
            'app 5/6: off-cpu': [(0, 'h', 100)]})
        self.assertEqual(self.firefox(*inputs), {
            ('All threads', 'unknown 0'): ANY,
            ('app', 5): [*first, (45, '', 0), (200, 'main;f', 20), (220, '', 0)],
            ('app', 6): [(0, 'h', 100), (100, '', 0)]})

    def test_filters_apply(self):
        inputs = '-i', write_epochs(self.WAITS, event='off-cpu')
        self.assertEqual(self.speedscope(*inputs, '--time', '0.2-'),
                         {'app 5/5: off-cpu': [(200, 'main;f', 20)]})
        self.assertEqual(self.firefox(*inputs, '--function', 'g'),
                         {('app', 5): [(0, 'main;g', 5), (5, '', 0)]})

    def test_events_are_scaled_to_fill_the_busiest_epoch(self):
        inputs = '-i', write_epochs([{'app 5;f': (1, 1000)}, {'app 5;g': (3, 4000)}])
        self.assertEqual(self.speedscope(*inputs),
                         {'app 5/5: cycles': [(0, 'f', 25), (100, 'g', 100)]})
        self.assertEqual(self.firefox(*inputs),
                         {('app', 5): [(0, 'f', 0.8), (25, '', 0), (100, 'g', 3.2), (200, '', 0)]})

    def test_an_overfull_epoch_keeps_its_weights(self):
        inputs = '-i', write_epochs([{'app;f': (1, 300 * MS)}, {'app;g': (1, MS)}], event='off-cpu')
        self.assertEqual(self.speedscope(*inputs), {'app: off-cpu': [(0, 'f', 300), (300, 'g', 1)]})
        self.assertEqual(self.firefox(*inputs),
                         {('app', 'unknown 0'): [(0, 'f', 300), (100, 'g', 1), (101, '', 0)]})

    def test_odd_bytes_and_no_epochs(self):
        names = list(map(shown, ODD_NAMES))
        threads = self.firefox('-i', write_odd_names()).items()
        self.assertCountEqual([(name, samples[0][1]) for (name, _), samples in threads][1:],
                              zip(names, names))
        self.assertCountEqual([(name, samples[0][1]) for name, samples in
                               self.speedscope('-i', 'odd').items()][1:],
                              [(f'{name}: cycles', name) for name in names])


if __name__ == '__main__':
    ktap.main()
