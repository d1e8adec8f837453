#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""oprof report and oprof diff, on profiles whose contents are known."""

import os
import random
import re
import unicodedata
from collections import Counter
from pathlib import Path

import ktap
from naming import (SPLIT, Case, build, extent, file_offset, offset_of, oprof, run,
                    write_profile)
from viewing import (MARKUP, ODD_NAMES, TREE, as_json, on_terminal, refusal, shown, table,
                     write_odd_names, write_stacks, write_text)


def report(*arguments):
    return oprof('report', '-i', 'stacks', *arguments).stdout


def samples(*arguments, key='function', amount='self'):
    rows = as_json('report', '-i', 'stacks', *arguments)['rows']
    return {row[key]: row[amount][0]['samples'] for row in rows}


class Rows(Case):
    def setUp(self):
        super().setUp()
        write_stacks(TREE)

    def test_by_function(self):
        self.assertEqual(table(report()), [
            ['45.00%', '45', '[kernel]', 'step'], ['25.00%', '25', '[kernel]', 'alloc'],
            ['20.00%', '20', '[sleepy]', 'nap'], ['10.00%', '10', '[kernel]', 'parse']])

    def test_by_image_and_command(self):
        self.assertEqual(samples('--by', 'image', key='image'), {'[kernel]': 80, '[sleepy]': 20})
        self.assertEqual(table(report('--by', 'image,command')),
                         [['80.00%', '80', 'app', '[kernel]'],
                          ['20.00%', '20', 'cron', '[sleepy]']])

    def test_by_thread_and_cpu(self):
        self.assertIn('--separate thread', refusal('report', '-i', 'stacks', '--by', 'thread'))
        self.assertIn('--separate cpu', refusal('report', '-i', 'stacks', '--cpu', '0'))
        write_stacks({'a;[tid:7/7];[cpu:0];f': 1, 'a;[tid:7/8];[cpu:0];f': 2,
                      'a;[tid:9/9];[cpu:1];f': 4})
        self.assertEqual(samples('--by', 'thread', key='thread'), {'7/7': 1, '7/8': 2, '9/9': 4})
        self.assertEqual(samples('--by', 'cpu', key='cpu'), {'0': 3, '1': 4})
        for option, value, count in ('--pid', '7', 3), ('--tid', '8', 2), ('--cpu', '1', 4):
            self.assertEqual(samples(option, value), {'f': count})

    def test_by_line_and_inlined_call(self):
        program = build('split', *SPLIT)
        loop = {}
        for address in extent(program, 'quarter'):
            name, where = run('addr2line', '-fse', program, hex(address)).stdout.split()[:2]
            if name == 'churn':
                loop = {'offset': file_offset(program, address), 'line': where}
        write_profile(program, {loop['offset']: 3}, output='stacks')
        self.assertEqual(table(report('--by', 'line')),
                         [['100.00%', '3', 'split', loop['line'], 'quarter']])
        self.assertEqual(samples('--inline'), {'churn [inlined]': 3})
        self.assertEqual(samples('--inline', '-T', amount='total'),
                         {'churn [inlined]': 3, 'quarter': 3})

    def test_recursion_counts_once_in_a_total(self):
        self.assertEqual(list(samples('--total', amount='total').items()), [
            ('main', 100), ('solve', 50), ('step', 45), ('parse', 30), ('alloc', 25), ('nap', 20)])

    def test_callers_and_callees(self):
        self.assertEqual(table(report('--callers', 'alloc')), [
            ['25.00%', '25.00%', '25', '[kernel]', 'alloc'],
            ['20.00%', '-', '20', '[kernel]', '<-', 'parse'],
            ['5.00%', '-', '5', '[kernel]', '<-', 'solve']])
        rows = {row['function']: row for row in as_json('report', '-i', 'stacks', '-g')['rows']}
        calls = {side: [(call['function'], call['total'][0]['samples'])
                        for call in rows['solve'][side]] for side in ('callers', 'callees')}
        self.assertEqual(calls, {'callers': [('main', 50), ('step', 45)],
                                 'callees': [('step', 45), ('alloc', 5)]})

    def test_filters(self):
        for options, expected in [
                ('--command cron', {'nap': 20}),
                ('--image sleepy', {'nap': 20}),
                ('--function a* --function parse', {'alloc': 25, 'parse': 10}),
                ('--under solve', {'step': 45, 'alloc': 5}),
                ('--under solve --function alloc', {'alloc': 5}),
                ('-t 25%', {'step': 45, 'alloc': 25}),
                ('--sort name -n 2', {'alloc': 25, 'nap': 20})]:
            with self.subTest(options):
                self.assertEqual(samples(*options.split()), expected)
        self.assertEqual(table(report('--under', 'solve'))[0][0], '90.00%')

    def test_kernel_user_and_idle(self):
        write_stacks({'a;/x+0x10': 1, 'a;/x+0x20;read': 2, 'swapper/0;halt': 7})
        self.assertIn('Idle: 70.00%', report())
        self.assertEqual(samples('--kernel', '--no-idle'), {'read': 2})
        self.assertEqual(samples('--user', '--by', 'image', key='image'), {'/x': 1})

    def test_only_files_that_are_shown_are_warned_of(self):
        write_stacks({'a;/gone+0x10': 1, 'b;f': 1},
                     header=['# image\tname=/gone\tkind=file\tsize=9'])
        self.assertIn('/gone', oprof('report', '-i', 'stacks').stderr)
        self.assertEqual(oprof('report', '-i', 'stacks', '--command', 'b').stderr, '')

    def test_inputs_add_up(self):
        write_stacks({'app;alloc': 75}, 'more')
        self.assertEqual(table(report('-i', 'more'))[0], ['57.14%', '100', '[kernel]', 'alloc'])

    def test_mistakes_are_named(self):
        write_stacks({'a;f': 1}, 'flat')
        for options, cause in [
                ('--by file', "not 'file'"), ('-t 101', 'percentage'), ('-t nan', 'percentage'),
                ('-e misses', 'it has cycles'), ('--ratio cycles', 'two events'),
                ('--sort ratio', '--ratio'), ('--callers none', "'none'"),
                ('-g --by image', '--by function'), ('--command none', 'no sample passes')]:
            with self.subTest(options):
                self.assertIn(cause, refusal('report', '-i', 'stacks', *options.split()))
        self.assertIn('record with -g', refusal('report', '-i', 'flat', '--total'))


