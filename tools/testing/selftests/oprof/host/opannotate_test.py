#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# opannotate keeps OProfile's layout and flags.

import os
import re
import shutil
import subprocess
from pathlib import Path

import ktap
from naming import PROGRAMS, Case, build, extent, offset_of, run, write_profile

COMMAND = ['opannotate', '--session-dir=session']
SOURCE = '''int hot(int x)
{
\treturn x + 1;
}

int cold(int x) { return x * 2; }
'''


def opannotate(*arguments):
    return run(*COMMAND, *arguments).stdout


class Opannotate(Case):
    def setUp(self):
        super().setUp()
        os.makedirs('src')
        os.makedirs('session/samples')
        Path('src/a.c').write_text(SOURCE)
        shutil.copy(PROGRAMS / 'split.h', 'src')
        shutil.copy(PROGRAMS / 'split_quarter.c', 'src')
        self.sample('gcc')

    def sample(self, compiler):
        self.library = build('lib.so', 'src/a.c', 'src/split_quarter.c', '-shared',
                             compiler=compiler)
        counts = {'hot': 300, 'cold': 60, 'quarter': 40}
        write_profile(self.library, {offset_of(self.library, name): count
                                     for name, count in counts.items()},
                      output='session/samples/current')

    def assert_refused(self, words, *arguments):
        done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn(words, done.stderr)

    def test_source(self):
        text = opannotate('-s', self.library)
        self.assertRegex(text, r'^/\*\n \* Command line: opannotate .*\n \*\n \* CPU: .*\n'
                               r' \* Counted cycles .*\n \*/\n')
        self.assertIn(f'''/*
 * Total samples for file : "{os.getcwd()}/src/a.c"
 *
 *    360 90.0000
 */


               :int hot(int x) /* hot total:    300 75.0000 */
               :{{
   300 75.0000 :\treturn x + 1;
               :}}
               :
    60 15.0000 :int cold(int x) {{ return x * 2; }} /* cold total:     60 15.0000 */
''', text)

    def test_totals_with_clangs_file_numbers(self):
        self.sample('clang')
        self.assertIn(':int hot(int x) /* hot total:', opannotate('-s'))

    def test_assembly(self):
        start = extent(self.library, 'hot').start
        self.assertIn(f'''               :{start:016x} <hot>: /* hot total:    300 75.0000 */
   300 75.0000 :{start:8x}:\tlea    0x1(%rdi),%eax
''', opannotate('-a'))
        self.assertRegex(opannotate('-sa', '--objdump-params=-Mintel'),
                         r':\treturn x \+ 1;\n   300 75.0000 :.*eax,\[rdi')

    def test_filters(self):
        for arguments, names in [(['-i', 'hot,quarter'], ['hot', 'quarter']),
                                 (['-e', 'hot'], ['cold', 'quarter']),
                                 (['-t', '15'], ['hot', 'cold']),
                                 (['--include-file=*quarter.c'], ['quarter'])]:
            self.assertEqual(re.findall(r'(\w+) total:', opannotate('-a', *arguments)), names)
        for arguments, names in [([], ['a.c', 'split.h']), (['-t', '11'], ['a.c']),
                                 (['--exclude-file=a.*'], ['split.h'])]:
            self.assertEqual(re.findall(r'/src/(.*)"', opannotate('-s', *arguments)), names)

    def test_output_directory(self):
        os.rename('src', 'moved')
        self.assertEqual(opannotate('-s', '-o', 'out', '-d', 'moved', '-b', os.getcwd()), '')
        self.assertRegex(Path(f'out{os.getcwd()}/moved/a.c').read_text(),
                         r'(?s)^ {15}:int hot.*Total samples.*Command line')

    def test_the_source_is_not_overwritten(self):
        os.makedirs(f'out{os.getcwd()}')
        os.symlink(os.path.abspath('src'), f'out{os.getcwd()}/src')
        self.assert_refused('the source itself', '-s', '-o', 'out')
        self.assertEqual(Path('src/a.c').read_text(), SOURCE)

    def test_refusals(self):
        self.assert_refused('--source, --assembly or both')
        self.assert_refused('--source alone', '-a', '-o', 'out')
        self.assert_refused('needs --search-dirs', '-s', '-b', 'src')
        self.assert_refused('not supported', '-s', '-D', 'smart')
        self.assert_refused('no selected function', '-s', '-i', 'absent')
        run('strip', self.library)
        self.assert_refused('no debug information', '-s')


ktap.main()
