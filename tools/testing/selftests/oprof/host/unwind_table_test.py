#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# "oprof unwind-table": which files it finds, what it refuses, and what it keeps.

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import ktap
from naming import SPLIT, Case, build, build_id, oprof, run, split_debug

NO_CFI = ['-fno-asynchronous-unwind-tables', '-fomit-frame-pointer', '-nostdlib', '-shared']


def tables(path='tables'):
    """By name."""
    data, found = Path(path).read_bytes(), {}
    while data:
        size, = struct.unpack_from('=I', data, 8)
        found[data[88:152].rstrip(b'\0').decode()], data = data[:size], data[size:]
    return found


def make(*arguments, cache=''):
    return oprof('unwind-table', '-q', '-o', 'tables', *arguments,
                 env={'OPROF_CACHE': cache}).stderr


def library(path, *flags):
    Path('one.c').write_text('int one(int n) { volatile int a[99]; a[n] = 1; return a[2]; }')
    return build(path, 'one.c', '-fPIC', *flags)


class UnwindTable(Case):
    def test_libraries_are_found_inside_the_sysroot(self):
        real = library('root/opt/real/libone.so.1.2', '-shared', '-nostdlib')
        Path('root/opt/lib').mkdir()
        Path('root/opt/lib/libone.so').symlink_to('/opt/real/libone.so.1.2')
        shutil.copy(real, 'libone.so')
        build('root/opt/bin/app', *SPLIT, '-L.', '-Wl,--no-as-needed', '-lone',
              '-Wl,-rpath,$ORIGIN/../lib')
        for image in '/opt/bin/app', 'root/opt/bin/app':
            warnings = make('--sysroot', 'root', image)
            self.assertEqual(list(tables()), ['app', 'libone.so.1.2'])
            self.assertIn('cannot find libc.so.6', warnings)

    def test_a_missing_debug_file_is_named_and_then_used(self):
        path = library('libone.so', *NO_CFI)
        split_debug(path, 'aside.debug', link=False)
        wanted = f'/usr/lib/debug/.build-id/{build_id(path)[:2]}/{build_id(path)[2:]}.debug'
        Path('root').mkdir()
        self.assertIn(wanted, make('--sysroot', 'root', path, cache='cache'))
        without = tables()['libone.so']

        Path('root' + wanted).parent.mkdir(parents=True)
        shutil.move('aside.debug', 'root' + wanted)
        self.assertEqual(make('--sysroot', 'root', path, cache='cache'), '')
        complete = tables()['libone.so']
        self.assertGreater(len(complete), len(without))

        # Now it comes from the cache, unless that is damaged.
        shutil.rmtree('root/usr')
        self.assertEqual(make('--sysroot', 'root', path, cache='cache'), '')
        self.assertEqual(tables()['libone.so'], complete)
        kept, = Path('cache').rglob('*.unwind*')
        kept.write_bytes(complete[:-1] + bytes([complete[-1] ^ 1]))
        self.assertIn(wanted, make('--sysroot', 'root', path, cache='cache'))

    def test_a_refusal_names_its_cause_and_keeps_the_output(self):
        Path('script').write_text('#!/bin/sh\n')
        split_debug(library('libone.so', '-shared'), 'one.debug')
        library('one.o', '-c')
        library('x32.so', '-mx32', *NO_CFI)
        Path('tables').write_text('earlier')
        for image, words in [('none', 'No such file'), ('script', 'not an ELF file'),
                             ('.', 'not an ELF file'), ('one.o', 'neither a program nor'),
                             ('one.debug', 'not its debug file'), ('x32.so', 'is not for x86')]:
            done = subprocess.run([os.environ['OPROF'], 'unwind-table', '-o', 'tables', image],
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode, 1)
            self.assertIn(words, done.stderr)
        self.assertEqual(Path('tables').read_text(), 'earlier')

    def test_a_table_is_in_its_targets_byte_order(self):
        run(Path(os.environ['OPROF_TOP']) / 'scripts/setup.sh', 'mips')
        Path('one.c').write_text('int two(void); int one(void) { return two() + 1; }')
        make(build('big.so', 'one.c', '-EB', '-fPIC', *NO_CFI, compiler='mipsel-linux-gnu-gcc'))
        table = Path('tables').read_bytes()
        magic, version, machine, size, checksum = struct.unpack_from('>IHHII', table)
        self.assertEqual((magic, version, machine, size), (0x776e756f, 1, 8, len(table)))
        for word, in struct.iter_unpack('>I', table[16:]):
            machine = ((machine << 5 | machine >> 27) ^ word) * 0x9e3779b1 & 0xffffffff
        self.assertEqual(machine, checksum)

    def test_a_large_images_is_smaller_than_its_cfi(self):
        make('/usr/bin/python3')
        path = os.path.realpath('/usr/bin/python3')
        sizes = re.findall(r'\.eh_frame\w* +\w+ +\w+ +\w+ +(\w+)',
                           run('readelf', '-SW', path).stdout)
        self.assertLess(len(tables()[Path(path).name]), 0.75 * sum(int(size, 16) for size in sizes))


ktap.main()
