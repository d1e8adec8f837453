#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# On arm64 a leaf makes no frame, and Go keeps its frame record below the stack pointer.
# Their callers are there, once each, with tables and by frame pointer alone.
# Guests: arm64

import os
import unittest
from pathlib import Path

import ktap
from naming import GUEST_TOOLS, PROGRAMS, build, in_guest, oprof, prepare_for_guest, run

GO = '''
package main
var sum int
//go:noinline
func leaf(n int) { for i := 0; i < n; i++ { sum += i } }
//go:noinline
func inner(n int) { for i := 0; i < n; i++ { leaf(n) } }
//go:noinline
func outer() { for i := 0; i < 300000; i++ { inner(2 + i%4) } }
func main() { outer() }
'''
CHAINS = {
    'chains': ['main', 'calls', 'large_frame', 'variable_frame', 'leaf'],
    'work': ['runtime.main', 'main.main', 'main.outer', 'main.inner', 'main.leaf'],
}
SCRIPT = '''
cd /dev/oprofile
echo 127 >backtrace_depth
echo TIMER:99991 >counters/0/event
for how in pointers tables; do
    [ $how = pointers ] || cat /test/tables >unwind_tables
    echo 1 >reset
    echo 1 >enable
    /test/chains calls
    /test/work
    echo 0 >enable
    cat stacks >/out/$how
done
'''


def setUpModule():
    prepare_for_guest()
    programs = [build('root/test/chains', PROGRAMS / 'chains.c', '-static', '-fno-ipa-cp',
                      '-fno-ipa-sra', '-fno-optimize-sibling-calls', '-fno-omit-frame-pointer',
                      '-momit-leaf-frame-pointer', compiler=GUEST_TOOLS + 'gcc'), 'root/test/work']
    Path('work.go').write_text(GO)
    run('go', 'build', '-o', programs[1], 'work.go',
        env={**os.environ, 'GOCACHE': os.path.abspath('go-cache'), 'GOARCH': 'arm64'})
    oprof('unwind-table', '-o', 'tables', *programs)
    in_guest(SCRIPT, [*programs, 'tables'], SMP=1, ICOUNT=1)


class Leaves(unittest.TestCase):
    def assert_true_callers(self, how):
        folded = oprof('export', '-f', 'folded', '--sysroot', 'root', '-i', f'out/{how}').stdout
        stacks = [line.rsplit(' ', 1)[0].split(';') for line in folded.splitlines()]
        for program, chain in CHAINS.items():
            with self.subTest(program):
                found = {tuple(frames[frames.index(chain[0]):] if chain[0] in frames else frames)
                         for frames in stacks if frames[0] == program and frames[-1] in chain[-2:]}
                self.assertEqual(found, {tuple(chain[:-1]), tuple(chain)})

    def test_by_frame_pointer(self):
        self.assert_true_callers('pointers')

    def test_by_tables(self):
        self.assert_true_callers('tables')


ktap.main()
