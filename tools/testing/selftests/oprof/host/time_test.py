#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# When things happened, and where a program waited. It has no frame pointers, and the
# guest's clock goes by its instructions, so the host's load moves no figure.
# Guests: x86 x86-old

import collections
import os
import re
import unittest
from pathlib import Path

import ktap
from naming import GUEST, build, in_guest, oprof, run
from viewing import as_json, refusal

SCRIPT = '''
export OPROF_CACHE=/out/cache
# With the cache filled, the recorder leaves the one CPU to the program.
oprof record --wall -o warm-up -- ./life waits
oprof record --wall -o /out/wall -- ./life waits

oprof unwind-table -o tables ./life
cd /dev/oprofile
cat /test/tables >unwind_tables
echo TIMER >counters/0/event
echo off-cpu >counters/1/event
echo 127 >backtrace_depth
# On this slow CPU, taking the stacks of all sleepers would hold the program up.
echo $$ >filter/pid
echo 1 >reset
echo 1 >enable
/test/life waits
echo 0 >enable
cat stacks >/out/by-echo
echo clear >unwind_tables
echo none >filter/pid
cd /test

./life hangs >said &
until [ -s said ]; do sleep 0.2; done
sleep 0.2
oprof record --wall --unwind-tables tables -p $! -d 3 -o /out/hang
oprof record --wall -p $! -d 6 -o /out/late-tables
kill $!

date +%T >/out/began
oprof record -e TIMER -o /out/burst -- ./life bursts
date +%T >/out/ended
oprof record -e TIMER --interval 10ms -d 7 -o /out/coarse -- ./life bursts
oprof record -e TIMER --interval none -d 0.2 -o /out/untimed -- ./life bursts
'''
SECOND = 10**9


def setUpModule():
    build('life', Path(os.environ['OPROF_SELFTESTS'], 'workloads/life.c'), '-D_GNU_SOURCE',
          '-O2', '-fomit-frame-pointer', '-pthread')
    # Without the host's files: this clock races ahead while a read of one is waited for.
    in_guest(SCRIPT, ['life'], ICOUNT=32)
    os.environ.update(OPROF_CACHE=os.path.abspath('out/cache'), TZ='UTC')


def view(command, name, *options):
    return oprof(command, '-i', f'out/{name}', '--image-path=.', *options,
                 env={name: os.environ[name] for name in ('OPROF_CACHE', 'TZ')}).stdout


def folded(name, *options):
    stacks = collections.Counter()
    for line in view('export', name, '--format=folded', '-o-', *options).splitlines():
        stack, weight = line.rsplit(' ', 1)
        stacks[stack] += int(weight)
    return stacks


def seconds(stacks, pattern):
    return sum(weight for stack, weight in stacks.items() if re.search(pattern, stack)) / SECOND


class Waits(unittest.TestCase):
    def assert_life(self, name):
        stacks = folded(name)
        for path, expected in (('compute', 1), (r'doze;.*nanosleep.*;doze \[blocked]$', 2),
                               (r'take_mutex;.*;take_mutex \[blocked]$', 1),
                               (r'read_pipe;.*;read_pipe \[blocked]$', 1)):
            found = seconds(stacks, f'^life;_start;.*;main;{path}')
            ktap.comment(f'{name}: {found:.3f} s in {path}')
            self.assertAlmostEqual(found, expected, delta=expected * 0.05, msg=stacks)
        return stacks

    def test_a_whole_life(self):
        stacks = self.assert_life('wall')
        self.assertGreater(seconds(stacks, r'pipe_read_\[k];schedule_\[k];(__sched[^;]*;)?read_'),
                           0.9)
        self.assertGreater(seconds(stacks, r'\[runnable]$'), 0)
        self.assertEqual({stack.split(';')[0] for stack in stacks} - {'[late]'},
                         {'life', 'releaser'})

    def test_by_echo_and_cat(self):
        self.assert_life('by-echo')

    def test_a_wait_is_spread_over_its_epochs(self):
        self.assertAlmostEqual(seconds(folded('wall', '--time=1.5-2.5'), '^life;.*;doze;'), 1,
                               delta=0.05)

    def test_either_part_can_be_had_alone(self):
        self.assertEqual(seconds(folded('wall', '-e', 'TIMER'), 'blocked'), 0)
        self.assertEqual(seconds(folded('wall', '-e', 'off-cpu'), r'[^]]$'), 0)

    def test_a_thread_that_never_ran(self):
        stacks = folded('hang')
        self.assertAlmostEqual(seconds(stacks, r'^life;_start;.*;main;hang;.*hang \[blocked]$'), 3,
                               delta=0.15, msg=stacks)
        self.assertEqual(seconds(stacks, r'sys_pause_\[k]') > 0, GUEST != 'x86-old')

    def test_its_stack_is_taken_again_when_tables_come(self):
        self.assertAlmostEqual(seconds(folded('late-tables', '--time=5-6'), ';main;hang;'), 1,
                               delta=0.1)

    def test_an_idle_pool_counts_as_one_thread(self):
        for options, threads in ([], 1), (['--whole-pools'], 8):
            self.assertAlmostEqual(seconds(folded('hang', *options), ';serve;await_job;') / 3,
                                   threads, delta=threads * 0.05)
        self.assertIn('8 threads that mostly wait in 1 pool', view('report', 'hang'))


