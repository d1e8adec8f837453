#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# Every source of names, with binutils to say where things are.

import lzma
import os
import re
import shutil
from pathlib import Path

import ktap
from naming import (SPLIT, Case, Report, build, build_id, extent, file_offset, identity,
                    offset_of, run, split_debug, write_profile)

NAMED = {'three_quarters': 1, 'quarter': 2}
TARGETS = {'x86_64-linux-gnu': (64, 'little'), 'i386-linux-gnu': (32, 'little'),
           'aarch64-linux-gnu': (64, 'little'), 'aarch64_be-linux-gnu': (64, 'big'),
           'mips-linux-gnu': (32, 'big'), 'thumbv7-linux-gnueabihf': (32, 'little')}


class SymbolsCase(Case):
    def sampled_split(self, *flags, prepare=None):
        """A profile with samples in both functions of a program that prepare() has changed."""
        program = build('bin/split', *SPLIT, *flags)
        places = [offset_of(program, name) + 2 for name in NAMED]
        if prepare:
            prepare(program)
        write_profile(program, places)
        return program

    def assert_nameless(self, report):
        self.assertTrue(report.rows)
        for row in report.rows:
            self.assertRegex(row.function, r'\+0x[0-9a-f]+$')

    def from_source(self, suffix, text, *flags, compiler='gcc'):
        Path(f'source.{suffix}').write_text(text)
        return build('code', f'source.{suffix}', *flags, compiler=compiler)


class Identity(SymbolsCase):
    def test_another_build_id(self):
        program = self.sampled_split()
        build(program, *SPLIT, '-DTHREE_QUARTERS=impostor', '-Wl,--build-id=0x12345678')
        report = Report()
        self.assert_nameless(report)
        self.assertIn('its build ID differs', report.warnings)

    def test_size_and_time(self):
        program = self.sampled_split('-Wl,--build-id=none')
        self.assertEqual(Report().samples, NAMED)
        seconds = os.stat(program).st_mtime_ns // 10**9
        os.utime(program, (seconds, seconds))
        self.assertEqual(Report().samples, NAMED)
        os.utime(program, (seconds, seconds + 1))
        self.assert_nameless(Report())
        self.assertIn('its size or time differs', Report().warnings)

    def test_what_is_at_the_path_is_no_program(self):
        program = self.sampled_split()
        whole = program.read_bytes()
        makers = {'is not there': lambda: None,
                  'is not an ELF file': lambda: os.mkfifo(program),
                  'not an ELF file': lambda: program.write_text('#!/bin/sh\n'),
                  'split: ': lambda: program.write_bytes(whole[:100])}
        for warning, make in makers.items():
            program.unlink(missing_ok=True)
            make()
            report = Report()
            self.assert_nameless(report)
            self.assertIn(warning, report.warnings)

    def test_a_debug_file_is_not_the_program(self):
        program = self.sampled_split()
        run('objcopy', '--only-keep-debug', program)
        self.assert_nameless(Report())

    def test_sysroot_and_image_path(self):
        program = self.sampled_split()
        inside = Path(f'root{program}')
        inside.parent.mkdir(parents=True)
        program.rename(inside)
        for option in ['--sysroot', 'root'], ['--image-path', 'nowhere,root']:
            self.assertEqual(Report('-i', 'profile', *option).samples, NAMED)

    def test_an_unstripped_copy_is_preferred(self):
        os.mkdir('built')
        self.sampled_split(prepare=lambda file: (shutil.copy(file, 'built'), run('strip', file)))
        self.assert_nameless(Report())
        self.assertEqual(Report('-i', 'profile', '--image-path', 'built').samples, NAMED)


