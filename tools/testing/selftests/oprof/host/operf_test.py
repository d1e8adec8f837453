#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# operf, the reports and oparchive, typed as in OProfile's manual. The guest runs them
# all in one boot, and each case here looks at what one step left.
#
# Guests: x86

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import ktap
import naming

SCRIPT = r'''
export OPROF_CACHE=
step()
{
    name=$1 status=0
    shift
    "$@" >/out/$name.out 2>/out/$name.err || status=$?
    echo $status >/out/$name.status
}
in_background()
{
    rm -rf session
    operf -d session "$@" &
    until [ -d session/samples/current ]; do kill -0 $!; usleep 50000; done
    ./prog 5
    kill -INT $!
    wait $!
}

step first operf ./prog 24
step images opreport
step symbols opreport -l
step source opannotate --source
cp oprofile_data/samples/operf.log /out
step archive oparchive -o /out/archive
step list oparchive -l
step root oparchive -o /
step mixed operf -d mixed sh -c './prog 2; touch_pages 20000'
step chosen oparchive --session-dir=mixed -x -o /out/chosen ./prog
step all_files oparchive --session-dir=mixed -l
step chosen_files oparchive --session-dir=mixed -l ./prog

step second operf --events=page-faults:1:0:0:1 touch_pages 1000
step current opreport -l
step previous opreport -l session:previous
step append operf --append --events page-faults:1:0:0:1 touch_pages 1000
step appended opreport -l
step missing operf ./nothing
step refused operf -e cycles:1000000 ./prog 1
step still_current opreport -l
step still_previous opreport -l session:previous
ls -A oprofile_data/samples >/out/listing
step both oparchive -o /out/both session:current,previous

step fails operf -d failed sh -c './prog 2; exit 3'
step failed opreport --session-dir=failed -l
step stacks operf -g -t -c -l -V all -d stacks ./prog 5
step callgraph opreport --session-dir=stacks -c -m all
step cpus opreport --session-dir=stacks
step threads opreport --session-dir=stacks -m cpu
step system in_background --system-wide
step of_system opreport --session-dir=session -l
step process in_background --pid $$
step of_process opreport --session-dir=session -l
'''


def setUpModule():
    shutil.copy(Path(os.environ['OPROF_SELFTESTS'], 'workloads/three_to_one.c'), 'prog.c')
    naming.build('prog', '-static', f'-fdebug-prefix-map={os.getcwd()}=/test', 'prog.c')
    naming.in_guest(SCRIPT, ['prog', 'prog.c'], ICOUNT=1)


def step(name, status=0, stream='out'):
    found, errors = (Path(f'out/{name}.{end}').read_text() for end in ('status', 'err'))
    assert int(found) == status, f'{name} exited with {found.strip()}: {errors}'
    return Path(f'out/{name}.{stream}').read_text()


def functions(report):
    """Each one's samples and share."""
    rows = re.findall(r'^(\d+) +([\d.]+) .* (\S+)$', report, re.MULTILINE)
    return {name: (int(samples), float(share)) for samples, share, name in reversed(rows)}


def total(report):
    return sum(map(int, re.findall(r'^\d+', report, re.MULTILINE)))


def gist(report):
    """What does not depend on the debug files of libc, which only the host may have."""
    found = functions(report)
    return total(report), [found.get(name) for name in ('three_parts', 'one_part', 'main')]


class Manual(unittest.TestCase):
    def test_operf(self):
        self.assertEqual(step('first'), '')
        self.assertTrue(step('first', stream='err').endswith('\nProfiling done.\n'))
        self.assertIn(f'sample_stored: {total(step("symbols"))}\n',
                      Path('out/operf.log').read_text())

    def test_opreport(self):
        self.assertRegex(step('images'), r'\n-{18}\n +\d+ (9\d|100)\.\d+ prog\n')
        found = functions(step('symbols'))
        print(f'# {found["three_parts"]} and {found["one_part"]}')
        self.assertAlmostEqual(found['three_parts'][1], 75, delta=3)
        self.assertAlmostEqual(found['one_part'][1], 25, delta=3)

    def test_opannotate(self):
        text, found = step('source'), functions(step('symbols'))
        self.assertIn('Total samples for file : "/test/prog.c"', text)
        for name in 'three_parts', 'one_part':
            self.assertRegex(text, rf'/\* {name} total: +{found[name][0]} ')
        loops = re.findall(r'^ +\d+ +([\d.]+) :\tfor \(.*turns--\)$', text, re.MULTILINE)
        self.assertEqual(len(loops), 2, text)
        for share, expected in zip(loops, (75, 25)):
            self.assertAlmostEqual(float(share), expected, delta=3)