class Events(Case):
    def setUp(self):
        super().setUp()
        rows = [(30, 'cycles', 'slow', 9000), (30, 'cycles', 'fast', 1000),
                (1, 'instructions', 'slow', 3000), (2, 'instructions', 'fast', 2000)]
        write_text('stacks', 'profile', [
            '# system\tduration=2000000000\tbacktrace_depth=8',
            '# event\tname=cycles\tsource=nmi\tsamples=60\tevents=10007\tfrequency=99\tthrottled=3',
            '# event\tname=instructions\tsource=irq\tsamples=3\tnot_counting=2-3',
            '# stats\tsample_received=100\tsample_lost_overflow=30\tsample_lost_novel=7\tfolded=2',
            '# image\tname=[kernel]\tkind=kernel',
        ], [f'{n}\t{event}\ta\t[kernel]\t{name}+0x0\t{weight}' for n, event, name, weight in rows])

    def test_a_column_for_each_and_their_ratio(self):
        self.assertEqual(table(report()), [
            ['90.00%', '30', '60.00%', '1', '3.00', '[kernel]', 'slow'],
            ['10.00%', '30', '40.00%', '2', '0.50', '[kernel]', 'fast']])
        rows = table(report('--ratio', 'instructions/cycles', '--sort', 'ratio'))
        self.assertEqual([row[4] for row in rows], ['2.00', '0.33'])
        self.assertEqual(table(report('-e', 'instructions'))[0],
                         ['60.00%', '1', '[kernel]', 'slow'])

    def test_the_header_gives_each_fault_a_mend(self):
        text = report()
        for line in [r'Duration: 2\.00 s',
                     r'Event cycles: 60 samples, source nmi, 10007 events counted, 30 samples/s',
                     r'Throttled 3 times.*lower -F', r'Not counting on CPUs 2-3.*fewer events',
                     r'Lost 30 samples \(30\.00%\).*--cpu-buffer-size', r'Lost 7 samples.*novel',
                     r'Kept only the image of 2 samples.*--buffer-size', r'Without NMIs']:
            self.assertRegex(text, '(?m)^# ' + line)
        self.assertNotIn('No samples were lost', text)
        write_stacks({'a;[truncated];f;g': 1, 'a;f': 3}, header=['# system\tbacktrace_depth=2'])
        self.assertIn('Cut short 1 stack (25.00%): raise --depth', report())


