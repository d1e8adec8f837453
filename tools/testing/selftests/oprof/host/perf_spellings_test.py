#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What a user of perf types either works, or gets one line that says what to type."""

import ktap
from naming import Case, oprof
from viewing import TREE, refusal, table, write_stacks

ENCODE = ['encode', '-c', 'i386/skylake']
REPORT = ['report', '-i', 'stacks']


class Spellings(Case):
    def setUp(self):
        super().setUp()
        write_stacks(TREE)

    def assert_one_line(self, command, advice):
        with self.subTest(command):
            lines = refusal(*command).splitlines()
            self.assertEqual(len(lines), 1, lines)
            self.assertIn(advice, lines[0])

    def test_events_that_work(self):
        for theirs, ours in [
                ('cycles:u', 'cycles:::0:1'), ('cycles:k', 'cycles:::1:0'), ('cycles:uk', 'cycles'),
                ('cycles:P', 'cycles'), ('r003c:u', 'r3c:::0'), ('cpu-clock', 'TIMER'),
                ('task-clock:u', 'TIMER:::0'), ('cs', 'context-switches'),
                ('faults', 'page-faults'), ('cpu-cycles', 'cycles'),
                ('branch-instructions', 'branches'),
                ('br_inst_retired.conditional:pp', 'br_inst_retired.conditional_pebs'),
                ('br_inst_retired.conditional_pebs:upp', 'br_inst_retired.conditional_pebs:::0')]:
            with self.subTest(theirs):
                self.assertEqual(oprof(*ENCODE, theirs).stdout, oprof(*ENCODE, ours).stdout)
                # Only one event, in the same modes, is a duplicate.
                self.assertIn('given twice', refusal(*ENCODE, theirs, ours))
        oprof(*ENCODE, 'cycles:u', 'cycles:k', 'cycles')

    def test_events_that_get_a_line(self):
        for event, advice in [
                ('cycles:pp', "leave out the p, or choose a mask that 'oprof list' marks"),
                ('sched:sched_switch', 'use context-switches'),
                ('syscalls:sys_enter_read', 'tracepoints are not events'),
                ('cpu/event=0x3c/', 'r003c'),
                ('{cycles,branches}', 'its own -e'), ('cycles,branches', 'its own -e'),
                ('cycles:u,branches:u', 'its own -e'), ('major-faults', 'page-faults'),
                ('L1-dcache-load-misses', 'cache-misses'), ('cycles:G', 'write :u'),
                ('cycles:u:5', 'NAME:count'), ('cycels:u', 'the nearest: cycles')]:
            self.assert_one_line([*ENCODE, event], advice)

    def test_options_that_work(self):
        for theirs, ours in [
                ('--stdio', ''), ('--no-children --stdio --header', ''), ('--children', '--total'),
                ('--sort comm,dso,sym', '--by command,function'), ('-s dso', '--by image'),
                ('--sort=overhead,comm', '--by command'), ('--dsos sleepy', '--image sleepy'),
                ('--dsos=none,sleepy --stdio', '--image sleepy'), ('--comms cron', '--comm cron'),
                ('--symbols nap,alloc -n 1', '--function nap --function alloc -n 1'),
                ('--percent-limit 21', '-t 21'), ('--show-total-period', '--absolute')]:
            with self.subTest(theirs):
                text = oprof(*REPORT, *theirs.split()).stdout
                self.assertEqual(text, oprof(*REPORT, *ours.split()).stdout)
                self.assertEqual(text == oprof(*REPORT).stdout, not ours)
        rows = table(oprof('diff', 'stacks', 'stacks', '--stdio', '--sort', 'comm').stdout)
        self.assertEqual([row[-1] for row in rows], ['app', 'cron'])
        self.assertIn('no samples in none', refusal('annotate', '--stdio', '-i', 'stacks', 'none'))

    def test_a_view_takes_the_name_that_the_event_was_recorded_by(self):
        write_stacks(TREE, event='TIMER')
        self.assertEqual(oprof(*REPORT, '-e', 'cpu-clock').stdout, oprof(*REPORT).stdout)
        self.assertIn("no event 'cs'; it has TIMER", refusal(*REPORT, '-e', 'cs'))

    def test_options_that_get_a_line(self):
        for options, advice in [
                ('--tui', 'oprof export'), ('--hierarchy', '--by'), ('--inverted', '--callers'),
                ('-g graph,0.5,caller', '--tree'), ('--fields=overhead', '--json'),
                ('--sort comm,parent', "not 'parent'"), ('--dsos', 'needs a value')]:
            self.assert_one_line([*REPORT, *options.split()], advice)

    def test_commands_that_get_a_line(self):
        for command, advice in [
                ('script', 'oprof export --format folded'), ('script -F comm,ip', 'folded'),
                ('timechart', 'oprof timeline'), ('sched record', '--wall'), ('probe', '--help')]:
            self.assert_one_line(command.split(), advice)


if __name__ == '__main__':
    ktap.main()
