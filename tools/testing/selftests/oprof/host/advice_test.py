#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What the views say around their rows: advice, warnings, estimates and late time."""

import gzip
import os
import re
import shutil
from pathlib import Path

import ktap
from naming import SPLIT, Case, build, identity, offset_of, oprof, run
from viewing import TREE, as_json, on_terminal, refusal, table, write_stacks, write_text

FIXTURES = Path(os.environ['OPROF_SELFTESTS'], 'host/fixtures/v1')
DRIVER = '# system\trelease=6.12\tbacktrace_depth=3'


def report(*arguments):
    return oprof('report', '-i', 'stacks', *arguments).stdout


def after_the_rows(text):
    return re.split(r'(?m)^ .*\n', text)[-1].splitlines()


class Symbols(Case):
    def test_advice_is_short_and_of_what_matters(self):
        program = build('split', *SPLIT)
        offset = offset_of(program, 'quarter')
        run('strip', program)
        copies = [shutil.copy(program, f'{program}{n}') for n in range(13)]

        def advice(counts, *options):
            write_stacks({**{f'a;{copy}+{offset:#x}': count for copy, count in zip(copies, counts)},
                          'a;named': 1000},
                         header=[f'# image\tname={copy}\t{identity(copy)}' for copy in copies])
            return after_the_rows(report(*options))

        self.assertEqual(advice([1] * 13), [])
        self.assertRegex('\n'.join(advice([1, 500, 1])), r'^# split1: stripped; [^\n]*$')
        self.assertRegex(advice([1, 500, 1], '--image', 'split2')[0], '^# split2: stripped')
        first, second = advice(range(100, 113))
        self.assertRegex(first, '^# split12: stripped')
        self.assertRegex(second, '^# split11 and 11 more')
        self.assertEqual(len(after_the_rows(on_terminal('report', '-i', 'stacks'))), 3)

    def test_missing_files_do_not_flood(self):
        write_stacks({f'a;/gone/{n}+0x10': n for n in range(1, 401)},
                     header=[f'# image\tname=/gone/{n}\tkind=file\tsize=9' for n in range(1, 401)])
        for command in ['report', '-i', 'stacks'], ['export', '-i', 'stacks']:
            warnings = oprof(*command).stderr
            self.assertEqual(re.findall(r'/gone/(\d+)', warnings), '400 399 398 397 396'.split())
            self.assertIn('395 more images', warnings)


class Mends(Case):
    def test_they_name_the_files_that_were_written(self):
        stats = '# stats\tsample_lost_overflow=1\tfolded=1\tunresolved_images_full=1'
        write_stacks({'a;[truncated];f;g;h': 1}, header=[DRIVER, stats])
        for name in 'backtrace_depth', 'cpu_buffer_size', 'raise buffer_size', 'filter/pid':
            self.assertIn(name, report())
        self.assertNotRegex(report(), r' --?[a-zA-Z]')
        self.assertIn("'separate'", refusal('report', '-i', 'stacks', '--by', 'cpu'))
        self.assertIn('backtrace_depth', refusal('report', '-i', FIXTURES / 'profile', '-g'))
        self.assertIn('raise counters/N/count', oprof('report', '-i', FIXTURES / 'stacks').stdout)
        self.assertRegex(oprof('report', '-i', FIXTURES / 'recording').stdout, 'raise -c|lower -F')

    def test_they_fit_the_cause_of_a_cut(self):
        program = build('split', *SPLIT)
        main = f'{program}+{offset_of(program, "main"):#x}'
        images = [f'# image\tname={program}\t{identity(program)}',
                  '# image\tname=[anon:7]\tkind=anon']
        dwarf = 'call_graph=dwarf\tbacktrace_depth=127'
        for system, last, words in [
                ('backtrace_depth=2', main, 'raise --depth'),
                ('backtrace_depth=9', main, 'their code keeps no frame pointers'),
                (dwarf, main, 'raise --stack-size'),
                (dwarf + '\tuser_stack_size=262144', main, 'they are larger than any copy'),
                (dwarf, f'{program}+0x10', 'they end in code without .eh_frame'),
                (dwarf, '[anon:7]+0x10', 'they end in code without .eh_frame'),
                (dwarf, 'entry', 'they could not be followed out of the kernel')]:
            write_stacks({f'a;[truncated];{last};f': 1}, header=[f'# system\t{system}', *images])
            self.assertIn(f'Cut short 1 stack (100.00%): {words}', report())

    def test_a_chain_that_ends_in_the_start_up_code_is_whole(self):
        program = build('static', '-static', *SPLIT)
        start, main = (f'{program}+{offset_of(program, name):#x}'
                       for name in ('__libc_start_call_main', 'main'))
        write_stacks({f'a;[truncated];{start};{main}': 3, f'a;[truncated];{main}': 1},
                     header=[f'# image\tname={program}\t{identity(program)}'])
        self.assertIn('Cut short 1 stack (25.00%)', report())
        self.assertIn('a;__libc_start_call_main;main 3000',
                      oprof('export', '-f', 'folded', '-i', 'stacks').stdout.splitlines())


