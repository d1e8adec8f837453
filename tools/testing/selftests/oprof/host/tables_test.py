#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# With tables from the host, BusyBox alone gets whole stacks without frame pointers.
# Guests: x86 arm64 mips arm

import collections
import re
import shutil
import unittest
from pathlib import Path

import ktap
from naming import (GUEST, GUEST_TOOLS, PROGRAMS, build, debian_root, extent, file_offset,
                    in_guest, oprof, prepare_for_guest, run, split_debug)

CHAIN = ['calls', 'large_frame', 'variable_frame', 'leaf']
ENTRY_SIZE = 128
SCRIPT = '''
fs=/dev/oprofile
stock="$(echo stock/ld*) --library-path stock"
profile() {
    name=$1
    shift
    echo 1 >$fs/reset
    "$@" >/dev/null
    cat $fs/stacks >/out/$name
}
cat tables >$fs/unwind_tables
echo 127 >$fs/backtrace_depth
echo $1 >$fs/counters/0/event
echo 1 >$fs/enable
# A file gets its table a moment after it is first seen, and keeps it while the run goes on.
$stock ./chains signal
for how in calls signal 1000 1100; do
    profile $how $stock ./chains $how
done
head -c 150000 /busybox/busybox >input
profile xz $stock stock/xz -T1 -1 -c input
echo 0 >$fs/enable
echo clear >$fs/unwind_tables
oprof record -q --unwind-tables tables -e $1 -o /out/recording -- $stock ./chains 1000
cat $fs/unwind_tables >/out/left
[ $GUEST != x86 ] || cat unwind-table >$fs/unwind_tables
cat $fs/unwind_tables >/out/fixture
'''

Stack = collections.namedtuple('Stack', 'weight is_cut frames')


def setUpModule():
    global names, program
    prepare_for_guest()
    program = build('root/test/chains', PROGRAMS / 'chains.c', '-fomit-frame-pointer',
                    '-fno-ipa-cp', '-fno-ipa-sra', '-fno-optimize-sibling-calls',
                    *['-mbranch-protection=pac-ret'] * (GUEST == 'arm64'),
                    compiler=GUEST_TOOLS + 'gcc')
    names = {f'/test/chains+{start + i:#x}': name
             for name in [*CHAIN, 'main', 'interrupted', 'recurse']
             for code in [extent(program, name)]
             for start in [file_offset(program, code.start & ~(GUEST == 'arm'))]
             for i in range(len(code))}
    # Only Arm needs the debug files. On MIPS they would hide a fault in the use of .pdr.
    split_debug(program, program.parent / 'chains.debug', link=GUEST == 'arm', tools=GUEST_TOOLS)

    root = debian_root('xz-utils', *['libc6-dbg'] * (GUEST == 'arm'))
    made = oprof('unwind-table', '--sysroot', root, '-o', 'tables', program, '/usr/bin/xz')
    Path('warnings').write_text(made.stderr)
    Path('stock').mkdir()
    for path in re.findall(rf'^oprof: ({re.escape(str(root))}\S+): \d+ bytes', made.stderr, re.M):
        shutil.copy(path, 'stock/' + re.sub(r'(\.so\.\d+).*', r'\1', Path(path).name))
    # The MIPS kernel's timer fires only on the tick.
    in_guest(SCRIPT, [program, 'tables', 'stock', PROGRAMS.parent / 'fixtures/v1/unwind-table'],
             SMP=1, ICOUNT=1, PMU=int(GUEST == 'mips'),
             ARGS='CYCLES:50021' if GUEST == 'mips' else 'TIMER:99991',
             CPU='max,pauth-impdef=on' if GUEST == 'arm64' else '')


def user_stacks(name):
    """Those that were taken in user mode, outermost first."""
    for line in Path(f'out/{name}').read_text().splitlines():
        if not line.startswith('#'):
            text, weight = line.rsplit(' ', 1)
            frames = text.split(';')[1:]
            if frames[-1].startswith('/test/'):
                yield Stack(int(weight), frames[0] == '[truncated]',
                            frames[frames[0] == '[truncated]':])


def own_stacks(name, *leaves):
    """With the program's own functions alone, or else with all frames if it is cut."""
    return [stack._replace(frames=[names.get(frame, frame) for frame in stack.frames
                                   if frame in names or stack.is_cut])
            for stack in user_stacks(name) if names.get(stack.frames[-1]) in leaves]


def statistic(name, key):
    return int(re.search(rf'\t{key}=(\d+)', Path(f'out/{name}').read_text())[1])


class Tables(unittest.TestCase):
    def assert_exact_chains(self, name, callers):
        stacks = own_stacks(name, *CHAIN)
        ktap.comment(f'{name}: {len(stacks)} different stacks')
        self.assertGreater(len(stacks), 25)
        for stack in stacks:
            self.assertEqual(stack.frames, callers + CHAIN[:CHAIN.index(stack.frames[-1]) + 1])
            self.assertFalse(stack.is_cut)

    def test_exact_chains_from_any_instruction(self):
        self.assert_exact_chains('calls', ['main'])

    def test_through_signal_frames_and_another_stack(self):
        self.assert_exact_chains('signal', ['main', 'interrupted'])

    def test_a_recursion_of_1000_is_whole(self):
        self.assertEqual({(stack.is_cut, *stack.frames) for stack in own_stacks('1000', 'leaf')},
                         {(False, 'main', *['recurse'] * 1000, 'leaf')})

    def test_a_deeper_one_is_marked_and_counted(self):
        self.assertEqual({(stack.is_cut, *stack.frames) for stack in own_stacks('1100', 'leaf')},
                         {(True, *['recurse'] * 1023, 'leaf')})
        self.assertGreater(statistic('1100', 'truncated_depth'), 50)

    def test_the_recorder_takes_tables_and_keeps_deep_stacks(self):
        folded = oprof('export', '-f', 'folded', '-i', 'out/recording').stdout.splitlines()
        heaviest = max(folded, key=lambda line: int(line.rsplit(' ', 1)[1]))
        self.assertNotIn('[truncated]', heaviest)
        self.assertGreater(heaviest.count(';'), 1002)
        self.assertEqual(Path('out/left').read_text(), '')

    if GUEST == 'x86':
        def test_the_driver_takes_version_1(self):
            self.assertRegex(Path('out/fixture').read_text(), r'^callers\tbytes=\d+\t.*\tbuild_id=')

    def test_stock_xz(self):
        stacks = [stack for stack in user_stacks('xz') if 'liblzma' in stack.frames[-1]]
        if GUEST == 'arm':
            # Debian has no unwind data for it but in a debug file, which is not at hand.
            self.assertRegex(Path('warnings').read_text(), r'liblzma.*/\.build-id/\w\w/\w+\.debug')
            self.assertEqual({stack.is_cut for stack in stacks}, {True})
            self.assertTrue(all('liblzma' in stack.frames[0] for stack in stacks))
            return
        entry = re.search(r'Entry point address: +(\w+)', run('readelf', '-h', 'stock/xz').stdout)
        start = file_offset('stock/xz', int(entry[1], 16))
        starts = {f'/test/stock/xz+{at:#x}' for at in range(start, start + ENTRY_SIZE)}
        whole = sum(stack.weight for stack in stacks if not stack.is_cut
                    and stack.frames[0] in starts and 'libc.so' in stack.frames[1])
        share = whole / sum(stack.weight for stack in stacks)
        ktap.comment(f'{share:.2%} of the time in liblzma is in whole stacks')
        self.assertGreater(len(stacks), 100)
        self.assertGreaterEqual(share, 0.99)


ktap.main()
