#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Trees, times and short names in oprof report and oprof diff, on profiles with known contents."""

import random
from collections import Counter

import ktap
from naming import Case, oprof
from viewing import TREE, as_json, on_terminal, refusal, table, write_stacks, write_text


def report(*arguments, **env):
    return oprof('report', '-i', 'stacks', *arguments, env=env).stdout


def nodes(*arguments):
    return [(row['depth'], row['function'], row['total'][0]['samples'], row['self'][0]['samples'])
            for row in as_json('report', '-i', 'stacks', '--tree', *arguments)['rows']]


class Tree(Case):
    def setUp(self):
        super().setUp()
        write_stacks(TREE)

    def test_from_the_top(self):
        self.assertEqual([line for line in report('--tree').splitlines() if line[0] != '#'], [
            '  100.00%       -  [kernel]  main',
            '   50.00%       -  [kernel]  |- solve',
            '   45.00%       -  [kernel]  |  |- step',
            '   45.00%       -  [kernel]  |  |  solve',
            '   45.00%  45.00%  [kernel]  |  |  step',
            '    5.00%   5.00%  [kernel]  |  `- alloc',
            '   30.00%  10.00%  [kernel]  |- parse',
            '   20.00%  20.00%  [kernel]  |  alloc',
            '   20.00%  20.00%  [sleepy]  `- nap'])

    def test_up_and_down_from_a_function(self):
        self.assertEqual(nodes('--callers', 'alloc'), [
            (0, 'alloc', 25, 25), (1, 'parse', 20, 0), (2, 'main', 20, 0),
            (1, 'solve', 5, 0), (2, 'main', 5, 0)])
        self.assertEqual(nodes('--callees', 'parse'), [(0, 'parse', 30, 10), (1, 'alloc', 20, 20)])
        self.assertEqual([node[1:3] for node in nodes('--callers', '*') if not node[0]],
                         [('step', 45), ('alloc', 25), ('nap', 20), ('parse', 10)])

    def test_recursion_counts_once(self):
        self.assertEqual(nodes('--callers', 'solve')[0], (0, 'solve', 50, 0))
        write_stacks({'a;f;f;f;g': 3, 'a;f;f': 2, 'a;f;g': 1})
        self.assertEqual(nodes(), [(0, 'f', 6, 2), (1, 'g', 4, 4)])

    def test_pruning(self):
        self.assertEqual([node[1] for node in nodes('-t', '46')], ['main', 'solve'])
        self.assertEqual(len(nodes('-n', '3')), 3)
        write_stacks({'a;main;busy': 100000, 'a;main;often;rare': 199, 'a;main;once;rare': 1})
        self.assertEqual([node[1] for node in nodes()], ['main', 'busy'])
        self.assertEqual([node[1] for node in nodes('--callers', 'rare')],
                         ['rare', 'often', 'main'])
        self.assertEqual(len(nodes('-t', '0')), 6)

    def test_a_deep_tree_keeps_its_names_on_the_screen(self):
        write_stacks({';'.join(['a', *(f'f{i}' for i in range(depth)), 'leaf']): 1
                      for depth in range(1, 60)})
        lines = on_terminal('report', '-i', 'stacks', '--tree', NO_COLOR='1').splitlines()
        self.assertLessEqual(max(map(len, lines)), 80)
        self.assertEqual(sum(line.endswith('leaf') for line in lines), 59)

    def test_mistakes_are_named(self):
        for options, cause in [('--callers alloc --callees main', 'one way'),
                               ('--callers none', "'none'"), ('--sort name', 'leave out --sort'),
                               ('--by image', '--by function')]:
            self.assertIn(cause, refusal('report', '-i', 'stacks', '--tree', *options.split()))
        write_stacks({'a;f': 1})
        self.assertIn('record with -g', refusal('report', '-i', 'stacks', '--tree'))


