#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# The driver's snapshots of i386 code, and of arm64 code with signed return addresses,
# unwind to the exact call chain from any instruction.
# Guests: x86 arm64

import unittest

import ktap
from naming import (GUEST, GUEST_TOOLS, PROGRAMS, build, build_with_unwinder, extent, in_guest,
                    offset_of, run)

CHAIN = ['leaf', 'middle', 'outer', '_start']
SCRIPT = '''
cd /dev/oprofile
echo TIMER:99991 >counters/0/event
echo 16 >backtrace_depth
echo 512 >user_stack_size
cat buffer >/out/buffer &
until grep -q 'reader: [0-9]' status; do :; done
echo 1 >enable
/test/callers
echo 0 >enable
wait
'''


class Snapshots(unittest.TestCase):
    def test_exact_chains(self):
        is_arm = GUEST == 'arm64'
        program = build('root/test/callers', PROGRAMS / 'callers.c', '-static', '-nostdlib',
                        '-fomit-frame-pointer', '-fno-pie', '-fasynchronous-unwind-tables',
                        '-fno-ipa-cp', '-fno-ipa-sra',
                        '-mbranch-protection=pac-ret' if is_arm else '-m32',
                        compiler=GUEST_TOOLS + 'gcc')
        in_guest(SCRIPT, [program], SMP=1, ICOUNT=1, CPU='max,pauth-impdef=on' if is_arm else '')

        names = {f'/test/callers+{start + i:x}': name for name in CHAIN
                 for start in [offset_of(program, name)] for i in range(len(extent(program, name)))}
        lines = run(build_with_unwinder('replay'), 'out/buffer', 'root').stdout.splitlines()
        stacks = [line.split() for line in lines if line.startswith('/test/callers')]
        leaves = {stack[0] for stack in stacks}
        ktap.comment(f'{len(stacks)} stacks, from {len(leaves)} instructions')
        self.assertGreater(len(leaves), 20)
        for stack in stacks:
            self.assertEqual([names.get(frame, frame) for frame in stack],
                             CHAIN[CHAIN.index(names[stack[0]]):])


ktap.main()