class Terminal(Case):
    def setUp(self):
        super().setUp()
        write_stacks({**TREE, 'app;' + 'long' * 50: 9, 'app;' + '\u6f22' * 60: 8})

    def test_a_pipe_is_plain_and_whole(self):
        self.assertNotIn('\x1b', report())
        self.assertIn('long' * 50, report())
        self.assertIn('\x1b[31m', report('--color=always'))

    def test_it_fits_the_width(self):
        for columns in 40, 80:
            lines = on_terminal('report', '-i', 'stacks', columns=columns, NO_COLOR='1').split('\n')
            widths = [sum(1 + (unicodedata.east_asian_width(c) == 'W') for c in line)
                      for line in lines]
            self.assertEqual(max(widths), columns)

    def test_colour(self):
        self.assertIn('\x1b[31m', on_terminal('report', '-i', 'stacks'))
        self.assertNotIn('\x1b', on_terminal('report', '-i', 'stacks', '--color=never'))
        self.assertNotIn('\x1b', on_terminal('report', '-i', 'stacks', TERM='dumb'))

    def test_pager(self):
        pager = 'sed "s/^/$LESS:/"'
        self.assertRegex(on_terminal('report', '-i', 'stacks', PAGER=pager), '(?m)^FRX:.*step')
        self.assertNotIn('FRX', on_terminal('report', '-i', 'stacks', '--no-pager', PAGER=pager))
        self.assertNotIn('FRX', oprof('report', '-i', 'stacks', env={'PAGER': pager}).stdout)
        self.assertEqual(on_terminal('report', '-i', 'stacks', PAGER=pager, OPROF_PAGER='true'), '')


class OddBytes(Case):
    commands = [['report', '-i', 'odd'], ['diff', 'odd', 'odd']]

    def setUp(self):
        super().setUp()
        write_odd_names()

    def test_no_line_or_column_breaks(self):
        expected = {(shown(name, ' '), f'[{shown(name, " ")}]', shown(name)) for name in ODD_NAMES}
        for numbers, command in enumerate(self.commands, 2):
            lines = oprof(*command, '--by', 'command,function').stdout.splitlines()
            rows = {tuple(line.split(None, numbers + 2)[numbers:])
                    for line in lines if line[0] != '#'}
            self.assertEqual(rows, expected)

    def test_no_control_character_reaches_a_terminal(self):
        for command in self.commands:
            text = on_terminal(*command, '--by', 'command,function', '--color=never', columns=200)
            self.assertIn(MARKUP, text)
            self.assertNotRegex(text, r'[\x00-\x09\x0b-\x1f\x7f-\x9f]')

    def test_json_keeps_text_as_text(self):
        for command in self.commands:
            self.assertNotRegex(oprof(*command, '--json').stdout, r'[<\x1b\x9b]')
            names = {row['function'] for row in as_json(*command)['rows']}
            self.assertEqual(names, set(ODD_NAMES) - {'bad\udcff', 'c1\x9b'} |
                             {'bad\\377', 'c1\\302\\233'})