class Sessions(unittest.TestCase):
    def test_current_becomes_previous(self):
        step('second')
        self.assertEqual(functions(step('current'))['main'][0], 1000)
        self.assertEqual(step('previous'), step('symbols'))

    def test_append(self):
        step('append')
        self.assertEqual(functions(step('appended'))['main'][0], 2000)

    def test_a_failed_start_costs_no_session(self):
        self.assertIn('cannot run ./nothing', step('missing', 1, 'err'))
        self.assertIn('cycles', step('refused', 2, 'err'))
        self.assertEqual(step('still_current'), step('appended'))
        self.assertEqual(step('still_previous'), step('symbols'))
        self.assertEqual(Path('out/listing').read_text().split(),
                         ['current', 'operf.log', 'previous'])

    def test_a_failed_program_is_still_profiled(self):
        self.assertIn('status 3', step('fails', 1, 'err'))
        self.assertIn('three_parts', functions(step('failed')))

    def test_stacks_threads_and_cpus(self):
        self.assertIn('sample_stored: ', step('stacks', stream='err'))
        self.assertRegex(step('callgraph'), r'\n  \d+ +100.000 .* main\n\d+ .* three_parts\n')
        self.assertIn('cpu:0|', step('cpus'))
        self.assertRegex(step('threads'), r'tid:\d+\|')

    def test_without_a_command(self):
        for name in 'system', 'process':
            self.assertIn('kill -SIGINT', step(name, stream='err'))
            self.assertIn('three_parts', functions(step(f'of_{name}')))


class Archives(unittest.TestCase):
    def test_is_read_on_another_machine(self):
        step('archive')
        self.assertFalse(Path('/test/prog').exists())
        self.assertEqual(gist(naming.run('opreport', '-l', 'archive:out/archive').stdout),
                         gist(step('symbols')))
        self.assertIn('<three_parts>:',
                      naming.run('opannotate', '--assembly', 'archive:out/archive').stdout)

    def test_mirrors_paths(self):
        files = ['/test/prog', '/test/oprofile_data/samples/current/samples']
        # Until the program starts, a sample may fall in operf or in its libraries.
        self.assertEqual(re.findall(r'^/test/.*', step('list'), re.MULTILINE), files)
        self.assertEqual(Path('out/archive' + files[0]).read_bytes(), Path('prog').read_bytes())
        self.assertTrue(Path('out/archive' + files[1]).is_file())

    def test_sessions(self):
        step('both')
        for session, name in ('previous', 'symbols'), ('current', 'appended'):
            report = naming.run('opreport', '-l', 'archive:out/both', f'session:{session}').stdout
            self.assertEqual(gist(report), gist(step(name)))

    def test_a_specification_chooses_the_files(self):
        step('chosen')
        self.assertIn('touch_pages', step('all_files'))
        self.assertNotIn('touch_pages', step('chosen_files'))
        files = list(Path('out/chosen').glob('test/mixed/samples/current/files/**/*'))
        self.assertEqual([path.read_bytes() for path in files if path.is_file()],
                         [Path('prog').read_bytes()])

    def test_again_and_into_the_wrong_place(self):
        for _ in range(2):
            naming.run('oparchive', '-o', 'again', 'archive:out/archive')
        self.assertEqual(gist(naming.run('opreport', '-l', 'archive:again').stdout),
                         gist(step('symbols')))
        done = subprocess.run(['oparchive', '-o', 'again/samples/current', 'archive:again'],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn('into itself', done.stderr)
        self.assertIn('an archive in /', step('root', 1, 'err'))


ktap.main()