class Inputs(Case):
    def test_one_run_given_twice(self):
        def warnings(*names):
            return oprof('report', *(f'-i{FIXTURES / name}' for name in names)).stderr

        for names in ('profile', 'stacks'), ('recording', 'buffer', 'recording'):
            self.assertIn('same totals', warnings(*names))
        self.assertNotIn('twice', warnings('recording', 'profile'))
        self.assertIn('counted twice', warnings('profile', Path(write_stacks(TREE)).absolute()))

    def test_estimates_are_marked(self):
        os.symlink(os.environ['OPROF'], 'opreport')
        for name, is_estimate in ('stacks', True), ('profile', False):
            path = FIXTURES / name
            oprof('export', '-i', path, '-o', 'p.gz')
            marks = ['~Samples' in oprof('report', '-i', path).stdout,
                     as_json('report', '-i', path)['samples_estimated'],
                     as_json('diff', path, path)['new']['samples_estimated'],
                     b'estimated' in gzip.decompress(Path('p.gz').read_bytes()),
                     'estimated' in run('./opreport', f'session:{path}').stderr]
            self.assertEqual(marks, [is_estimate] * 5)

    def test_long_names_agree(self):
        write_stacks(TREE)
        self.assertEqual(report('--stacks'), report('-g'))
        self.assertIn('needs a terminal', refusal('top', '--stacks', '--interval', '1'))
        self.assertIn('from 10ms to 1h', refusal('record', '--interval', '1ms'))


class Late(Case):
    def write(self, late):
        header = [f'# event\tname=TIMER\tsource=timer\tcount=1000\tsamples=104'
                  f'\tweight={10**5 + late}',
                  '# stats\tlate=4', '# image\tname=[late]\tkind=unknown',
                  '# image\tname=[kernel]\tkind=kernel']
        write_text('stacks', 'stacks', header,
                   ['a;[tid:7/7];[cpu:0];f_[k];g_[k] 100000',
                    *(f'[late];[tid:{n}/{n}];[cpu:{n}];[late]+[folded] {late // 2}'
                      for n in (0, 1))])
        write_text('profile', 'profile', header,
                   ['100\tTIMER\ta\t[kernel]\tg+0x0\t100000\t7\t7\t0',
                    *(f'2\tTIMER\t[late]\t[late]\t[unknown]\t{late // 2}\t{n}\t{n}\t{n}'
                      for n in (0, 1))])

    def test_it_is_one_row_however_rows_are_grouped(self):
        self.write(50000)
        for name in 'profile', 'stacks':
            for key in 'function', 'line', 'image', 'command', 'thread', 'cpu':
                _, late = table(oprof('report', '-i', name, '--by', key).stdout)
                self.assertEqual((late[:2], set(late[2:])), (['33.33%', '4'], {'[late]'}))
                rows = as_json('diff', name, name, '--by', key)['rows']
                self.assertEqual([row[key] for row in rows].count('[late]'), 1)
            self.assertIn('[late];[late] 50000\n', oprof('export', '-i', name, '-ffolded').stdout)
            self.assertIn('no sample passes', refusal('report', '-i', name, '--user'))

    def test_it_is_explained_if_it_matters(self):
        self.write(50000)
        for command in ['report', '-istacks'], ['diff', 'stacks', 'stacks'], ['export', '-istacks']:
            self.assertIn('[late] is 33.33% of TIMER: time in which', oprof(*command).stdout)
        self.assertEqual(after_the_rows(report()), [])
        self.assertEqual(oprof('report', '-i', 'stacks').stderr, '')
        self.write(500)
        self.assertNotIn('taken away', report())


ktap.main()