class Stripped(SymbolsCase):
    def test_code_is_grouped_by_eh_frame(self):
        for flags in [], ['-static']:
            program = build('split', *SPLIT, *flags)
            start, size = offset_of(program, 'quarter'), len(extent(program, 'quarter'))
            run('strip', program)
            write_profile(program, [start, start + 3, start + size - 1])
            report = Report()
            self.assertEqual(report.samples, {f'split+{start:#x}': 6})
            self.assertIn(f'{build_id(program)[2:]}.debug', report.text)

    def test_dynsym_names_only_what_it_covers(self):
        program = self.sampled_split('-rdynamic', prepare=lambda file: run('strip', file))
        first, second = Report().rows
        self.assertEqual(first.function, 'quarter')
        self.assertRegex(second.function, rf'^{program.name}\+0x')

    def test_a_label_does_not_name_the_stripped_function_after_it(self):
        program = self.from_source('s', '''
            .globl label
            label: .cfi_startproc; nop; ret; .cfi_endproc
            .type hidden, @function
            hidden: .cfi_startproc; nop; ret; .cfi_endproc; .size hidden, 2
            bare: nop; ret
            ''', '-shared', '-nostdlib')
        start = offset_of(program, 'label')
        write_profile(program, [start + 1, start + 3, start + 5])
        self.assertEqual(Report().samples, {'label': 1, 'hidden': 2, 'bare': 3})
        run('strip', program)
        self.assertEqual(Report().samples,
                         {'label': 1, f'code+{start + 2:#x}': 2, f'code+{start + 5:#x}': 3})

    def test_minidebuginfo(self):
        def embed(program):
            split_debug(program, 'mini', link=False)
            run('strip', '--strip-debug', 'mini')
            Path('mini.xz').write_bytes(lzma.compress(Path('mini').read_bytes()))
            run('objcopy', '--add-section', '.gnu_debugdata=mini.xz', program)
        self.sampled_split(prepare=embed)
        self.assertEqual(Report().samples, NAMED)

    def test_debug_link(self):
        for flags in ['-Wl,--build-id=0x12345678'], ['-Wl,--build-id=none']:
            self.sampled_split(*flags, prepare=lambda file: split_debug(file, 'bin/.debug/names'))
            self.assertEqual(Report().samples, NAMED)
            split_debug(build('other', *SPLIT, '-DTHREE_QUARTERS=impostor'), 'bin/.debug/names')
            self.assert_nameless(Report())

    def test_a_debug_file_that_cannot_be_checked_is_not_used(self):
        self.sampled_split('-Wl,--build-id=none',
                           prepare=lambda file: split_debug(file, 'bin/split.debug', link=False))
        self.assert_nameless(Report())

    def test_debuginfod(self):
        self.sampled_split('-Wl,--build-id=0x0123456789abcdef',
                           prepare=lambda file: split_debug(
                               file, 'server/buildid/0123456789abcdef/debuginfo', link=False))
        self.assert_nameless(Report())
        report = Report(env={'DEBUGINFOD_URLS': f'file://{os.getcwd()}/server',
                             'DEBUGINFOD_CACHE_PATH': f'{os.getcwd()}/fetched'})
        self.assertEqual(report.samples, NAMED)


