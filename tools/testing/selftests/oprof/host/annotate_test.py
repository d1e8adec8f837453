#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# oprof annotate, and the source lines and kernel files behind it.

import collections
import os
import re
import shutil
import subprocess
from pathlib import Path

import ktap
from naming import (PROGRAMS, SPLIT, Case, build, build_id, extent, file_offset, oprof, run,
                    split_debug, write_profile)


def annotate(*arguments):
    return oprof('annotate', '-i', 'profile', *arguments)


def refusal(*arguments):
    done = subprocess.run([os.environ['OPROF'], 'annotate', '-i', 'profile', *arguments],
                          capture_output=True, text=True)
    assert done.returncode == 1, done
    return done.stderr


def counted(text):
    """Samples by line number or address, as printed."""
    found = collections.Counter()
    for samples, at in re.findall(r'^ *[\d.]+% +(\d+) +(\w+)', text, re.M):
        found[at] += int(samples)
    return found


def instructions(program, name, tools=''):
    text = run(tools + 'objdump', f'--disassemble={name}', '--no-show-raw-insn', program).stdout
    return [int(address, 16) for address in re.findall(r'^ +(\w+):\t', text, re.M)]


def sample_all(program, name, tools=''):
    addresses = instructions(program, name, tools)
    write_profile(program, [file_offset(program, address) for address in addresses])
    return {f'{address:x}': count for count, address in enumerate(addresses, 1)}


class Programs(Case):
    def test_agrees_with_binutils(self):
        for compiler, tools, flags in [('gcc', '', []), ('gcc', '', ['-no-pie', '-gdwarf-4']),
                                       ('clang', '', ['-fuse-ld=lld', '-Wl,--build-id=md5']),
                                       ('aarch64-linux-gnu-gcc', 'aarch64-linux-gnu-', [])]:
            with self.subTest(compiler=compiler, flags=flags):
                program = build('split', *SPLIT, *flags, compiler=compiler)
                expected = sample_all(program, 'quarter', tools)
                self.assertEqual(counted(annotate('-a').stdout), expected)

                lines = {}
                for address, count in expected.items():
                    where = run(tools + 'addr2line', '-e', program, address).stdout
                    number = re.search(r':(\d+|\?)', where)[1].replace('?', '0')
                    lines[number] = lines.get(number, 0) + count
                self.assertEqual(counted(annotate('-s').stdout), lines)

    def test_inlined_code_names_its_caller(self):
        program = build('split', *SPLIT)
        sample_all(program, 'three_quarters')
        split_debug(program, 'split.debug')
        call = SPLIT[0].read_text().partition('the inlined call')[0].count('\n') + 1
        text = annotate().stdout
        self.assertRegex(text, rf'; split.h:\d+ in churn, inlined at split.c:{call}\n')
        self.assertRegex(text, r'%.* for \(unsigned long i')

    def test_choice_of_function(self):
        program = build('split', *SPLIT)
        write_profile(program, [file_offset(program, extent(program, name).start)
                                for name in ('main', 'quarter')])
        self.assertRegex(annotate().stdout, '^# quarter in ')
        self.assertRegex(annotate('main', '--image', 'split').stdout, '^# main in ')
        self.assertIn('no samples in three_quarters', refusal('three_quarters'))
        self.assertIn('no samples in main of libc', refusal('main', '--image', 'libc'))
        self.assertIn('cannot run missing', refusal('--objdump', 'missing'))
        build(program, *SPLIT, '-O0')
        self.assertIn('build ID differs', refusal())

    def test_objdump_runs_once(self):
        Path('objdump').write_text('#!/bin/sh\necho >>runs\nexec objdump "$@"\n')
        os.chmod('objdump', 0o755)
        sample_all(build('split', *SPLIT), 'main')
        annotate('--objdump', './objdump')
        self.assertEqual(Path('runs').read_text(), '\n')

    def test_a_stripped_target_gets_no_neighbours_name(self):
        program = build('split', *SPLIT, '-rdynamic')
        expected, hidden = sample_all(program, 'main'), extent(program, 'three_quarters').start
        run('strip', program)
        text = annotate().stdout
        self.assertEqual(counted(text), expected)
        self.assertRegex(text, rf'call +{hidden:x}\n.*call +\w+ <quarter>\n')
        self.assertIn('no source lines', refusal('-s'))

    def test_nor_does_one_with_a_comment_after_it(self):
        tools = 'aarch64-linux-gnu-'
        program = build('split', *SPLIT, '-rdynamic', compiler=tools + 'gcc')
        sample_all(program, 'three_quarters', tools)
        run(tools + 'strip', program)
        self.assertRegex(annotate().stdout, r' b\.\w+ +[0-9a-f]+ +//')

    def test_sources_that_moved_or_changed(self):
        shutil.copytree(PROGRAMS, 'work/src')
        sample_all(build('split', 'work/src/split.c', 'work/src/split_quarter.c'), 'quarter')
        clean = annotate('-s').stdout
        os.rename('work', 'moved')
        missing = annotate('-s')
        self.assertIn('split.h was not found', missing.stderr)
        self.assertEqual(counted(missing.stdout), counted(clean))

        header = Path('moved/src/split.h')
        header.write_bytes(b'\xef\xbb\xbf' + header.read_bytes().replace(b'\n', b'\r\n'))
        os.utime(header, (0, os.stat('split').st_mtime + 5))
        moved = annotate('-s', '-d', 'nowhere,moved')
        self.assertEqual(moved.stdout, clean)
        self.assertIn('split.h is newer than the program', moved.stderr)

        header.write_bytes(header.read_bytes().replace(b'hot line', b'\x1b[2J\xff'))
        self.assertIn(r'\033[2J\377', annotate('-s', '-d', 'moved').stdout)


