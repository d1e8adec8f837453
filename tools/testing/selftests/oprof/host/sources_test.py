#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Inlined library code on the program's own lines, and archives that hold sources."""

import os
import shutil
import subprocess
from pathlib import Path

import ktap
from naming import Case, build, extent, file_offset, offset_of, oprof, run, write_profile
from viewing import TREE, as_json, refusal, table, write_stacks, write_text

LIBRARY = '''static inline unsigned stir(unsigned x)
{
    return x * x % 1000003;
}
'''
PROGRAM = '''#include <stir.h>
static inline unsigned round_of(unsigned x)
{
    return stir(x) + 7; /* the own line */
}
int main(int argc, char **argv)
{
    unsigned x = argc;
    for (int i = 0; i < 1000; i++)
        x = round_of(x);
    return x;
}
'''


class Built(Case):
    def profile(self, library='sdk/usr/include', *flags):
        """All of its 9 samples are in stir()."""
        for path, text in (Path(library, 'stir.h'), LIBRARY), (Path('app/app.c'), PROGRAM):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        program = build('bin/app', Path('app/app.c').absolute(), f'-I{Path(library).absolute()}',
                        *flags)
        addresses = extent(program, 'main')
        places = run('addr2line', '-se', program, *map(hex, addresses)).stdout.splitlines()
        address = next(a for a, place in zip(addresses, places) if place.startswith('stir.h:3'))
        write_profile(program, {file_offset(program, address): 9})

    def annotated(self, *arguments, source='profile'):
        done = oprof('annotate', '-s', '-i', source, *arguments)
        self.warnings = done.stderr
        return [' '.join(row[2:]) for row in table(done.stdout) if row[:1] == ['100.00%']]


IN_LIBRARY = ['3 return x * x % 1000003;']
IN_PROGRAM = ['4 return stir(x) + 7; /* the own line */']


class OwnLines(Built):
    def lines(self, *arguments):
        rows = as_json('report', '-i', 'profile', '--by', 'line', *arguments)['rows']
        return [(row['line'], row['function']) for row in rows]

    def test_by_line(self):
        self.profile()
        self.assertEqual(self.lines(), [('stir.h:3', 'main')])
        self.assertIn('has 100.00%; --own-lines',
                      oprof('report', '-i', 'profile', '--by', 'line').stdout)
        self.assertEqual(self.lines('--own-lines'), [('app.c:4', 'main')])
        self.assertEqual(self.lines('--own-lines', '--inline', '-T'),
                         [('app.c:4', 'round_of [inlined]'), ('app.c:10', 'main')])
        rows = as_json('diff', 'profile', 'profile', '--by', 'line', '--own-lines')['rows']
        self.assertEqual([row['line'] for row in rows], ['app.c:4'])

    def test_folders_say_what_is_own(self):
        self.profile('app-vendor')
        self.assertEqual(self.lines('--own-lines'), [('stir.h:3', 'main')])
        for folders in 'app', f'/nowhere,{os.getcwd()}/app/':
            self.assertEqual(self.lines(f'--own-lines={folders}'), [('app.c:4', 'main')])
        self.assertEqual(self.lines('--own-lines=/nowhere'), [('stir.h:3', 'main')])

    def test_annotate_on_request(self):
        self.profile()
        self.assertEqual(self.annotated(), IN_LIBRARY)
        self.assertEqual(self.annotated('--own-lines'), IN_PROGRAM)
        self.assertIn('opposites', refusal('annotate', '--own-lines', '--library-lines'))

    def test_annotate_unasked_if_the_library_has_no_source_as_in_rust(self):
        self.profile('core', f'-fdebug-prefix-map={os.getcwd()}/core=/rustc/0123/library/core')
        self.assertEqual(self.annotated(), IN_PROGRAM)
        self.assertEqual(self.warnings, '')
        self.assertEqual(self.annotated('--library-lines'), ['3'])

    def test_line_0_of_a_library_is_no_line(self):
        Path('app.c').write_text('int main(void)\n{\n'
                                 '#line 0 "/rustc/0/stray.rs"\n__asm__("stray: nop");\n'
                                 '#line 5 "app.c"\n__asm__("own: nop");\n}\n')
        program = build('app', 'app.c', compiler='clang')
        write_profile(program, {offset_of(program, 'stray'): 1, offset_of(program, 'own'): 3})
        self.assertEqual(self.lines(), [('app.c:5', 'main'), ('stray.rs:0', 'main')])
        self.assertEqual(self.lines('--own-lines'), [('app.c:5', 'main'), ('?', 'main')])
        text = oprof('annotate', '-s', '-i', 'profile').stdout
        self.assertIn('# 1 samples are in code that has no line', text)
        self.assertNotIn('stray.rs\n', text)

    def test_an_inlined_name_gets_a_hint(self):
        self.profile()
        for option in '--function', '--under':
            self.assertIn("'stir' was inlined, as into main: add --inline",
                          refusal('report', '-i', 'profile', option, 'stir'))
        self.assertIn("such as 'main'", refusal('annotate', '-i', 'profile', 'stir'))
        self.assertNotIn('--inline', refusal('report', '-i', 'profile', '--function', 'none'))


