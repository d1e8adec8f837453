#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Names and lines from files that are unusual: in their symbols, linker, packing or number."""

import os
import re
import resource
import shutil
import stat
import struct
import subprocess
import zipfile
from pathlib import Path

import ktap
from inputs import MAGIC, chunk
from naming import (SPLIT, Case, Report, build, build_id, extent, file_offset, identity, offset_of,
                    oprof, run, split_debug, write_profile)
from viewing import as_json, go, refusal, write_stacks, write_text

LIBRARY = '-shared', '-fPIC', '-nostdlib'
ZSTD = '--compress-debug-sections=zstd'


def from_source(text, *flags, name='code', suffix='c', compiler='gcc'):
    Path(f'source.{suffix}').write_text(text)
    return build(name, f'source.{suffix}', *flags, compiler=compiler)


def column(key, *options):
    return [row[key] for row in as_json('report', '-i', 'profile', '--by', key, *options)['rows']]


def line_of(program, address):
    return run('addr2line', '-se', program, hex(address)).stdout.split()[0]


class Names(Case):
    def assert_shown(self, names):
        source = ''.join(f'.type "{name}", @function; "{name}": ret; .size "{name}", 1\n'
                         for name in names)
        program = from_source(source, *LIBRARY, suffix='s')
        start = offset_of(program, next(iter(names)))
        write_profile(program, range(start, start + len(names)))
        self.assertEqual(column('function')[::-1], list(names.values()))

    def test_any_length(self):
        self.assert_shown({f'_ZN5space{size}{"x" * size}Ei': f'space::{"x" * size}(int)'
                           for size in (1000, 1100, 300000)})
        deep = '_Z1f' + 'P' * 200000 + 'i'
        self.assert_shown({'first': 'first', deep: deep})
        self.assertIn('x' * 9000, refusal('report', '-i', 'profile', '--by', 'x' * 9000))

    def test_any_language_and_characters(self):
        plain = 'first', 'mod@v1.2/pkg.F', 'op@', 'a@b', '\u6f22\u5b57'
        self.assert_shown({**{name: name for name in plain}, '_D3app4workFiZi': 'app.work(int)',
                           '_ZN3app4work17h0123456789abcdefE.llvm.42': 'app::work'})

    def test_a_version_is_no_part_of_a_name(self):
        Path('versions').write_text('V1 { global: f; local: *; }; V2 { global: f; } V1;')
        program = from_source('__attribute__((symver("f@V1"))) int old(void) { return 1; }\n'
                              '__attribute__((symver("f@@V2"))) int new(void) { return 2; }\n',
                              *LIBRARY, '-Wl,--version-script=versions')
        write_profile(program, [offset_of(program, name) for name in ('old', 'new')])
        self.assertEqual(column('function'), ['f', 'f'])

    def test_a_function_within_another_at_its_start(self):
        program = from_source('.type outer, @function; .type inner, @function\n'
                              'outer: inner: nop; .size inner, 1; ret; .size outer, 2\n',
                              *LIBRARY, suffix='s')
        start = offset_of(program, 'outer')
        write_profile(program, [start, start + 1])
        self.assertEqual(Report().samples, {'inner': 1, 'outer': 2})

    def test_every_linkers_stubs(self):
        indirect = ('static int plain(void) { return 1; }\n'
                    'static void *pick(void) { return plain; }\n'
                    'static int first(void) __attribute__((ifunc("pick")));\n'
                    'static void *pick2(void) { return 0; }\n'
                    'int second(void) __attribute__((ifunc("pick2")));\n')
        caller = 'int first(void), second(void); int _start(void) { return first() + second(); }\n'
        static = indirect + caller, '-static', '-nostdlib', '-fno-pie'
        shared = caller, *LIBRARY
        cases = [('', f'-fuse-ld={linker}', bits, *kind)
                 for linker in ('bfd', 'gold', 'lld', 'mold')
                 for bits in ('-m64', '-m32') for kind in (static, shared)]
        cases += [('', '-fuse-ld=lld', f'-Wl,-z,retpolineplt,-z,{binding}', *shared)
                  for binding in ('lazy', 'now')]
        cases += [('aarch64-linux-gnu-', f'-fuse-ld={linker}', '--target=aarch64-linux-gnu', *kind)
                  for linker in ('lld', 'mold') for kind in (static, shared)]
        for tools, linker, target, source, *flags in cases:
            with self.subTest(linker=linker, target=target, flags=flags):
                program = from_source(source, '-O1', linker, target, *flags,
                                      compiler='clang' if tools else 'gcc')
                code = run(tools + 'objdump', '--disassemble=_start', program).stdout
                calls = re.findall(r'\t(?:call|bl)\s+([0-9a-f]+) ', code)[-2:]
                write_profile(program, [file_offset(program, int(at, 16)) + 4 for at in calls])
                self.assertEqual(Report().samples, {'first@plt': 1, 'second@plt': 2})

    def test_the_vdso_of_either_word_size(self):
        system = os.uname()
        for name, function in ('[vdso]', 'time'), ('[vdso32]', '__kernel_vsyscall'):
            rows = [f'1\tcycles\ta\t{name}\t{offset:#x}\t1' for offset in range(0, 8192, 4)]
            for release, is_named in (system.release, True), ('other', False):
                write_text('profile', 'profile',
                           [f'# system\trelease={release}\tmachine={system.machine}',
                            '# event\tname=cycles', f'# image\tname={name}\tkind=vdso'], rows)
                self.assertEqual(function in column('function'), is_named, name)

    def test_a_stripped_go_program(self):
        Path('work.go').write_text('package main\n//go:noinline\nfunc heavy(n int) (h int) {\n'
                                   '\tfor i := 0; i < n; i++ {\n\t\th = h*31 + i\n\t}\n'
                                   '\treturn\n}\nfunc main() { println(heavy(9)) }\n')
        for flags in '', '-linkmode=external':
            go('build', '-ldflags=' + flags, '-o', 'work', 'work.go')
            program = Path('work').absolute()
            addresses = [*extent(program, 'main.heavy'), *extent(program, 'runtime.mallocgc')]
            places = [file_offset(program, addresses[0]) + at - addresses[0] for at in addresses]
            write_profile(program, places)
            by_dwarf = as_json('report', '-i', 'profile', '--by', 'line')['rows']
            self.assertIn('work.go:5', [row['line'] for row in by_dwarf])
            run('strip', program)
            write_profile(program, places)
            self.assertEqual(as_json('report', '-i', 'profile', '--by', 'line')['rows'], by_dwarf)
            self.assertNotIn('stripped', Report().text)
        self.assertIn('h = h*31 + i', oprof('annotate', '-si', 'profile', 'main.heavy').stdout)


