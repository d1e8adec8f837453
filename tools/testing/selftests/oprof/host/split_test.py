#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# A program that divides its work 75/25 is reported so, by name, however it was linked.
# Guests: x86 x86-old arm64

import os
import shutil
import subprocess
import unittest
from pathlib import Path

import ktap
from naming import (GUEST, GUEST_TOOLS, SPLIT, Report, build, build_id, in_guest, oprof, run,
                    split_debug)

VARIANTS = {
    'pie': [*SPLIT, '-fPIE', '-pie'],
    'non-pie': [*SPLIT, '-fno-pie', '-no-pie'],
    'static': [*SPLIT, '-static'],
    'shared': [SPLIT[0], '-Lroot/test', '-lquarter', '-Wl,-rpath,/test'],
    'lld': [*SPLIT, '-Blld'],
    'based': [*SPLIT, '-no-pie', '-Wl,-Ttext-segment=0x12340000'],
    'stripped': [*SPLIT, '-Wl,--build-id=0x57170001'],
    'no-build-id': [*SPLIT, '-Wl,--build-id=none'],
}

SCRIPT = f'''
export OPROF_CACHE=
for name in {' '.join(VARIANTS)}; do
    oprof record -F 10000 -o /out/$name -- ./$name 40
done
oprof record -F 10000 -o /out/kernel -- dd if=/dev/zero of=/dev/null count=20000
cat /proc/kallsyms >/out/kallsyms
'''


def share_dwarf(program):
    """Move the names of its functions into a third file, as distributions do."""
    run('dwz', '-m', 'shared', '-M', '/usr/lib/debug/.dwz/shared', program,
        shutil.copy(program, 'twin'))
    name = build_id('shared')
    os.renames('shared', f'root/usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug')


def setUpModule():
    compiler = GUEST_TOOLS + 'gcc'
    os.mkdir('lld')
    os.symlink(shutil.which('ld.lld'), 'lld/ld')
    build('root/test/libquarter.so', SPLIT[1], '-shared', '-fPIC', compiler=compiler)
    for name, arguments in VARIANTS.items():
        build(f'root/test/{name}', *arguments, compiler=compiler)
    assert 'LLD' in run('readelf', '-p', '.comment', 'root/test/lld').stdout
    share_dwarf('root/test/stripped')
    split_debug('root/test/no-build-id', 'root/usr/lib/debug/test/linked', tools=GUEST_TOOLS)
    split_debug('root/test/stripped', 'root/usr/lib/debug/.build-id/57/170001.debug',
                link=False, tools=GUEST_TOOLS)
    # Counting instructions keeps the shares independent of the host's load.
    in_guest(SCRIPT, Path('root/test').iterdir(), SMP=1, ICOUNT=1)


def report(name):
    return Report('-i', f'out/{name}', '--sysroot', 'root')


class Split(unittest.TestCase):
    def test_shares_by_name(self):
        for name in VARIANTS:
            with self.subTest(name):
                # The run is short, so a burst of the kernel's housekeeping would show,
                # under [late] if it keeps interrupts off.
                rows = [row for row in report(name).rows if row.image not in ('[kernel]', '[late]')]
                user = sum(row.share for row in rows)
                first, second = (row._replace(share=row.share / user * 100) for row in rows[:2])
                ktap.comment(f'{name}: {first.share:.1f}% and {second.share:.1f}% of user time, '
                             f'which is {user:.1f}% of all')
                self.assertEqual((first.function, first.image), ('three_quarters', name))
                self.assertEqual((second.function, second.image),
                                 ('quarter', 'libquarter.so' if name == 'shared' else name))
                self.assertAlmostEqual(first.share, 75, delta=2)
                self.assertAlmostEqual(second.share, 25, delta=2)

    def test_kernel_samples_have_names(self):
        rows = [row for row in report('kernel').rows if row.image == '[kernel]']
        self.assertGreater(sum(row.share for row in rows), 50)
        self.assertLessEqual({'read_zero', 'vfs_write'}, {row.function for row in rows})
        self.assertLessEqual({row.function for row in rows},
                             set(Path('out/kallsyms').read_text().split()))

    def test_the_header_names_the_source(self):
        text = report('pie').text
        if GUEST == 'arm64':
            self.assertRegex(text, r'(?i)\bnmi\b')
            self.assertNotIn('timer was used', text)
        else:
            self.assertRegex(text, r'timer was used.*: .*(PMU|counter)')

    def test_an_archive_holds_the_debug_files(self):
        for name in 'stripped', 'no-build-id':
            with self.subTest(name):
                shutil.copytree(f'out/{name}', f'{name}.whole')
                # The guest's C library is not in the sysroot, which leaves the status at 1.
                subprocess.run([os.environ['OPROF'], 'archive', '--sysroot', 'root',
                                f'{name}.whole'], capture_output=True)
                self.assertEqual(Report('-i', f'{name}.whole').rows[:2], report(name).rows[:2])
                self.assertIn('in churn, inlined at split.c',
                              oprof('annotate', '-i', f'{name}.whole').stdout)

    def test_another_build_gives_offsets_and_a_warning(self):
        for name in 'pie', 'no-build-id':
            with self.subTest(name):
                build(f'other/test/{name}', *VARIANTS[name], '-DTHREE_QUARTERS=impostor',
                      compiler=GUEST_TOOLS + 'gcc')
                wrong = Report('-i', f'out/{name}', '--sysroot', 'other')
                self.assertIn(f'other/test/{name} does not match', wrong.warnings)
                rows = [row for row in wrong.rows if row.image == name]
                self.assertGreater(sum(row.share for row in rows), 95)
                for row in rows:
                    self.assertRegex(row.function, rf'^{name}\+0x[0-9a-f]+$')


ktap.main()