class Timelines(unittest.TestCase):
    def burst(self):
        text = view('timeline', 'burst')
        spans = re.findall(r'--time (\S+)-(\S+): burst has', text)
        self.assertEqual(len(spans), 1, text)
        return spans[0]

    def test_the_burst_is_pointed_at(self):
        start, end = map(float, self.burst())
        self.assertAlmostEqual(start, 8.05, delta=0.15)
        self.assertAlmostEqual(end - start, 0.3, delta=0.11)

    def test_it_comes_first_there(self):
        start, end = self.burst()
        text = view('report', 'burst', f'--time={start}-{end}')
        first = re.search(r'^ *([\d.]+)% .* (\w+)$', text, re.MULTILINE)
        self.assertEqual(first[2], 'burst')
        # Up to a quarter of an epoch at either end is too little to stand out.
        self.assertAlmostEqual(float(first[1]) / 100 * (float(end) - float(start)), 0.285,
                               delta=0.025)

    def test_it_is_compared_with_the_rest(self):
        span = '-'.join(self.burst())
        rows = as_json('diff', '--image-path=.', '--time', span, 'out/burst')['rows']
        self.assertEqual(rows[0]['function'], 'burst')
        self.assertLess(rows[0]['old']['percent'], 1)

    def test_epochs_add_up_exactly(self):
        for name in 'burst', 'coarse', 'wall':
            options = name, '--whole-pools'
            self.assertEqual(folded(*options, '--time=0-'), folded(*options))
            self.assertEqual(folded(*options, '--time=1-3') + folded(*options, '--time=^1-3'),
                             folded(*options))

    def test_neighbours_are_merged(self):
        shown = run(Path(os.environ['OPROF_WORKLOADS'], 'show_recording'), 'out/coarse').stdout
        epochs = int(re.search(r'^timeline\tepochs\t(\d+)$', shown, re.MULTILINE)[1])
        self.assertTrue(256 <= epochs < 512, epochs)

    def test_times_of_day(self):
        began, ended = (Path('out', name).read_text().strip() for name in ('began', 'ended'))
        self.assertEqual(folded('burst', f'--time={began}-{ended}.999'), folded('burst'))

    def test_threads_are_merged_unless_asked_for(self):
        self.assertEqual(seconds(folded('wall'), r'\[tid:'), 0)
        self.assertGreater(seconds(folded('wall', '--threads'), r'^releaser;\[tid:'), 4.9)
        self.assertRegex(view('timeline', 'wall', '--by=thread'), r'releaser +\d+/\d+')

    def test_mistakes(self):
        for name, time, cause in (('untimed', '0-1', 'record with --interval'),
                                  ('burst', '30-40', 'the run took 20.'),
                                  ('burst', '3-2', 'does not end after'),
                                  ('burst', '3', 'takes FROM-TO'),
                                  ('burst', '25:00-', 'takes FROM-TO')):
            self.assertIn(cause, refusal('report', '-i', f'out/{name}', '--time', time))


ktap.main()