class Diff(Case):
    def changes(self):
        return {row[-1]: row[:-1] for row in table(oprof('diff').stdout)}

    def test_changes_and_noise(self):
        write_stacks({'a;same': 5000, 'a;less': 4000, 'a;gone': 1000}, 'oprof.data.old')
        write_stacks({'a;same': 10100, 'a;less': 4000, 'a;new': 5900}, 'oprof.data')
        self.assertEqual(list(self.changes().items()), [
            ('new', ['-', '29.50%', '+29.50', '[kernel]']),
            ('less', ['40.00%', '20.00%', '-20.00', '[kernel]']),
            ('gone', ['10.00%', '-', '-10.00', '[kernel]']),
            ('same', ['50.00%', '50.50%', '+0.50~', '[kernel]'])])
        self.assertIn('cycles changed by +100.00%', oprof('diff').stdout)
        self.assertEqual(len(table(oprof('diff', '-t', '30').stdout)), 2)

    def test_two_draws_from_one_distribution_are_noise(self):
        draw = random.Random(1)
        for output, size in ('oprof.data.old', 20000), ('oprof.data', 50000):
            picks = draw.choices(range(400), [1 / n for n in range(1, 401)], k=size)
            write_stacks(Counter(f'a;f{n}' for n in picks), output)
        self.assertLessEqual(sum(not row['noise'] for row in as_json('diff')['rows']), 4)

    def test_names_match_across_a_rebuild_and_a_renaming(self):
        for output, program, counts in [
                ('oprof.data.old', build('v1', '-O0', *SPLIT), (750, 250)),
                ('oprof.data', build('v2', '-fno-ipa-cp', *SPLIT), (250, 750))]:
            offsets = offset_of(program, 'main'), offset_of(program, 'quarter')
            write_profile(program, dict(zip(offsets, counts)), output=output)
        self.assertEqual(self.changes(), {'main': ['75.00%', '25.00%', '-50.00', 'v1=>v2'],
                                          'quarter': ['25.00%', '75.00%', '+50.00', 'v1=>v2']})

    def test_a_compilers_copies_are_one_function(self):
        write_stacks({'a;f.isra.0': 10}, 'oprof.data.old')
        write_stacks({'a;f.constprop.2': 6, 'a;f.cold': 4}, 'oprof.data')
        self.assertEqual(self.changes(), {'f': ['100.00%', '100.00%', '+0.00~', '[kernel]']})

    def test_mistakes_are_named(self):
        write_stacks({}, 'empty')
        write_stacks(TREE)
        write_stacks(TREE, 'timer', event='TIMER')
        self.assertIn('OLD NEW', refusal('diff', 'stacks'))
        self.assertIn('empty has no samples', refusal('diff', 'stacks', 'empty'))
        self.assertIn('different events', oprof('diff', 'stacks', 'timer').stderr)


class Completion(Case):
    def complete(self, line):
        script = ('. /usr/share/bash-completion/bash_completion;'
                  '. "$OPROF_TOP/tools/oprof/completion.bash";'
                  'COMP_LINE=$1 COMP_POINT=${#1}; read -ra COMP_WORDS <<<"$1";'
                  '[[ $1 != *" " ]] || COMP_WORDS+=(""); COMP_CWORD=$((${#COMP_WORDS[@]} - 1));'
                  '_oprof "${COMP_WORDS[0]}"; printf "%s\\n" "${COMPREPLY[@]}"')
        return set(run('bash', '-c', script, 'bash', line).stdout.split())

    def test_commands_options_and_values(self):
        os.mkdir('saved.data')
        for line, expected in [
                ('oprof re', {'record', 'report'}),
                ('oprof report --calle', {'--callers', '--callees'}),
                ('oprof record --rot', {'--rotate'}), ('opcontrol --shut', {'--shutdown'}),
                ('oprof export --format f', {'firefox', 'flamegraph', 'folded'}),
                ('oprof report --by image,com', {'image,command'}),
                ('oprof record -e page-f', {'page-faults'}), ('oprof diff sav', {'saved.data'})]:
            with self.subTest(line):
                self.assertEqual(self.complete(line), expected)

    def test_help_and_manual_agree(self):
        pages = Path(os.environ['OPROF_TOP'], 'tools/oprof/Documentation')
        for command in 'report', 'diff', 'top', 'export':
            text = oprof(command, '--help').stdout
            self.assertIn('Examples:', text)
            manual = re.sub(r'\.\. include:: (.*)', lambda found: (pages / found[1]).read_text(),
                            (pages / f'oprof-{command}.rst').read_text())
            for option in re.findall(r'--[a-z-]+', text):
                self.assertIn(option, manual, command)


if __name__ == '__main__':
    ktap.main()