class Kernel(Case):
    """Two files each have a static function "twin", as a kernel has many."""

    def link(self, output, *flags):
        Path('a.c').write_text('''int elsewhere(int);
            static __attribute__((noinline)) int twin(int x) { return x + 1; }
            __attribute__((section(".init.text"))) int begin(int x) { return elsewhere(x) + 2; }
            int first(int x) { return twin(x) * 3; }
            const char banner[] = "Linux version 6.12.0-test (builder)";''')
        Path('b.c').write_text('''
            static __attribute__((noinline)) int twin(int x) { return x / 7 * x % 1234567; }
            int second(int x) { return twin(x) * 5; }''')
        return build(output, 'a.c', 'b.c', '-nostdlib', '-fno-pie', '-Wl,--build-id', *flags)

    def vmlinux(self):
        return self.link('vmlinux', '-static', '-Wl,-e,first,--defsym=elsewhere=first',
                         '-mcmodel=kernel', '-Wl,-Ttext-segment=0xffffffff81000000')

    def test_vmlinux(self):
        vmlinux = self.vmlinux()
        start = extent(vmlinux, 'second').start
        write_profile('[kernel]', ['second+0x0', 'second+0x5'],
                      fields=f'kind=kernel\tbuild_id={build_id(vmlinux)}')
        self.assertIn('--vmlinux', refusal())
        self.assertEqual(counted(annotate('--vmlinux', vmlinux).stdout),
                         {'3': 3, f'{start:x}': 1, f'{start + 5:x}': 2})
        self.assertIn('build ID differs', refusal('--vmlinux', build('other', *SPLIT)))

    def test_without_a_build_id_the_release_must_match(self):
        vmlinux = self.vmlinux()
        write_profile('[kernel]', ['first+0x0'], fields='kind=kernel', release='6.12.0-test')
        self.assertEqual(counted(annotate('-s', '--vmlinux', vmlinux).stdout), {'4': 1})
        write_profile('[kernel]', ['first+0x0'], fields='kind=kernel', release='6.12.0')
        self.assertIn('release differs', refusal('--vmlinux', vmlinux))

    def test_namesakes_are_not_guessed_at(self):
        vmlinux = self.vmlinux()
        write_profile('[kernel]', ['twin+0x0'], fields='kind=kernel', release='6.12.0-test')
        self.assertIn('cannot annotate twin', refusal('--vmlinux', vmlinux))

    def test_modules_compressed_or_not(self):
        for compress in [], ['xz'], ['gzip'], ['zstd', '--rm']:
            with self.subTest(compress):
                shutil.rmtree('root', ignore_errors=True)
                module = self.link('root/lib/modules/6.12/kernel/my-module.ko', '-r')
                write_profile('[my_module]', ['begin+0x4', 'second+0x0'], release='6.12',
                              fields=f'kind=module\tbuild_id={build_id(module)}')
                second = extent(module, 'second').start
                if compress:
                    run(*compress, module)
                text = annotate('--sysroot', 'root').stdout
                self.assertEqual(counted(text), {'3': 2, f'{second:x}': 2})
                self.assertRegex(text, r'call +\w+ <twin>')
                text = annotate('--sysroot', 'root', 'begin').stdout
                self.assertRegex(text, r'100.00% +1 +4 +call +<elsewhere')


ktap.main()
