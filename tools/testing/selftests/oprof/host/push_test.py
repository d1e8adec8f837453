#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""
oprof push, against the stand-in of pyroscope.py. With OPROF_PYROSCOPE=URL, the class Labels
sends to that server instead, and queries it.
"""

import base64
import collections
import fcntl
import os
import re
import shutil
import signal
import subprocess
import time
import urllib.request
import uuid
from pathlib import Path

import ktap
from inputs import MAGIC, chunk
from naming import SPLIT, Case, build, build_id, offset_of, oprof, run
from pyroscope import CPU_TIME, QUERY, StandIn, decode, save
from viewing import refusal

REAL_SERVER = os.environ.get('OPROF_PYROSCOPE')
PERIOD = 10**7
TIMER = ('name', 'TIMER', 'source', 'timer', 'count', str(PERIOD))
WEB, CRON = '/system.slice/web.service', '/system.slice/cron.service'
DOCKER = f'/system.slice/docker-{"0123456789abcdef" * 4}.scope'
START = int(time.time()) - 1800
FLAGS = {'swapper': 1, 'cut': 2}

os.environ['no_proxy'] = '127.0.0.1'


def write_interval(serial, stacks=None, start=START, event=TIMER, program=None, weight=PERIOD):
    """Stacks map (cgroup, "COMMAND;OUTER;INNER") to samples. Without @program, it is the kernel."""
    stacks = stacks or {(WEB, f'web;main;f{serial}'): 3, (CRON, f'cron;g{serial}'): 1}
    start += 60 * serial
    symbols, places, contexts, callers, rows, last = {}, {}, {}, {}, [], 0

    def number(table, key):
        return table.setdefault(key, len(table))

    def place(name):
        return number(places, (2, offset_of(program, name) + 2) if program else
                      (1, number(symbols, name), 1))

    def listed(kind, entries):
        return [chunk(kind, at, *(value for entry in entries[at:at + 500] for value in entry))
                for at in range(0, len(entries), 500)]

    for (cgroup, stack), samples in stacks.items():
        command, *outer, leaf = stack.split(';')
        context = number(contexts, (command, 0, FLAGS.get(command, 0),
                                    number(symbols, cgroup) + 1 if cgroup else 0, 0, 0))
        caller = None
        for name in outer:
            caller = number(callers, (caller, place(name)))
        rows.append([2 * context + bool(outer), *[caller] * bool(outer), place(leaf),
                     2 * samples + 1, samples * weight])
    for position, row in enumerate(rows):
        step, last = row[-3] - (last if position % 500 else 0), row[-3]
        row[-3] = 2 * step if step >= 0 else -2 * step - 1

    images = [('[kernel]', 1, 0, 0, 0, 0, 0, 0)]
    if program:
        identity = bytes.fromhex(build_id(program))
        images.append((str(program), 3, program.stat().st_size, 0, 0, 0, 0,
                       len(identity), identity))
    total = sum(stacks.values())
    path = Path(time.strftime('spool/profile.%Y%m%d-%H%M%S.000', time.gmtime(start)))
    staging = Path('staging')
    staging.mkdir()
    (staging / 'samples').write_bytes(b''.join([
        MAGIC, chunk(1, 1),
        chunk(2, 'hostname', 'web1', 'release', '0', 'start_time', str(start * 10**9),
              'duration', str(60 * 10**9), 'serial', str(serial)),
        chunk(3, 0, *event, 'samples', str(total), 'weight', str(total * weight)),
        chunk(4, 'sample_stored', str(total)), *listed(5, images),
        *listed(6, [(os.fsencode(name) + b'\0', 0) for name in symbols]),
        *listed(7, list(places)), *listed(8, list(contexts)),
        *listed(9, [(0 if caller is None else own - caller, where)
                    for (caller, where), own in callers.items()]),
        *listed(10, rows), chunk(12)]))
    path.parent.mkdir(exist_ok=True)
    return staging.rename(path)


def usual(*serials):
    """What write_interval() has by default."""
    return {stack: samples * PERIOD for serial in serials
            for stack, samples in ((f'web;main;f{serial}', 3), (f'cron;g{serial}', 1))}


def added_up(profiles):
    return dict(sum((profile.stacks for profile in profiles), collections.Counter()))


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, 'it never happened'
        time.sleep(0.02)


class Pushing(Case):
    def serve(self, *tls, start=True):
        self.server = StandIn(*tls)
        self.url = self.server.url
        self.addCleanup(self.server.server_close)
        if start:
            self.start_server()

    def start_server(self):
        self.addCleanup(self.server.start().shutdown)

    def command(self, *options, series='spool'):
        return [os.environ['OPROF'], 'push', '--server', self.url, '--retry-delay', '1ms', *options,
                series]

    def push(self, *options, status=0, series='spool'):
        done = subprocess.run(self.command(*options, series=series), capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def follow(self, *options):
        with open('log', 'w') as log:
            self.pusher = subprocess.Popen(self.command('--follow', '--poll', '20ms', *options),
                                           stderr=log)
        self.addCleanup(self.pusher.wait)
        self.addCleanup(self.pusher.kill)

    def wait_for(self, words):
        wait_until(lambda: words in Path('log').read_text() or self.pusher.poll() is not None)
        self.assertIn(words, Path('log').read_text())

    def assert_received(self, expected):
        self.assertEqual(added_up(self.server.profiles), expected)


class Labels(Pushing):
    def query(self, **labels):
        selector = '{' + ','.join(f'{name}="{value}"' for name, value in labels.items()) + '}'
        # A chunk's numbers are those of protocol buffers too.
        body = chunk(0, 0x0a, len(CPU_TIME), CPU_TIME.encode(), 0x12, len(selector),
                     selector.encode(), 0x18, START * 1000, 0x20, int(time.time()) * 1000)[12:]
        request = urllib.request.Request(self.url + QUERY, body,
                                         {'Content-Type': 'application/proto'})
        with urllib.request.urlopen(request) as answer:
            return dict(decode(save(answer.read())))

    def test_the_split_arrives_under_its_labels(self):
        self.serve()
        self.url = REAL_SERVER or self.url
        program, run_id = build('split', *SPLIT), uuid.uuid4().hex
        for serial in 1, 2:
            write_interval(serial, program=program, stacks={
                (WEB, 'split;main;three_quarters'): 300, (WEB + '/a', 'split;main;quarter'): 60,
                (WEB + '/b', 'split;main;quarter'): 40, (DOCKER, 'cut;quarter'): 7,
                ('/', 'early;main'): 2, ('/', 'swapper;main'): 5000})
        said = self.push('--label', f'run={run_id}')
        self.assertEqual(said.count('sent 409 samples in 3 profiles'), 2, said)
        self.assertEqual(
            self.query(run=run_id, host='web1', unit='web.service', container='[host]',
                       service_name='web.service'),
            {'split;main;three_quarters': 600 * PERIOD, 'split;main;quarter': 200 * PERIOD})
        self.assertEqual(
            self.query(run=run_id, container='0123456789ab', service_name='0123456789ab'),
            {'cut;[truncated];quarter': 14 * PERIOD})
        self.assertEqual(self.query(run=run_id, unit='[no unit]'), {'early;main': 4 * PERIOD})


class Contents(Pushing):
    def setUp(self):
        super().setUp()
        self.serve()

    def test_labels_without_cgroups_and_with_odd_names(self):
        write_interval(1, {(None, 'a;f'): 1, ('/bad\udcff\n.service', 'b;f'): 1})
        self.push('-l', 'host=caf\xe9 = 1', '--tenant', 'team', series='spool/profile')
        common, odd = {'__name__': 'process_cpu', 'host': 'caf\xe9 = 1'}, 'bad\\377\\012.service'
        self.assertEqual([(p.labels, p.tenant, p.ms) for p in self.server.profiles], [
            ({**common, **labels}, 'team', (START + 60) * 1000) for labels in (
                {'service_name': 'oprof'},
                {'service_name': odd, 'unit': odd, 'container': '[host]'})])

    def test_commands_make_no_series_and_all_labels_fit(self):
        self.server.series_max = 1
        write_interval(1, {(WEB, f'worker{i};f'): 1 for i in range(9)})
        self.push(*(f'--label=l{i}=x' for i in range(25)))
        self.assert_received({f'worker{i};f': PERIOD for i in range(9)})

    def test_cycles_become_time_only_at_a_frequency(self):
        write_interval(1, event=('name', 'cycles', 'source', 'nmi', 'count', '9'))
        write_interval(2, event=('name', 'cycles', 'source', 'nmi', 'frequency', '100'), weight=777)
        self.assertIn('has no CPU time', self.push(status=1))
        self.assert_received(usual(2))

    def test_a_program_that_is_gone_is_named_by_the_recorders_copy(self):
        program = build('split', *SPLIT)
        write_interval(1, {(WEB, 'split;main;quarter'): 1}, program=program)
        identity = build_id(program)
        os.renames(program, f'spool/profile.copies/files/.build-id/{identity[:2]}/{identity[2:]}')
        self.push()
        self.assert_received({'split;main;quarter': PERIOD})

    def test_many_stacks_are_split(self):
        stacks = {f'a;f{i // 128};g{i % 128}': 1 + i % 3 for i in range(16001)}
        write_interval(1, {(WEB, stack): samples for stack, samples in stacks.items()})
        self.assertIn('in 2 profiles', self.push())
        self.assertEqual(added_up(self.server.distinct()),
                         {stack: samples * PERIOD for stack, samples in stacks.items()})

    def test_many_bytes_are_split(self):
        stacks = [f'a;f{i}_{"x" * 1000}' for i in range(2200)]
        write_interval(1, {(WEB, stack): 1 for stack in stacks})
        self.push()
        self.assertEqual(added_up(self.server.distinct()), dict.fromkeys(stacks, PERIOD))
        self.assertLessEqual(max(profile.size for profile in self.server.profiles), 1 << 20)

    def test_damage_does_not_hold_up_the_rest(self):
        cut, bad = write_interval(1) / 'samples', write_interval(2) / 'samples'
        whole = bad.read_bytes()
        cut.write_bytes(cut.read_bytes()[:-12])
        bad.write_bytes(whole[:5])
        write_interval(3)
        self.assertRegex(self.push(status=1), '(?s)truncated.*unfinished')
        self.assert_received(usual(1, 3))
        bad.write_bytes(whole)
        self.push()
        self.assert_received(usual(1, 2, 3))


class Delivery(Pushing):
    def test_an_outage_errors_and_a_kill_lose_nothing(self):
        def kill():
            self.pusher.kill()
            self.pusher.wait()

        self.serve(start=False)
        self.server.script = [(429,), (500,), None, (503,), None, None, kill]
        write_interval(1)
        self.follow()
        self.wait_for('trying again')
        write_interval(2)
        write_interval(3)
        self.start_server()
        wait_until(lambda: self.pusher.returncode == -signal.SIGKILL)
        self.assertRegex(Path('log').read_text(), r'(?s)HTTP 429.*HTTP 500.*HTTP 503')
        self.follow()
        self.wait_for(write_interval(4).name + ': sent')
        self.assertEqual(added_up(self.server.distinct()), usual(1, 2, 3, 4))
        self.assertEqual([(p.ms // 1000 - START) // 60 for p in self.server.profiles],
                         [1, 1, 2, 2, 2, 2, 3, 3, 4, 4])

    def test_a_request_to_stop_repeats_nothing(self):
        self.serve(start=False)
        self.server.script = [lambda: self.pusher.terminate() or True]
        write_interval(1)
        write_interval(2)
        self.follow()
        self.start_server()
        self.assertEqual(self.pusher.wait(), -signal.SIGTERM)
        self.assert_received(usual(1))
        self.push()
        self.assert_received(usual(1, 2))

    def test_waits_double_and_heed_the_server(self):
        self.serve()
        self.server.script = [(500,), (500,), (429, b'', 'text/plain', '200')]
        write_interval(1)
        self.follow('--retry-delay', '200ms')
        wait_until(lambda: Path('log').read_text().count('\n') == 3)
        waits = [float(line.split()[-2]) for line in Path('log').read_text().splitlines()]
        for wait, least in zip(waits, (0.2, 0.4, 200), strict=True):
            self.assertTrue(least <= wait <= least * 1.51, waits)
        self.pusher.terminate()
        self.assertEqual(self.pusher.wait(), -signal.SIGTERM)

    def test_what_is_not_pyroscopes_refusal_is_kept(self):
        self.serve()
        write_interval(1)
        for script in ([(500,)] * 3, [(400, b'plain HTTP to an HTTPS port')], [(404,)], [(413,)],
                       [(302,)], [(200, b'log in', 'text/html')]):
            self.server.script, self.server.requests = list(script), 0
            self.assertIn(f'left for the next run: HTTP {script[0][0]}',
                          self.push('--retries', '2', status=1))
            self.assertEqual(self.server.requests, len(script))
        self.push()
        self.assert_received(usual(1))

    def test_refusals_are_reported_once(self):
        self.serve()
        self.server.series_max = 1
        write_interval(1, start=START - 7200)
        write_interval(2)
        said = self.push('--max-age', '1d', status=1)
        self.assertRegex(said, 'refused 4 of 4 samples: HTTP 400.*ingestion window')
        self.assertRegex(said, 'refused 1 of 4 samples: HTTP 429.*series limit')
        self.assertEqual(self.push('--max-age', '1d'), '')
        self.assert_received({'web;main;f2': 3 * PERIOD})

    def test_late_intervals_are_reported_once_and_kept(self):
        self.serve()
        write_interval(1)
        self.assertIn('older than --max-age: 1', self.push('--max-age', '1m', status=1))
        self.assertEqual(self.push('--max-age', '1m'), '')
        self.assertEqual(self.server.requests, 0)
        self.push()
        self.assert_received(usual(1))

    def test_removed_intervals_are_reported(self):
        self.serve(start=False)
        paths = [write_interval(1), write_interval(2)]
        self.follow()
        self.wait_for('trying again')
        for path in paths:
            shutil.rmtree(path)
        last = write_interval(6)
        self.start_server()
        self.wait_for(last.name + ': sent')
        self.wait_for(paths[1].name + ' was removed before')
        self.wait_for('removed before they could be sent: 3')
        self.assert_received(usual(1, 6))
        wait_until(lambda: os.listdir('spool/.oprof-push/done') == [last.name])

    def test_the_live_interval_waits(self):
        self.serve()
        write_interval(1)
        recorder = os.open(write_interval(2), os.O_RDONLY)
        fcntl.flock(recorder, fcntl.LOCK_EX)
        self.push()
        self.assert_received(usual(1))
        os.close(recorder)
        self.push()
        self.assert_received(usual(1, 2))

    def test_the_state_of_version_1_is_read(self):
        self.serve()
        Path('state/done').mkdir(parents=True)
        Path('state/done', write_interval(1).name).touch()
        write_interval(2)
        self.assertIn('left alone', self.push('--state', 'state', status=1))
        Path('state/oprof-push-1').touch()
        self.push('--state', 'state')
        self.assert_received(usual(2))

    def test_a_directory_with_the_name_of_the_series(self):
        self.serve()
        write_interval(1)
        Path('spool/profile').mkdir()
        for series in 'spool/profile', 'spool/profile', 'spool':
            self.push(series=series)
        self.assert_received(usual(1))

    def test_one_pusher_at_a_time(self):
        self.serve(start=False)
        write_interval(1)
        self.follow()
        self.wait_for('trying again')
        self.assertIn("another 'oprof push'", self.push(status=1))


class Setup(Pushing):
    def serve_securely(self, address='127.0.0.1'):
        run('openssl', 'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1',
            '-nodes', '-subj', '/CN=stand-in', '-addext', f'subjectAltName=IP:{address}',
            '-keyout', 'key', '-out', 'certificate')
        self.serve('certificate', 'key')
        write_interval(1)

    def test_tls_and_credentials(self):
        self.serve_securely()
        self.server.authorization = 'Basic ' + base64.b64encode(b'me:s3 cr:et').decode()
        Path('secret').write_bytes(b'\xef\xbb\xbfme:s3 cr:et\r\n\r\n')
        self.assertIn('certificate', self.push('--credentials', 'secret', status=1))
        self.assertEqual(self.server.requests, 0)
        self.assertIn('HTTP 401', self.push('--ca-file', 'certificate', status=1))
        self.follow('--ca-file', 'certificate', '--credentials', 'secret')
        self.wait_for('sent 4 samples')

        self.server.authorization = 'Bearer s3cond'
        second = write_interval(2)
        self.wait_for('HTTP 401')
        Path('secret').write_text('s3cond')
        self.wait_for(second.name + ': sent')
        self.assert_received(usual(1, 2))
        self.assertNotIn('s3', Path('log').read_text())

    def test_a_certificate_for_another_host(self):
        self.serve_securely('127.0.0.2')
        self.assertIn('subject name', self.push('--ca-file', 'certificate', status=1))
        self.assertEqual(self.server.requests, 0)

    def test_mistakes(self):
        self.serve()
        write_interval(1)
        Path('two').write_text('s3cret\nX-Other: 1\n')
        Path('empty').mkdir()
        plain, secure = ['-s', self.url], ['-s', self.url.replace('http', 'https')]
        for arguments, words in [
                ([], 'there is no default'), (['-s', self.url[7:]], 'https://HOST'),
                (['-s', self.url.replace('//', '//me:s3cret@')], '--credentials'),
                ([*plain, '--credentials', 'two'], 'https://'),
                ([*secure, '--credentials', 'two'], 'one line'),
                ([*secure, '--credentials', 'none'], 'No such file'),
                ([*secure, '--ca-file', 'none'], 'No such file'),
                ([*plain, '--tenant', 'a\nb'], '--tenant'), ([*plain, 'empty'], 'one directory'),
                ([*plain, '-l', 'a-b=c'], 'NAME=VALUE'), ([*plain, '-l', 'unit=c'], 'reserved'),
                ([*plain, '-l', 'a=b', '-l', 'a=c'], 'twice'),
                ([*plain, '-la=' + 'x' * 2049], '2048'),
                ([*plain, *(f'-ll{i}=x' for i in range(26))], '25 times')]:
            with self.subTest(words):
                said = refusal('push', *arguments, 'spool')
                self.assertIn(words, said)
                self.assertNotIn('s3cret', said)
        self.assertIn('no intervals', self.push(series='empty', status=1))
        self.assertIn('cannot read the directory none', self.push(series='none/profile', status=1))
        self.assertEqual(self.server.requests, 0)

    def test_only_the_pusher_loads_libcurl(self):
        self.assertNotIn('libcurl', run('readelf', '-d', os.environ['OPROF']).stdout)
        self.assertIn('not in this build', subprocess.run(
            [os.path.abspath(shutil.copy(os.environ['OPROF'], 'oprof')), 'push'],
            capture_output=True, text=True).stderr)

    def test_help_and_manual_agree(self):
        page = Path(os.environ['OPROF_TOP'], 'tools/oprof/Documentation/oprof-push.rst')
        options = re.findall(r'--[a-z-]+', oprof('push', '--help').stdout)
        self.assertIn('--server', options)
        for option in options:
            self.assertIn(option, page.read_text())


if __name__ == '__main__':
    ktap.main()