class Jit(Case):
    def test_a_name_is_one_row_and_can_be_asked_for(self):
        os.mkdir('tmp')
        Path('tmp/perf-7.map').write_text('100 100 long J.heavy(int)\n140 10 inner\n'
                                          '300 10 long J.heavy(int)\n400 10 JS:*work /a.js:1:5\n')
        write_stacks({f'java;[anon:7]+0x400;[anon:7]+{at:#x}': 1 for at in (0x100, 0x1c0, 0x300)},
                     'profile', ['# image\tname=[anon:7]\tkind=anon'])
        self.assertEqual(Report('-i', 'profile', '--sysroot', '.').rows,
                         [(100, 3, '[anon:7]', 'J.heavy')])
        for name in 'J.heavy', 'heavy', 'long J.heavy(int)':
            self.assertEqual(column('function', '--sysroot=.', f'--callers={name}'), ['J.heavy'])
        self.assertEqual(column('function', '--sysroot=.', '--callees=work'), ['a.work'])
        self.assertEqual(column('function', '--sysroot=.', '--tiers', '--callees=work'),
                         ['JS:*work /a.js:1:5'])

    def test_the_hint_for_a_map_that_came_late_works(self):
        write_recording('[anon:7]', 5, 0, 0, 0, 7, 7, 0, offset=0x100)
        options = '-i', 'data', '--sysroot', '.'
        self.assertIn('before the recording ends', Report(*options).text)
        os.mkdir('tmp')
        Path('tmp/perf-7.map').write_text('100 10 late\n')
        run(*re.search(r'install -D .*', Report(*options).text)[0].split())
        self.assertEqual(Report(*options).samples, {'late': 1})


