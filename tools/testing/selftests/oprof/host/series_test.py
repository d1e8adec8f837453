#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# The recordings of --rotate as one input, by time and by cgroup.

import calendar
import os
import re
import shutil
import tempfile
import time
import unittest
from pathlib import Path

import ktap
from inputs import MAGIC, chunk
from naming import oprof
from viewing import refusal

SECOND = 10**9
MIDNIGHT = calendar.timegm((2026, 12, 24, 0, 0, 0))
ID = '0123456789abcdef' * 4
# Each has a function of the same number.
CGROUPS = ['/system.slice/db.service', '/system.slice/db.service/workers',
           '/system.slice/dbx.service', f'/system.slice/docker-{ID}.scope',
           f'/machine.slice/libpod-conmon-{ID}.scope',
           '/lxc.payload.web/system.slice/nginx.service', '/', '[cgroup 77]']
FIXTURES = Path(os.environ['OPROF_SELFTESTS'], 'host/fixtures/v1')
ENV = {'TZ': 'UTC'}
os.environ.update(ENV)


def write_interval(minute, seconds, serial=None, timed=True, series='spool/p'):
    """Each of the seconds is the samples of each cgroup, by number."""
    start = (MIDNIGHT + 60 * minute) * SECOND
    count = len(CGROUPS)
    totals = [sum(second.get(number, 0) for second in seconds) for number in range(count)]
    length = 60 * SECOND // len(seconds)

    def each(entry):
        return [value for number in range(count) for value in entry(number)]

    chunks = [
        chunk(1, 1),
        chunk(2, 'serial', str(serial or minute + 1), 'start_time', str(start),
              'duration', str(60 * SECOND)),
        chunk(3, 0, 'name', 'cycles', 'samples', str(sum(totals)), 'weight', str(sum(totals))),
        chunk(5, 0, '[kernel]', 1, 0, 0, 0, 0, 0, 0),
        chunk(6, 0, *each(lambda n: (f'f{n}', 16)), *each(lambda n: (CGROUPS[n], 0))),
        chunk(7, 0, *each(lambda n: (1, n, 1))),
        chunk(8, 0, *each(lambda n: ('app', 0, 0, count + n + 1, 0, 0))),
        chunk(10, 0, *each(lambda n: (2 * n, 2 * bool(n), 2 * totals[n] + 1, totals[n])))]
    for index, second in enumerate(seconds if timed else []):
        chunks.append(chunk(13, 1, 2 * (start + index * length), length, count, *each(
            lambda n: (2 * bool(n), 2 * second.get(n, 0) + 1, second.get(n, 0)))))
    path = Path(time.strftime(f'{series}.%Y%m%d-%H%M%S.000', time.gmtime(start // SECOND)))
    path.mkdir(parents=True)
    (path / 'samples').write_bytes(MAGIC + b''.join(chunks) + chunk(12))
    return path


def export(*options, source='spool'):
    return oprof('export', '-f', 'folded', '-o-', '-i', source, *options, env=ENV)


def weights(*options, **settings):
    lines = export(*options, **settings).stdout
    return {int(number): int(weight) for number, weight in re.findall(r';f(\d)\S* (\d+)', lines)}


def rows(*options, source='spool'):
    text = oprof('report', '-i', source, *options, env=ENV).stdout
    return {name: int(samples) for samples, name in
            re.findall(r'^ *[\d.]+% +(\d+) +(.*?) *$', text, re.MULTILINE)}


class Case(unittest.TestCase):
    def setUp(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(tempfile.mkdtemp(dir='.'))


class Series(Case):
    def setUp(self):
        super().setUp()
        self.paths = [write_interval(190 + minute, [{minute: 10}, {minute: 10, 5: 1}])
                      for minute in range(4)]

    def test_a_directory_or_its_series_is_one_input(self):
        for source in 'spool', 'spool/', 'spool/p':
            self.assertEqual(weights(source=source), {0: 20, 1: 20, 2: 20, 3: 20, 5: 4})
        write_interval(190, [{4: 7}], series='spool/other')
        self.assertNotIn(4, weights(source='spool/p'))
        self.assertEqual(weights()[4], 7)

    def test_since_and_until(self):
        for options, expected in (
                (['--since=03:12', '--until=03:13'], {2: 20, 5: 1}),
                (['--time=03:12-03:13'], {2: 20, 5: 1}),
                (['--since=2026-12-24 03:12:30'], {2: 10, 3: 20, 5: 2}),
                (['--until=2026-12-24T03:10:30'], {0: 10}),
                (['--until=03:10:30'], {0: 10}),
                (['--since=2026-12-24', '--until=03:11'], {0: 20, 5: 1}),
                (['--time=60-90'], {1: 10})):
            self.assertEqual(weights(*options), expected, options)

    def test_a_time_of_day_is_on_the_last_day(self):
        write_interval(24 * 60 + 192, [{4: 5}])
        write_interval(24 * 60 + 193, [{6: 5}])
        self.assertEqual(weights('--since=03:12', '--until=03:13'), {4: 5})
        self.assertEqual(set(weights('--until=03:13')), {0, 1, 2, 3, 4, 5})

    def test_ages(self):
        shutil.rmtree('spool')
        now = (int(time.time()) - MIDNIGHT) // 60
        write_interval(now - 3000, [{6: 5}], serial=1)
        write_interval(now, [{4: 5}], serial=2)
        for age in '2h ago', '-2h', '90m', 'yesterday 23:59':
            self.assertEqual(weights(f'--since={age}'), {4: 5}, age)

    def test_only_what_is_needed_is_read(self):
        with open(self.paths[0] / 'samples', 'ab') as samples:
            samples.write(b'junk')
        self.assertIn('truncated', export().stderr)
        self.assertNotIn('truncated', export('--since=03:12').stderr)

    def test_one_without_epochs_is_one_epoch(self):
        write_interval(194, [{4: 3}, {4: 4}], timed=False)
        self.assertEqual(weights('--since=03:13:30'), {3: 10, 4: 7, 5: 1})

    def test_after_a_power_cut(self):
        (self.paths[1] / 'samples').write_bytes(b'')
        cut = self.paths[3] / 'samples'
        cut.write_bytes(cut.read_bytes()[:-20])
        result = export()
        self.assertIn(f'{self.paths[1]} is left out', result.stderr)
        self.assertIn('recorded from 2026-12-24 03:11:00.000 to 2026-12-24 03:12:00.000',
                      result.stderr)
        self.assertIn(f'{self.paths[3]} is truncated', result.stderr)
        self.assertEqual(weights(), {0: 20, 2: 20, 3: 20, 5: 3})

    def test_diff_compares_with_the_rest(self):
        text = oprof('diff', '--since=03:12', '--until=03:13', 'spool', env=ENV).stdout
        self.assertRegex(next(line for line in text.splitlines() if line[0] != '#'),
                         r'^ +- +95\.24%.* f2$')

    def test_timeline_points_by_date(self):
        for minute in range(20):
            write_interval(minute, [{0: 500}, {1 if minute == 7 else 0: 500}], series='long/p')
        self.assertIn("--since '2026-12-24 00:07:30.000' --until '2026-12-24 00:08:00.000': f1 has",
                      oprof('timeline', '-i', 'long', env=ENV).stdout)

    def test_mistakes(self):
        for options, cause in ((['--since=2027-01-01'], 'go from 2026-12-24 03:10:00.000 to'),
                               (['--since=soon'], 'takes a time such as'),
                               (['--since=12'], 'takes a time such as'),
                               (['--since=2026-02-30'], 'takes a time such as'),
                               (['--since=1h', '--until=2h'], 'does not end after'),
                               (['--time=1-2', '--since=03:12'], 'with --time')):
            self.assertIn(cause, refusal('report', '-i', 'spool', *options))


class Cgroups(Case):
    def setUp(self):
        super().setUp()
        write_interval(0, [{number: 1 << number for number in range(len(CGROUPS))}])

    def test_they_are_merged_unless_asked_for(self):
        self.assertEqual(rows('--by=command'), {'app': 255})

    def test_groups(self):
        self.assertEqual(rows('--by=cgroup'),
                         {path: 1 << number for number, path in enumerate(CGROUPS)})
        self.assertEqual(rows('--by=container'),
                         {ID[:12]: 8, 'web': 32, '[host]': 87, '[cgroup 77]': 128})
        units = rows('--by=unit')
        self.assertEqual([units[name] for name in ('db.service', 'nginx.service', '[no unit]')],
                         [3, 32, 64])

    def test_filters(self):
        for option, expected in (('--cgroup=/system.slice/db.service', {0, 1}),
                                 ('--cgroup=/sys/fs/cgroup/system.slice/db.service/', {0, 1}),
                                 ('--cgroup=/', set(range(7))), ('--unit=db', {0, 1}),
                                 ('--unit=db*', {0, 1, 2}), (f'--container={ID}', {3}),
                                 (f'--container={ID[:12]}', {3}), ('--container=web', {5})):
            self.assertEqual(set(weights(option)), expected, option)

    def test_the_fixture_keeps_its_cgroups_and_its_time(self):
        source = FIXTURES / 'epochs-and-cgroups'
        self.assertEqual(rows('--by=command', '--unit=db', source=source)['second'], 97)
        self.assertEqual(rows('--by=command', '--time=0-0.3', source=source)['first'], 45)
        self.assertEqual(sum(rows('--by=cgroup', '--time=0-', source=source).values()), 212)

    def test_a_recording_without_them_says_so(self):
        self.assertIn('--separate cgroup',
                      refusal('report', '-i', FIXTURES / 'recording', '--by=cgroup'))


ktap.main()
