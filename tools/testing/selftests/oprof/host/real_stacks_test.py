#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# "oprof record -g" on Debian's stripped xz and python3, which keep no frame pointers.
# Guests: x86

import os
import re
import unittest
from pathlib import Path

import ktap
from naming import PROGRAMS, build, file_offset, in_guest, oprof, run

ENTRY_SIZE = 64
COMMANDS = {
    'xz': '/usr/bin/xz -T1 -c input',
    'python3': '/usr/bin/python3 -S work.py',
}
WORK = '''import json
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
for i in range(30):
    json.loads(json.dumps(sorted(range(3000), key=str)))
    fibonacci(21)
'''
SCRIPT = '''
export OPROF_CACHE= PYTHONHASHSEED=0
OPROF_CACHE=/out/cache oprof record -g -F 5000 -o /out/i386 -- ./vsyscall
head -c 400000 /usr/bin/python3 >input
''' + ''.join(f'''
oprof record -g -F 1000 -o /out/{name} -- {command} >/dev/null
perf record -q -N --call-graph dwarf -e cpu-clock -F 1000 -o perf.data -- {command} >/dev/null
stat -c %s perf.data >/out/{name}.perf
''' for name, command in COMMANDS.items())


def setUpModule():
    Path('work.py').write_text(WORK)
    build('vsyscall', PROGRAMS / 'vsyscall_i386.c', '-m32', '-static', '-nostdlib', '-fno-pie')
    in_guest(SCRIPT, ['work.py', 'vsyscall'], SMP=1, ICOUNT=1, HOSTFS=1)


def entry_frames(program):
    path = os.path.realpath(program)
    entry = re.search(r'Entry point address: +(\w+)', run('readelf', '-h', path).stdout)[1]
    start = file_offset(path, int(entry, 16))
    return {f'{path}+{offset:#x}' for offset in range(start, start + ENTRY_SIZE)}


class RealStacks(unittest.TestCase):
    def test_stacks_reach_the_entry_point(self):
        for name, command in COMMANDS.items():
            entry = entry_frames(command.split()[0])
            shown = run(Path(os.environ['OPROF_WORKLOADS']) / 'show_recording', f'out/{name}')
            rows = [line.split('\t') for line in shown.stdout.splitlines()]
            stacks = [(int(row[1]), row[-1].split(';')[0]) for row in rows
                      if row[0] == 'stack' and row[4] == name]
            total = sum(samples for samples, _ in stacks)
            whole = sum(samples for samples, outermost in stacks if outermost in entry)
            ktap.comment(f'{name}: {whole} of {total} stacks reach the entry point')
            with self.subTest(name):
                self.assertGreater(total, 200)
                self.assertGreaterEqual(whole / total, 0.95)

    def test_a_32_bit_vdso_is_named_and_crossed(self):
        text = oprof('report', '-i', 'out/i386', '--callers', '__kernel_vsyscall',
                     env={'OPROF_CACHE': os.path.abspath('out/cache')}).stdout
        self.assertRegex(text, r'\[vdso32\] +__kernel_vsyscall\n.* <- call_often\n')

    def test_a_fiftieth_of_perfs_size(self):
        for name in COMMANDS:
            ours = sum(file.stat().st_size for file in Path(f'out/{name}').rglob('*'))
            perfs = int(Path(f'out/{name}.perf').read_text())
            ktap.comment(f'{name}: {ours} bytes, and {perfs} from perf')
            with self.subTest(name):
                self.assertLess(ours * 50, perfs)


ktap.main()