def write_recording(*image, offset):
    os.mkdir('data')
    Path('data/samples').write_bytes(b''.join([
        MAGIC, chunk(1, 1), chunk(3, 0, 'name', 'cycles'), chunk(5, 0, *image),
        chunk(7, 0, 0, offset + 1), chunk(8, 0, 'a', 0, 0, 0, 0, 0), chunk(10, 0, 0, 0, 3, 1),
        chunk(12)]))


class DebugData(Case):
    def sampled(self, *flags, **options):
        program = build('split', *SPLIT, *flags, **options)
        address = extent(program, 'quarter')[-8]
        write_profile(program, [file_offset(program, address)])
        return program, line_of(program, address)

    def warnings(self):
        return oprof('report', '-i', 'profile', '--by', 'line').stderr

    def test_a_relative_build_folder(self):
        os.makedirs('top/build')
        os.mkdir('top/src')
        os.chdir('top')
        for version in '-gdwarf-4', '-gdwarf-5':
            for compiler in 'gcc', 'clang':
                for source in '../src/a.c', 'b.c':
                    Path('build', source).write_text('int main(void) { return 0; } /* here */\n')
                    run(compiler, version, f'-ffile-prefix-map={os.getcwd()}=.', source,
                        cwd='build')
                    program = Path('build/a.out').absolute()
                    write_profile(program, [offset_of(program, 'main')])
                    self.assertIn('/* here */', oprof('annotate', '-si', 'profile').stdout)

    def test_zstd_in_the_program_or_its_debug_file(self):
        program, line = self.sampled('-Wl,' + ZSTD)
        self.assertEqual(column('line'), [line])
        split_debug(program, 'plain', link=False)
        run('objcopy', ZSTD, 'plain', 'names')
        run('objcopy', '--add-gnu-debuglink=names', program)
        self.assertEqual((column('line'), self.warnings()), ([line], ''))

    def test_zstd_in_a_module(self):
        module = from_source('int one(void) { return 1; }\nint two(void) { return 2; }\n',
                             '-r', '-Wl,--build-id', name='m.ko')
        run('objcopy', ZSTD, module)
        write_profile('[m]', ['two+0x0'], fields=f'kind=module\tbuild_id={build_id(module)}')
        self.assertEqual(column('line', '--image-path', '.'), ['source.c:2'])

    def test_what_cannot_be_read_is_named(self):
        for compression, section, words in (('zstd', 'info', 'zstd data is damaged'),
                                            ('zlib', 'line', 'cannot unpack .debug_line'),
                                            ('none', 'line', 'cannot read the lines'),
                                            ('none', 'info', 'cannot read')):
            with self.subTest(words):
                program, _ = self.sampled(f'-Wl,--compress-debug-sections={compression}')
                start, size = re.search(rf'\.debug_{section} +\w+ +\w+ (\w+) (\w+)',
                                        run('readelf', '-SW', program).stdout).groups()
                header = 0 if compression == 'none' else 24
                with open(program, 'r+b') as file:
                    file.seek(int(start, 16) + header)
                    file.write(b'\xee' * (int(size, 16) - header))
                self.assertIn(words, self.warnings())
                self.assertIn(words, oprof('export', '-i', 'profile', '-o', 'p.pb').stderr)
                self.assertIn(words, oprof('annotate', '-i', 'profile').stderr)

    def test_linked_files_that_will_not_do(self):
        program, line = self.sampled()
        shutil.copy(program, 'twin')
        run('dwz', '-m', 'shared', program, 'twin')
        split_debug(program, 'names')
        self.assertEqual((column('line'), self.warnings()), ([line], ''))
        os.remove('shared')
        self.assertIn('goes on in shared', self.warnings())
        os.truncate('names', 100)
        self.assertIn('names is of another build, or cannot be read', self.warnings())

    def test_split_dwarf(self):
        program = build('split', *SPLIT, '-gsplit-dwarf')
        start = offset_of(program, 'quarter')
        write_profile(program, range(start, start + len(extent(program, 'quarter'))))
        self.assertIn('churn [inlined]', column('function', '--inline'))
        for path in Path().glob('*.dwo'):
            path.unlink()
        self.assertIn('.dwo was not found', self.warnings())