class Names(SymbolsCase):
    def test_demangling(self):
        names = {'_ZN5space4Grid4fillEi': 'space::Grid::fill(int)',
                 '_ZN4core3fmt5write17h0123456789abcdefE': 'core::fmt::write',
                 '_RNvNtCs1234_7mycrate3foo3bar': 'mycrate::foo::bar',
                 '_Znot_mangled': '_Znot_mangled', 'i': 'i'}
        source = ''.join(f'int {name}(void) {{ return {n}; }}\n' for n, name in enumerate(names))
        program = self.from_source('c', source, '-shared')
        write_profile(program, [offset_of(program, name) for name in names])
        self.assertEqual(Report().samples, {name: n for n, name in enumerate(names.values(), 1)})

    def test_aliases_and_nesting(self):
        program = self.from_source('s', '''
            .macro function name; .type \\name, @function; \\name:; .endm
            .globl __libc_fetch; .weak fetch
            function __GI_fetch; function __libc_fetch; function fetch
            nop; function inner; nop; .size inner, 1; loop: nop
            .size fetch, 3; .size __libc_fetch, 3; .size __GI_fetch, 3
            ''', '-shared', '-nostdlib')
        start = offset_of(program, 'fetch')
        write_profile(program, [start, start + 1, start + 2])
        self.assertEqual(Report().samples, {'fetch': 4, 'inner': 2})

    def test_plt_stubs(self):
        source = ('void one(void), two(void), three(void); void *taken(void) { return three; }\n'
                  'void all(void) { one(); two(); three(); }\n')
        for tools, flags in [('', []), ('', ['-fuse-ld=lld']), ('', ['-m32']),
                             ('', ['-fcf-protection', '-Wl,-z,ibtplt']), ('aarch64-linux-gnu-', []),
                             ('aarch64-linux-gnu-', ['-Wl,-z,pac-plt,-z,force-bti'])]:
            with self.subTest(tools=tools, flags=flags):
                program = self.from_source('c', source, '-shared', '-fPIC', '-nostdlib', *flags,
                                           compiler=tools + 'gcc')
                stubs = re.findall(r'^(\w+) <(\w+@plt)>:', run(tools + 'objdump', '-d',
                                                               program).stdout, re.MULTILINE)
                self.assertEqual(len(stubs), 3)
                write_profile(program, [file_offset(program, int(at, 16)) + 4 for at, _ in stubs])
                self.assertEqual(Report().samples,
                                 {name: n for n, (_, name) in enumerate(stubs, 1)})

    def test_any_architecture_word_size_and_byte_order(self):
        source = ('__attribute__((noinline)) static int hidden(int x) { return x * x + 3; }\n'
                  'int shown(int x) { return hidden(x) + hidden(x + 1); }\n')
        for target, (bits, order) in TARGETS.items():
            with self.subTest(target):
                program = self.from_source('c', source, '-target', target, '-fuse-ld=lld',
                                           '-shared', '-fPIC', '-nostdlib', '-Wl,--build-id=md5',
                                           '-fasynchronous-unwind-tables', compiler='clang')
                self.assertEqual(program.read_bytes()[4:6],
                                 bytes([bits // 32, 1 if order == 'little' else 2]))
                # The lowest bit of a Thumb function's address is only a mark.
                hidden, shown = (offset_of(program, name) & ~1 for name in ('hidden', 'shown'))
                write_profile(program, [hidden, hidden + 2, shown + 4])
                self.assertEqual(Report().samples, {'hidden': 3, 'shown': 3})
                if not target.startswith('thumb'):
                    build(program, 'source.c', '-target', target, '-fuse-ld=lld', '-s', '-shared',
                          '-fPIC', '-nostdlib', f'-Wl,--build-id=0x{build_id(program)}',
                          '-fasynchronous-unwind-tables', compiler='clang')
                    self.assertEqual(Report().samples, {f'code+{hidden:#x}': 3, 'shown': 3})


class Jit(SymbolsCase):
    def report(self, text, places):
        os.makedirs('root/tmp', exist_ok=True)
        Path('root/tmp/perf-42.map').write_bytes(text)
        write_profile('[anon:42]', places, fields='kind=anon')
        return Report('-i', 'profile', '--sysroot', 'root')

    def test_maps_as_they_are_written(self):
        text = (b'\xef\xbb\xbf1000 10 JS:*add /a.js:1\r\nnonsense\n\n0x2000 0x10 a@b\n'
                b'3000 ffffffffffffffff wraps\n-1 5 negative\n4000\t8\tlast')
        self.assertEqual(self.report(text, [0x100f, 0x2000, 0x3000, 0x4007, 0x1010]).samples,
                         {'a.add': 1, 'a@b': 2, '[anon:42]+0x3000': 3, 'last': 4,
                          '[anon:42]+0x1010': 5})

    def test_memory_used_twice_has_no_name(self):
        text = b'1000 30 old\n1010 10 new\n2000 10 same\n2000 10 same\n'
        report = self.report(text, [0x1008, 0x1018, 0x2004])
        self.assertEqual(report.samples, {'old': 1, '[anon:42]+0x1010 [ambiguous]': 2, 'same': 3})
        self.assertIn('several names', report.text)

    def test_without_a_map(self):
        self.assertIn('/tmp/perf-42.map', self.report(b'', [0x1000]).text)


class OddBytes(SymbolsCase):
    def test_names_break_no_line(self):
        odd = 'a b;c\td\ne\udcff\x1b[2J'
        program = build('plain', *SPLIT)
        place = offset_of(program, 'quarter')
        run('objcopy', '--redefine-sym', f'quarter={odd}', program)
        fields = identity(program)
        write_profile(program.rename(program.with_name(odd)), [place, 1 << 30], fields=fields)
        text = Report().text
        self.assertEqual(text.count(r'c\011d\012e\377\033[2J'), 4, text)
        self.assertNotRegex(text, r'[\x00-\x09\x0b-\x1f\udc80-\udcff]')


ktap.main()