class Archive(Built):
    def test_a_text_profile_and_its_sources_need_nothing_else(self):
        self.profile()
        before = oprof('report', '-i', 'profile', '--by', 'line').stdout
        oprof('archive', '--sources', 'profile')
        oprof('archive', '-o', 'bare', 'profile')
        os.remove('profile')
        os.rename('profile.data', 'moved')
        for folder in 'app', 'sdk', 'bin':
            shutil.rmtree(folder)
        for archive in 'moved', 'bare':
            self.assertEqual(oprof('report', '-i', archive, '--by', 'line').stdout, before)
        self.assertEqual(table(oprof('diff', 'moved', 'bare').stdout)[0][-1], 'main')
        self.assertEqual(self.annotated(source='moved'), IN_LIBRARY)
        self.assertEqual(self.annotated('--own-lines', source='moved'), IN_PROGRAM)
        self.assertEqual(self.warnings, '')
        self.assertEqual(self.annotated(source='bare'), ['4'])

    def test_sources_can_be_added_later_and_outlast_edits(self):
        self.profile()
        os.rename('app', 'elsewhere')
        self.assertRegex(oprof('archive', '-s', 'profile').stderr, '1 of 2 source .*app/app.c')
        oprof('archive', '-d', 'elsewhere', 'profile.data')
        Path('sdk/usr/include/stir.h').write_text('edited\n' * 9)
        oprof('archive', '-s', 'profile.data')
        self.assertEqual(self.annotated(source='profile.data'), IN_LIBRARY)
        self.assertEqual(self.annotated('--own-lines', source='profile.data'), IN_PROGRAM)

    def test_a_source_path_cannot_lead_out_of_the_archive(self):
        self.profile('sdk', f'-fdebug-prefix-map={os.getcwd()}/sdk=/../../../..{os.getcwd()}/sdk')
        oprof('archive', '-s', 'profile')
        self.assertEqual(sorted(path.name for path in Path('profile.data').rglob('*.[ch]')),
                         ['app.c', 'stir.h'])

    def test_standard_input_keeps_its_estimates(self):
        with open(write_stacks(TREE)) as text:
            subprocess.run([os.environ['OPROF'], 'archive', '-o', 'kept', '-'], stdin=text,
                           capture_output=True, check=True)
        self.assertEqual(as_json('report', '-i', 'kept', '-g'),
                         as_json('report', '-i', 'stacks', '-g'))

    def test_a_jit_map_is_taken_along(self):
        Path('root/tmp').mkdir(parents=True)
        Path('root/tmp/perf-77.map').write_text('1000 100 compiled\n')
        write_text('jit', 'profile', ['# event\tname=cycles',
                                      '# image\tname=[anon:77]\tkind=anon\tpid=77'],
                   ['1\tcycles\ta\t[anon:77]\t0x1010\t1'])
        oprof('archive', '--sysroot', 'root', 'jit')
        self.assertEqual(table(oprof('report', '-i', 'jit.data').stdout)[0][-1], 'compiled')

    def test_the_first_archive_of_this_kind_opens_whole(self):
        """Never change the fixture: every later release must read it."""
        archive = Path(os.environ['OPROF_SELFTESTS'], 'host/fixtures/v1/archive')
        self.assertEqual(self.annotated(source=archive), ['4 return x * x % 1000003;'])

    def test_mistakes_are_named_and_lose_nothing(self):
        write_stacks(TREE)
        Path('taken').mkdir()
        Path('taken/precious').touch()
        Path('prose').write_text('not a profile\n')
        for arguments, cause in [('-o taken stacks', 'name another'), ('prose', 'not archived'),
                                 ('-', '-o'), ('-o new taken', 'is a folder'),
                                 ('absent', 'cannot open'), ('stacks prose', 'one recording')]:
            self.assertIn(cause, refusal('archive', *arguments.split()))
        self.assertEqual(sorted(map(str, Path().rglob('*'))),
                         ['prose', 'stacks', 'taken', 'taken/precious'])


if __name__ == '__main__':
    ktap.main()