class Files(Case):
    def test_libraries_inside_a_zip(self):
        places, path = [], Path('app.zip').absolute()
        with zipfile.ZipFile(path, 'w') as archive:
            for name in 'one', 'two':
                library = from_source(f'int {name}(void) {{ return 1; }}\n', *LIBRARY)
                member = zipfile.ZipInfo(name)
                start = archive.fp.tell() // 4096 * 4096 + 8192
                padding = start - archive.fp.tell() - 30 - len(name) - 4
                member.extra = struct.pack('<HH', 0xd935, padding) + bytes(padding)
                archive.writestr(member, library.read_bytes())
                places.append(start + offset_of(library, name))

        def sample():
            write_profile(path, places, f'kind=file\tsize={path.stat().st_size}'
                                        f'\tmtime={int(path.stat().st_mtime)}')
        sample()
        self.assertEqual((Report().samples, Report().warnings), ({'one': 1, 'two': 2}, ''))
        self.assertRegex(oprof('annotate', '-i', 'profile').stdout, r'100.00% +2 +\w+ +mov')
        path.write_bytes(bytes(9000))
        self.assertIn('does not match', Report().warnings)
        sample()
        self.assertIn('is not an ELF file and holds none', Report().warnings)

    def test_more_images_than_descriptors(self):
        library = from_source('static int spin(void) { return 1; } void *p = spin;\n', *LIBRARY)
        offset = offset_of(library, 'spin')
        split_debug(library, 'names')
        fields = identity(library)
        copies = [shutil.copy(library, f'{library}{n}') for n in range(99)]
        write_text('profile', 'profile', ['# event\tname=cycles'] +
                   [f'# image\tname={copy}\t{fields}' for copy in copies],
                   [f'1\tcycles\ta\t{copy}\t{offset:#x}\t1' for copy in copies])
        done = run(os.environ['OPROF'], 'report', '-i', 'profile', '--by', 'line',
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
        self.assertEqual(len(re.findall(r'source.c:1 +spin', done.stdout)), 99, done.stderr)

    def test_an_archive_reads_as_its_samples_do(self):
        program = build('split', *SPLIT)
        digits = bytes.fromhex(build_id(program))
        write_recording(str(program), 3, 0, 0, 0, 0, 0, len(digits), digits,
                        offset=offset_of(program, 'main'))
        os.mkdir('data/jit', 0o700)
        Path('data/jit/perf-1.map').touch(0o600)
        for files, folders in (0o644, 0o755), (0o640, 0o750), (0o600, 0o700):
            os.chmod('data/samples', files)
            oprof('archive', 'data')
            modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode))
                     for path in Path('data').rglob('*')}
            self.assertEqual(modes, {(False, files), (True, folders)})

    def test_sources_that_are_gone_do_not_flood(self):
        names = [f'f{n}' for n in range(20)]
        program = from_source(''.join(f'#line 1 "{name}.c"\nint {name}(void) {{ return {n}; }}\n'
                                      for n, name in enumerate(names)), *LIBRARY)
        write_profile(program, [offset_of(program, name) for name in names])
        os.symlink(os.environ['OPROF'], 'opannotate')
        done = subprocess.run(['./opannotate', '-s', f'session:{os.getcwd()}/profile'],
                              capture_output=True, text=True)
        self.assertEqual(done.stderr.count('was not found'), 5)
        self.assertIn('15 more', done.stderr)


ktap.main()
