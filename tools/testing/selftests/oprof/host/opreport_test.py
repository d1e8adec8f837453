#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""opreport and opgprof: OProfile's layouts, and what outside programs make of them."""

import re
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

import ktap
import naming

SOURCE = """\
int work(int n)
{
    return n * n;
}
int helper(int n)
{
    return work(n) + 1;
}
int main(int argc, char **argv)
{
    return helper(argc) + work(argc);
}
"""
HEADING = ['CPU: Core 2', 'Counted CPU_CLK_UNHALTED']
RULE = '-' * 79


def session(name, rows, system='', events=('CPU_CLK_UNHALTED',)):
    """Rows of (folded stack, samples), as a session of that name."""
    lines = ['# oprof stacks version=1',
             f'# system\tmachine=x86_64\tcpu_type=i386/core_2\t{system}',
             *(f'# event\tname={event}\tcount=100000' for event in events),
             f'# image\tname={APP}\t{naming.identity(APP)}',
             '# image\tname=/lib/lib x.so\tkind=file',
             *(f'{stack} {samples * 100000}' for stack, samples in rows),
             f'# end\trows={len(rows)}\n']
    path = Path('oprofile_data/samples', name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('\n'.join(lines))


def at(function, offset=0):
    return f'{APP}+{naming.offset_of(APP, function) + offset:#x}'


def opreport(*arguments):
    return naming.run('opreport', *arguments).stdout.splitlines()


def rows(*arguments):
    return [line.split() for line in opreport('-n', *arguments)]


def setUpModule():
    global APP, STACKS
    Path('app.c').write_text(SOURCE)
    APP = naming.build('app', '-O0', 'app.c')
    STACKS = [
        (f'app;{at("main", 20)};{at("helper", 16)};{at("work")}', 200),
        (f'app;{at("main", 30)};{at("work", 7)}', 100),
        (f'app;{at("main", 20)}', 60),
        (f'app;{at("main", 30)};/lib/lib x.so+0x10', 20),
        (f'app;{at("main", 30)};/lib/lib x.so+0x9000', 10),
        ('app;schedule_[k]', 8),
        ('other;ext4_read[ext4]_[k]', 2),
    ]
    session('current', STACKS)
    session('apart', STACKS, 'separation=library kernel')


class Layouts(unittest.TestCase):
    def assert_report(self, arguments, *expected):
        lines = opreport(*arguments)
        self.assertEqual([line[:len(start)] for line, start in zip(lines, HEADING)], HEADING)
        self.assertEqual(lines[2:], list(expected))

    def test_images(self):
        self.assert_report([], 'CPU_CLK_UNHALT...|', '  samples|      %|', '-' * 18,
                           '      360 90.0000 app',
                           '       30  7.5000 lib\\040x.so',
                           '        8  2.0000 no-vmlinux',
                           '        2  0.5000 ext4')

    def test_images_by_application(self):
        heading = ['CPU_CLK_UNHALT...|', '  samples|      %|', '-' * 18]
        self.assert_report(['session:apart', '-f', 'app'], *heading,
                           f'      398 100.000 {APP}', *('\t' + line for line in heading),
                           f'\t      360 90.4523 {APP}',
                           '\t       30  7.5377 /lib/lib\\040x.so',
                           '\t        8  2.0101 /no-vmlinux')

    def test_symbols(self):
        self.assert_report(['-l', '-t', '2'],
                           'samples  %        app name                 symbol name',
                           '300      75.0000  app                      work',
                           '60       15.0000  app                      main',
                           '30        7.5000  lib\\040x.so              (no symbols)',
                           '8         2.0000  no-vmlinux               schedule')
        self.assert_report(['-la', APP],
                           'samples  cum. samples  %        cum. %     symbol name',
                           '300      300           83.3333  83.3333    work',
                           '60       360           16.6667  100.000    main')

    def test_details(self):
        start = naming.extent(APP, 'work').start
        self.assert_report(['-dg', '-i', 'work', APP],
                           'vma      samples  %        linenr info                 symbol name',
                           f'{start:016x} 300      83.3333  app.c:2                     work',
                           f'  {start:016x} 200      66.6667  app.c:2',
                           f'  {start + 7:016x} 100      33.3333  app.c:3')

    def test_callgraph(self):
        self.assert_report(['-c', APP], 'samples  %        symbol name', RULE,
                           '  100      33.3333  main',
                           '  200      66.6667  helper',
                           '300      83.3333  work',
                           '  300      100.000  work [self]', RULE,
                           '60       16.6667  main',
                           '  200      55.5556  helper',
                           '  100      27.7778  work',
                           '  60       16.6667  main [self]', RULE,
                           '  200      100.000  main',
                           '0              0  helper',
                           '  200      100.000  work',
                           '  0              0  helper [self]', RULE)

    def test_events_and_masks(self):
        events = ('CPU_CLK_UNHALTED.0x1', 'CPU_CLK_UNHALTED', 'TIMER')
        stacks = [(f'{event};app;{at("work")}', 10 ** n) for n, event in enumerate(events)]
        session('events', stacks, events=events)
        lines = opreport('session:events')
        self.assertRegex(lines[1], r'^Counted CPU_CLK_UNHALTED events \(.+\) with a unit mask of '
                                   r'0x01 \(.+\) count 100000$')
        self.assertEqual(lines[3], 'Profiling through timer interrupt')
        for arguments, counts in (([], '1 10 100'), (['-m', 'unitmask'], '11 100'),
                                  (['event:TIMER'], '100'), (['unit-mask:1'], '1')):
            self.assertEqual(rows('session:events', *arguments)[0][:-1:2], counts.split())

    def test_the_columns_of_functions_are_named(self):
        session('split', [(f'app;[tid:{pid}/{pid + 1}];[cpu:{cpu}];{at("work")}', 1)
                          for pid, cpu in ((7, 2), (9, 5))])
        for merge, words, values in (
                ([], 'Samples on CPU', (2, 5)),
                (['-mcpu'], 'Processes with a thread ID of', (8, 10)),
                (['-mcpu,tid'], 'Processes with a thread group ID of', (7, 9))):
            self.assertEqual(opreport('-l', 'session:split', *merge)[2:4],
                             [f'{words} {value}' for value in values])
        self.assertEqual(len(opreport('-ln', 'session:split')), 1)

    def test_cpus_and_threads(self):
        session('split', [(f'app;[tid:7/{tid}];[cpu:{cpu}];{at("work")}', count)
                          for tid, cpu, count in ((7, 3, 1), (8, 3, 20), (8, 1, 999979))])
        self.assertEqual(opreport('session:split')[2].split(), ['cpu:1|', 'cpu:3|'])
        for arguments, counts in (([], '999979 21'), (['-m', 'cpu'], '1 999999'),
                                  (['-m', 'cpu,tid'], '1000000'), (['-mall', 'cpu:3'], '21'),
                                  (['-mall', 'tid:7'], '1'), (['-mall', 'tgid:7'], '1000000')):
            self.assertEqual(rows('session:split', *arguments)[0][:-1:2], counts.split())


class Choices(unittest.TestCase):
    def test_functions_chosen_and_sorted(self):
        for arguments, names in (
            (['./app'], 'work main'),
            (['image:app', '-r'], 'main work'),
            (['app', '-s', 'symbol'], 'main work'),
            (['app', '-s', 'vma', '-r'], 'main work'),
            (['-i', 'ma*,schedule'], 'main schedule'),
            (['app', '-e', 'work'], 'main'),
            (['image-exclude:app,lib*'], 'schedule ext4_read'),
            (['/boot/vmlinux-6.1'], 'schedule'),
            (['/lib/modules/ext4.ko'], 'ext4_read'),
            (['session:apart', 'app', '-t', '1'], 'work main symbols) schedule'),
            (['session:apart', 'app', '-x'], 'work main'),
            (['session:apart', 'app', '-m', 'lib'], 'work main'),
            (['session:apart', 'lib-image:no-vmlinux'], 'schedule'),
        ):
            with self.subTest(arguments):
                self.assertEqual([row[-1] for row in rows('-l', *arguments)], names.split())

    def test_sessions_add_up(self):
        self.assertEqual(rows('-l', '-mlib', 'session:current,apart')[0][0], '600')
        self.assertEqual(rows('-l', 'session:current,apart', 'session-exclude:apart')[0][0], '300')

    def test_output_file(self):
        self.assertEqual(opreport('-o', 'report'), [])
        self.assertEqual(Path('report').read_text().splitlines(), opreport())

    def test_refusals(self):
        for command, words in (
            ('opreport -Xa', 'leave out -a'),
            ('opreport -X -i nothing', 'no function passes'),
            ('opreport -l { session:a } { session:b }', 'oprof diff'),
            ('opreport --bogus', 'no option --bogus'),
            ('opreport -dc', 'a report each'),
            ('opreport -g', 'add --symbols'),
            ('opreport -m libs', "not 'libs'"),
            ('opreport -t much', 'percentage'),
            ('opreport cpu:first', 'takes numbers'),
            ('opreport nothing', 'no samples match'),
            ('opreport session:none', 'opcontrol --dump'),
            ('opgprof', 'name the program'),
            ('opgprof *', 'one build of one image'),
            ('opgprof lib*', 'lib x.so'),
        ):
            with self.subTest(command):
                done = subprocess.run(command.split(), capture_output=True, text=True)
                self.assertEqual(done.returncode, 1)
                self.assertIn(words, done.stderr)


class Xml(unittest.TestCase):
    def load(self, *arguments):
        done = naming.run('opreport', *arguments)
        self.assertEqual(done.stderr, '')
        self.root = ElementTree.fromstring(done.stdout)
        self.symbols = {data.get('id'): data for data in self.root.iter('symboldata')}
        self.assertEqual(len(self.symbols), len(self.root.find('symboltable')))

    def tree(self, element):
        """Its name, its counts, and what is below it."""
        name = self.symbols.get(element.get('idref'), element).get('name', element.get('tid'))
        counts = ' '.join(f'{count.get("class", "")}:{count.text}'.lstrip(':')
                          for count in element.findall('count'))
        return [name, counts, *(self.tree(child) for child in element if child.tag != 'count')]

    def trees(self, path):
        return [self.tree(element) for element in self.root.findall(path)]

    def test_binaries_and_modules(self):
        self.load('-X', 'session:apart', 'app')
        self.assertEqual([child.tag for child in self.root],
                         ['options', 'setup', 'binary', 'symboltable'])
        self.assertEqual([self.root.get(key) for key in ('schemaversion', 'cputype', 'processor')],
                         ['3.1', 'i386/core_2', 'Core 2'])
        self.assertEqual(self.root.find('setup/eventsetup').attrib, {
            'id': '0', 'eventname': 'CPU_CLK_UNHALTED', 'unitmask': '0', 'setupcount': '100000'})
        self.assertEqual(self.trees('binary'), [
            [str(APP), '398', ['work', '300'], ['main', '60'],
             ['/lib/lib x.so', '30', ['(no symbols)', '30']],
             ['/no-vmlinux', '8', ['schedule', '8']]]])
        self.load('-X', '-t', '50')
        self.assertEqual(self.trees('binary'), [[str(APP), '360', ['work', '300']]])

    def test_details(self):
        self.load('-Xdg', 'event:CPU_CLK_UNHALTED')
        symbol = self.root.find(f'binary[@name="{APP}"]/symbol')
        number, source = symbol.get('idref'), str(Path('app.c').absolute())
        self.assertEqual((symbol.get('detaillo'), symbol.get('detailhi')), ('0', '1'))
        self.assertEqual(self.symbols[number].attrib, {
            'id': number, 'name': 'work', 'file': source, 'line': '2',
            'startingaddr': f'{naming.extent(APP, "work").start:016x}'})
        details = self.root.find(f'detailtable/symboldetails[@id="{number}"]')
        self.assertEqual([(data.attrib, data.findtext('count')) for data in details],
                         [({'id': '0', 'vmaoffset': '00', 'line': '2'}, '200'),
                          ({'id': '1', 'vmaoffset': '07', 'line': '3'}, '100')])

    def test_callgraph(self):
        self.load('-Xc', '-i', 'helper', APP)
        self.assertEqual(self.trees('binary/symbol/callers/module'),
                         [[str(APP), '200', ['main', '200']]])
        self.assertEqual(self.trees('binary/symbol/callees/module/symbol'),
                         [['work', '200'], ['helper', '0']])
        self.assertEqual([symbol.get('self') for symbol in self.root.iter('symbol')],
                         [None, None, None, 'true'])

    def test_threads_and_cpus(self):
        session('xml', [(f'app;[tid:{task}];[cpu:{cpu}];{at("work")}', count) for task, cpu, count
                        in (('7/7', 3, 1), ('7/8', 3, 20), ('7/8', 1, 300), ('9/9', 1, 4000))],
                'separation=library thread cpu', ['TIMER'])
        self.load('-X', 'session:xml')
        self.assertIsNotNone(self.root.find('setup/timersetup'))
        self.assertEqual([each.attrib for each in self.root.iter('class')],
                         [{'name': 'c0', 'cpu': '1'}, {'name': 'c1', 'cpu': '3'}])
        self.assertEqual([each.get('pid') for each in self.root.iter('process')], ['7', '9'])
        self.assertEqual(self.trees('process')[0], [
            str(APP), 'c0:300 c1:21',
            ['7', 'c1:1', [str(APP), 'c1:1', ['work', 'c1:1']]],
            ['8', 'c0:300 c1:20', [str(APP), 'c0:300 c1:20', ['work', 'c0:300 c1:20']]]])
        self.load('-X', 'session:xml', '-m', 'cpu,tid')
        self.assertEqual([tree[:2] for tree in self.trees('process/thread')],
                         [['7', '321'], ['9', '4000']])
        self.load('-X', 'session:xml', '-m', 'all')
        self.assertEqual(self.trees('binary'), [[str(APP), '4321', ['work', '4321']]])

    def test_events(self):
        events = ('CPU_CLK_UNHALTED.0x1', 'INST_RETIRED.ANY_P')
        session('xml', [(f'{event};app;{at("work")}', 10 ** n) for n, event in enumerate(events)],
                events=events)
        self.load('-X', 'session:xml')
        self.assertEqual([each.attrib for each in self.root.iter('class')],
                         [{'name': 'c0', 'event': '0', 'mask': '1'}, {'name': 'c1', 'event': '1'}])
        self.assertEqual(self.trees('binary/symbol'), [['work', 'c0:1 c1:10']])

    def test_names_stay_text(self):
        session('xml', [('app;<a>&"b\\033\\377\\357\\277\\277\xe9_[k]', 1)])
        self.load('-X', 'session:xml')
        self.assertEqual(self.trees('binary/symbol'),
                         [['<a>&"b\\033\\377\\357\\277\\277\xe9', '1']])


class Clients(unittest.TestCase):
    def test_op2calltree(self):
        naming.run('op2calltree', input='\n'.join(opreport('-gdf', APP)) + '\n')
        costs, function = {}, None
        for line in Path('oprof.out.unnamed').read_text().splitlines():
            if line.startswith('fn='):
                function = line[3:]
            elif line.startswith('0x'):
                costs[function] = costs.get(function, 0) + int(line.split()[-1])
        self.assertEqual(costs, {'work': 300, 'main': 60})

    def gprof(self, *arguments):
        naming.run('opgprof', APP, *arguments)
        text = naming.run('gprof', '-b', '-p', APP, 'gmon.out').stdout
        found = re.findall(r'^ *[\d.]+ +[\d.]+ +([\d.]+) +(\d*).* (\w+)$', text, re.MULTILINE)
        return {name: (float(own), int(calls or 0)) for own, calls, name in found}

    def test_gprof(self):
        self.assertEqual(self.gprof(), {'work': (300, 300), 'main': (60, 0), 'helper': (0, 200)})

    def test_gprof_beyond_16_bits(self):
        session('long', [(f'app;{at("work", 7)}', 200000)])
        self.assertEqual(self.gprof('session:long'), {'work': (200000, 0)})


ktap.main()