class Names(Case):
    long = 'std::basic_string<char, std::char_traits<char>, std::allocator<char> >'
    shortened = {
        f'void ns::sort<{long}>({long}*)':
            'ns::sort<std::basic_string<..>>(std::basic_string<..>*)',
        f'{long} ns::sort<{long}, {long}>({long}*, {long}*) [clone .cold]': 'ns::sort<..>(..)',
        f'bool operator< <{long}, {long}>({long}, {long})': 'operator< <..>(..)',
        f'A<{long}, {long}, {long}>::operator()() const': 'A<..>::operator()() const',
        f'A<{long}, {long}, {long}>::operator->()': 'A<..>::operator->()',
        f'(anonymous namespace)::f[abi:cxx11]({long}, {long})': '(anonymous namespace)::f(..)',
        f'f({long}, {long}, {long})::{{lambda()#1}}::g()': 'f(..)::{lambda()#1}::g()',
        f'h<((1)>(2)), {long}, {long}, {long}>::run()': 'h<..>::run()',
        '<core::iter::adapters::map::Map<I,fn(u8) -> u8> as core::iter::traits::iterator::Iterator>'
        '::fold': '<Map<..> as core::iter::traits::iterator::Iterator>::fold',
        'example.com/token.(*File).' + 'unpack' * 20:
            'example.com/token.(*File).' + 'unpack' * 5 + '..',
        'unbalanced<' * 20: ('unbalanced<' * 6)[:56] + '..',
    }

    def write(self, name):
        write_text('stacks', 'profile', ['# event\tname=cycles', '# image\tname=[k]\tkind=module'],
                   [f'1\tcycles\ta\t[k]\t{name.replace("#", chr(92) + "043")}+0x1\t1'])

    def shown(self, *arguments):
        text = on_terminal('report', '-i', 'stacks', *arguments, columns=93, NO_COLOR='1')
        return next(line for line in text.splitlines() if line[0] != '#').split(None, 4)[4]

    def test_a_terminal_gets_what_matters_of_a_name(self):
        for name, short in self.shortened.items():
            with self.subTest(short):
                self.write(name)
                self.assertEqual(self.shown(), short)
                self.assertEqual(self.shown('--full-names'), name)
                self.assertIn(name, report())

    def test_a_short_name_can_be_typed_back(self):
        self.write(list(self.shortened)[1])
        for name in 'ns::sort<..>(..)', 'ns::sort':
            self.assertEqual(len(table(report('--function', name))), 1)
        for name in 'ns::sor', 'ns::sort<int>(int*)', 'std::basic_string':
            self.assertIn('no sample', refusal('report', '-i', 'stacks', '--function', name))


def write_timed(stacks, output='stacks', system='', event='name=TIMER\tsource=timer'):
    """Each sample weighs a millisecond."""
    total = sum(stacks.values())
    return write_text(output, 'stacks', [
        f'# system\trelease=6{system}', f'# event\t{event}\tsamples={total}\tweight={total}000000',
    ], [f'a;{stack.replace(";", "_[k];")}_[k] {count}000000' for stack, count in stacks.items()])


class Times(Case):
    def test_a_terminal_has_them_and_a_pipe_on_request(self):
        write_timed({'main;f': 1500, 'main;g': 25})
        timed = [['98.36%', '1.50s', '1500', '[kernel]', 'f'],
                 ['1.64%', '25.0ms', '25', '[kernel]', 'g']]
        self.assertEqual(table(on_terminal('report', '-i', 'stacks', NO_COLOR='1')), timed)
        self.assertEqual(table(report('--absolute')), timed)
        self.assertEqual(table(report()), [row[:1] + row[2:] for row in timed])
        self.assertEqual(table(report('-a', '--callers', 'g')), [
            ['1.64%', '25.0ms', '1.64%', '25', '[kernel]', 'g'],
            ['1.64%', '25.0ms', '-', '25', '[kernel]', '<-', 'main']])

    def test_other_events_are_counted(self):
        write_stacks({'a;f': 999999, 'a;g': 12})
        self.assertEqual([row[1] for row in table(report('-a'))], ['1.00G', '12.0k'])

    def test_the_date_and_the_time_on_a_cpu(self):
        run = '\tscope=the command\tduration=2900000000\tstart_time=1700000000000000000'
        write_timed({'f': 60, 'g': 40}, system=run)
        self.assertIn('# Date: 2023-11-14 23:13:20 +0100\n', report(TZ='CET-1'))
        for options in [], ['--function', 'f']:
            self.assertRegex(report(*options), r'# On a CPU: 0.10 s in 2.90 s \(3% .*--wall')
        write_timed({'f': 100}, system=run, event='name=cycles\tfrequency=50\tkernel=0\tuser=1')
        self.assertIn('# On a CPU in user mode: about 2.00 s in 2.90 s (69% of one)\n', report())
        write_timed({'f': 100}, system=run, event='name=cache-misses\tfrequency=50')
        self.assertNotIn('On a CPU', report())


