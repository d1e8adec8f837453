# SPDX-License-Identifier: GPL-2.0
"""The shares that speedscope and the Firefox Profiler show; slow/viewers_test.sh runs this."""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import ktap
from browser import Browser
from naming import Case, oprof, run
from timed_inputs import RUN, WAITS, write_epochs
from viewing import ODD_NAMES, TREE, as_json, shown, write_odd_names, write_stacks


def reported(*arguments):
    """By function: its self and total share."""
    return {row['function']: (row['self'][0]['percent'], row['total'][0]['percent'])
            for row in as_json('report', '--total', *arguments)['rows']}


def wait_for(attempt):
    deadline = time.monotonic() + 60
    while not (result := attempt()):
        assert time.monotonic() < deadline, 'the viewer did not load the file'
        time.sleep(0.2)
    return result


class Viewer(Case):
    def assert_shares(self, seen, arguments, tolerance):
        expected = reported(*arguments)
        self.assertEqual(set(seen), set(expected))
        for name, shares in expected.items():
            for theirs, ours in zip(seen[name], shares):
                self.assertAlmostEqual(theirs, ours, delta=tolerance(ours), msg=name)


class Firefox(Viewer):
    def load(self, *inputs):
        """Returns each thread's handle, by name and tid."""
        oprof('export', *inputs, '-o', 'out.firefox.json')
        # Its socket needs a short path.
        sessions = tempfile.TemporaryDirectory(dir='/tmp')
        self.addCleanup(sessions.cleanup)
        os.environ.update(PROFILER_CLI_SESSION_DIR=sessions.name, PROFILER_CLI_NO_SYMBOLICATE='1')

        def succeeds(*arguments):
            done = subprocess.run(['profiler-cli', *arguments, '--session', 's'],
                                  capture_output=True, text=True)
            ktap.comment(done.stderr)
            return done.returncode == 0

        # "load" waits only half a second for its daemon, which on a busy machine comes later.
        self.addCleanup(run, 'profiler-cli', 'stop', 's')
        wait_for(lambda loaded=succeeds('load', 'out.firefox.json'): loaded or succeeds('status'))
        return {(thread['name'], thread['tid']): thread['threadHandle']
                for thread in self.ask('thread', 'list', '--limit', '0')['threads']}

    def ask(self, *arguments):
        return json.loads(run('profiler-cli', *arguments, '--session', 's', '--json').stdout)

    def functions(self, thread):
        return self.ask('thread', 'functions', '--thread', thread)['functions']

    def check(self, thread, *arguments):
        self.assert_shares({row['name']: (row['selfPercentage'], row['totalPercentage'])
                            for row in self.functions(thread)}, arguments, lambda _: 0.0001)

    def test_threads_and_time(self):
        threads = self.load('-i', write_epochs(RUN))
        for tid in 5, 6:
            self.check(threads['app', tid], '-i', 'buffer', '--tid', str(tid))
        self.check(threads['All threads', 'unknown 0'], '-i', 'buffer')
        self.ask('zoom', 'push', '0.1,0.2999')
        for tid in 5, 6:
            self.check(threads['app', tid], '-i', 'buffer', '--tid', str(tid), '--time', '0.1-0.3')

    def test_two_events_of_which_one_is_time(self):
        inputs = '-i', write_epochs(RUN), '-i', write_epochs(WAITS, 'waits', 'off-cpu')
        threads = self.load(*inputs)
        for event in 'cycles', 'off-cpu':
            self.check(threads[f'app: {event}', 5], *inputs, '-e', event, '--tid', '5')
        rows = self.functions(threads['app: off-cpu', 5])
        self.assertIn(('read [blocked]', 60), [(row['name'], row['selfSamples']) for row in rows])

    def test_odd_names_and_no_epochs(self):
        threads = self.load('-i', write_odd_names())
        self.assertCountEqual(
            [row['nameWithLibrary'] for row in self.functions(threads['All threads', 'unknown 0'])],
            [f'[{name}]!{name}' for name in map(shown, ODD_NAMES)])


class Speedscope(Viewer):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(f'{cls.top}/chromium')
        cls.addClassCleanup(cls.browser.close)

    def load(self, *inputs):
        oprof('export', *inputs, '-o', 'out.speedscope.json')
        self.browser.open(Path(os.environ['SPEEDSCOPE']))
        self.browser.type('//input[@type="file"]', os.path.abspath('out.speedscope.json'))
        wait_for(lambda: 'Sandwich' in self.browser.text('//body'))
        self.browser.click('//div[text()="Sandwich"]')

    def check(self, profile, *arguments):
        """Reads the table of its "sandwich" view, and turns to the next profile."""
        def rows():
            return profile in self.browser.text('//body') and self.browser.evaluate('''
                return [...document.querySelectorAll('tr')].map(
                    row => [...row.cells].map(cell => cell.textContent)
                ).filter(([total]) => total.includes('%'))''')

        # It has whole numbers from 10% on, and below that one or two places.
        self.assert_shares(
            {name: [float(re.search(r'\([<>]?([\d.]+)%\)', cell)[1]) for cell in (own, total)]
             for total, own, name in wait_for(rows)}, arguments,
            lambda share: 1 if share > 99 else 0.5 if share >= 10 else 0.05 if share >= 1 else 0.01)
        self.browser.press('n')

    def test_threads_and_events(self):
        for epochs, event in (RUN, 'cycles'), (WAITS, 'off-cpu'):
            self.load('-i', write_epochs(epochs, event=event))
            self.check('All threads', '-i', 'buffer')
            for tid in '5', '6':
                self.check(f'app 5/{tid}: {event}', '-i', 'buffer', '--tid', tid)

    def test_no_epochs(self):
        self.load('-i', write_stacks(TREE))
        self.check('All threads', '-i', 'stacks')
        self.check('app: cycles', '-i', 'stacks', '--command', 'app')


if __name__ == '__main__':
    ktap.main()
