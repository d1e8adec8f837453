#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# Names are right when the sampled files are gone by the time of the report.
# Guests: x86 arm64

import os
import shutil
import unittest
from pathlib import Path

import ktap
from naming import GUEST_TOOLS, PROGRAMS, SPLIT, Report, build, build_id, in_guest, oprof, run

CACHE = {'OPROF_CACHE': os.path.abspath('out/cache')}


def setUpModule():
    def program(name, *arguments):
        return build(f'files/{name}', '-static', *arguments, compiler=GUEST_TOOLS + 'gcc')

    for name in 'alpha', 'beta', 'gamma', 'delta', 'epsilon', 'zeta', 'eta', 'odd':
        program(name, *SPLIT, f'-DTHREE_QUARTERS={name}_work')
    program('anonymous', *SPLIT, '-DTHREE_QUARTERS=anonymous_work', '-Wl,--build-id=none')
    program('jit', PROGRAMS / 'jit.c')
    run(GUEST_TOOLS + 'objcopy', '--redefine-sym', 'odd_work=f g;h\ti\nj\udcfe', 'files/odd')
    in_guest('sh /test/vanish.sh', [*Path('files').iterdir(), PROGRAMS / 'vanish.sh'],
             SMP=1, ICOUNT=1)


def report(name, env=CACHE):
    return Report('-i', f'out/{name}', env=env)


def work(report):
    """The kernel has functions with such names too."""
    return {row.function: row.samples for row in report.rows
            if row.function.endswith('_work') and not row.image.startswith('[')}


class Vanish(unittest.TestCase):
    def assert_work(self, name, expected):
        """Just these functions were named, and their samples are in this proportion."""
        found = work(report(name))
        self.assertEqual(set(found), {f'{function}_work' for function in expected})
        for function, part in expected.items():
            self.assertAlmostEqual(found[f'{function}_work'] / sum(found.values()),
                                   part / sum(expected.values()), delta=0.03)

    def test_deleted_while_running(self):
        self.assert_work('deleted', {'alpha': 1})

    def test_rebuilt_at_one_path(self):
        self.assert_work('rebuilt', {'beta': 1, 'gamma': 1, 'anonymous': 1})

    def test_two_containers_with_one_path(self):
        self.assert_work('containers', {'delta': 1, 'epsilon': 2})

    def test_unmounted_within_two_seconds(self):
        self.assert_work('unmounted', {'zeta': 1})

    def test_a_large_file(self):
        self.assert_work('large', {'eta': 1})

    def test_without_the_cache_there_are_no_names(self):
        bare = report('rebuilt', env={})
        self.assertEqual(work(bare), {})
        self.assertIn('no copy was kept', bare.warnings)

    def test_jit_maps_and_the_vdso(self):
        jits = report('jits')
        self.assertAlmostEqual(jits.samples['contained'] / jits.samples['on the host'], 1,
                               delta=0.1)
        self.assertIn('clock_getres', next(row for row in jits.rows
                                           if row.image == '[vdso]').function)

    def test_recordings_whose_jit_maps_disagree(self):
        shutil.copytree('out/jits', 'out/later')
        for path in Path('out/later/jit').iterdir():
            path.write_text(path.read_text().replace('contained', 'another'))
        names = Report('-i', 'out/jits', '-i', 'out/later', env=CACHE).samples.keys()
        self.assertEqual(names & {'contained', 'another', 'on the host'}, {'on the host'})

    def test_a_full_cache_loses_its_oldest_entry(self):
        listing = Path('out/full_cache').read_text()
        self.assertNotIn('oldest', listing)
        self.assertIn('recent', listing)
        self.assertIn(build_id('files/alpha')[2:], listing)

    def test_odd_bytes_break_no_line(self):
        text = report('odd_bytes').text
        self.assertRegex(text, r'a\\040b;c\\011d\\012e\\377 +f g;h\\011i\\012j\\376\n')
        self.assertNotRegex(text, r'[\x00-\x09\x0b-\x1f\udc80-\udcff]')

    def test_an_archive_needs_nothing_else(self):
        for name in 'rebuilt', 'jits':
            shutil.copytree(f'out/{name}', f'out/{name}.whole')
            oprof('archive', f'out/{name}.whole', env=CACHE)
            whole = report(f'{name}.whole', env={})
            self.assertEqual(whole.rows, report(name).rows)
            self.assertEqual(whole.warnings, '')

    def test_under_sudo_the_user_gets_only_what_they_may_read(self):
        listing = Path('out/users_cache').read_text()
        self.assertEqual({line.split()[0] for line in listing.splitlines()}, {'1000'})
        self.assertIn(build_id('files/alpha')[2:], listing)
        self.assertNotIn(build_id('files/beta')[2:], listing)


ktap.main()