class Absolute(Case):
    def setUp(self):
        super().setUp()
        write_timed({'main;build': 4000, 'main;sort;copy': 3000, 'main;sort;free': 2000,
                     'main;sort': 1000}, 'oprof.data.old')
        write_timed({'main;build': 4020, 'main;sort': 400, 'main;sort;free': 80}, 'oprof.data')

    def test_totals_lead_to_the_function_that_changed(self):
        self.assertEqual(table(oprof('diff', '--absolute').stdout), [
            ['6.00s', '480ms', '-5.52s', '-600ms', '[kernel]', 'sort'],
            ['10.0s', '4.50s', '-5.50s', '+0~', '[kernel]', 'main'],
            ['3.00s', '-', '-3.00s', '-3.00s', '[kernel]', 'copy'],
            ['2.00s', '80.0ms', '-1.92s', '-1.92s', '[kernel]', 'free'],
            ['4.00s', '4.02s', '+20.0ms~', '+20.0ms~', '[kernel]', 'build']])
        first = as_json('diff', '-a')['rows'][0]
        self.assertEqual((first['change'], first['self_change']), (-5520e6, -600e6))

    def test_a_caller_follows_the_cause_of_its_change(self):
        write_timed({'main;build': 3980, 'main;sort': 400}, 'oprof.data')
        self.assertEqual([row[5:] for row in table(oprof('diff', '-a', '-n', '2').stdout)],
                         [['sort'], ['<-', 'main']])

    def test_self_and_shares_of_totals(self):
        self.assertEqual([(row[2], row[-1]) for row in table(oprof('diff', '-a', '--self').stdout)],
                         [('-3.00s', 'copy'), ('-1.92s', 'free'), ('-600ms', 'sort'),
                          ('+20.0ms~', 'build')])
        self.assertIn(['60.00%', '10.67%', '-49.33', '[kernel]', 'sort'],
                      table(oprof('diff', '--total').stdout))

    def test_plain_diff_warns_only_of_a_great_change(self):
        self.assertRegex(oprof('diff').stdout, r'\A# The whole fell by 55%.*--absolute')
        write_timed({'main;build': 9500}, 'oprof.data')
        self.assertNotIn('--absolute', oprof('diff').stdout)

    def test_a_function_and_its_copy_count_once_in_a_stack(self):
        write_timed({'f;f.part.0;g;f': 100}, 'oprof.data.old')
        write_timed({'f;g;f': 900}, 'oprof.data')
        self.assertEqual({row['function']: row['change'] for row in as_json('diff', '-a')['rows']},
                         {'f': 800e6, 'g': 800e6})
        self.assertNotIn('<-', table(oprof('diff', '-a').stdout)[0])

    def test_two_draws_of_the_same_work_are_noise(self):
        draw = random.Random(1)
        for output in 'oprof.data.old', 'oprof.data':
            picks = draw.choices(range(400), [1 / n for n in range(1, 401)], k=30000)
            write_timed(Counter(f'f{n}' for n in picks), output)
        self.assertLessEqual(sum(not row['noise'] for row in as_json('diff', '-a')['rows']), 4)
        self.assertIn('backtrace_depth', oprof('diff', '-a').stdout)

    def test_mistakes_are_named(self):
        write_stacks({'a;f': 1}, 'cycles')
        self.assertIn('cycles against TIMER', refusal('diff', '-a', 'cycles', 'oprof.data'))
        self.assertIn('no call stacks', refusal('diff', '--total', 'cycles', 'cycles'))


if __name__ == '__main__':
    ktap.main()
