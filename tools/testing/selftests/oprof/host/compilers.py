# SPDX-License-Identifier: GPL-2.0
"""Compilers use the exports of real recordings; slow/compilers_test.sh runs this."""

import os
import re
import shutil
from pathlib import Path

import ktap
from naming import PROGRAMS, Case, build, in_guest, oprof, run


def record(program, *arguments):
    """Unless it counts instructions, QEMU takes interrupts only where a block of code starts."""
    in_guest(f'oprof record -g -o /out/data -- ./{program} {" ".join(arguments)}', [program],
             ICOUNT=2)
    return '-i', 'out/data', '--image-path', '.'


def line_of(source, text):
    return next(number for number, line in enumerate(Path(source).read_text().splitlines(), 1)
                if text in line)


class Clang(Case):
    def test_the_profile_is_applied(self):
        source, flags = PROGRAMS / 'guided.c', ['-O2', '-g', '-fdebug-info-for-profiling']
        build('guided', source, '-static', *flags, compiler='clang')
        oprof('export', *record('guided', '30000000'), '-o', 'guided.afdo')
        listing = run('llvm-profdata', 'show', '--sample', 'guided.afdo').stdout
        self.assertRegex(listing, r'(?m)^Function: hot: \d\d+, ')
        self.assertIn('inlined callee: mix: ', listing)

        remarks = run('clang', *flags, '-fprofile-sample-use=guided.afdo', '-S', '-emit-llvm',
                      '-Rpass-analysis=sample-profile', '-Rpass=sample-profile', source).stderr
        ktap.comment('\n'.join(re.findall(r'guided\.c:.*remark.*', remarks)))
        self.assertRegex(remarks, rf'c:{line_of(source, "sink = mix")}:\d+: remark: Applied \d+ ')
        self.assertRegex(remarks, "'mix' inlined into 'hot' to match profiling context")


class Go(Case):
    def go_build(self, *flags):
        return run(os.environ['GO'], 'build', *flags, '-o', 'guided', 'guided.go', env={
            'GOCACHE': f'{self.top}/cache', 'GOPATH': f'{self.top}/go', 'GOTOOLCHAIN': 'local',
            'CGO_ENABLED': '0', 'HOME': self.top}).stderr

    def inlined_at(self, *flags):
        return {int(line) for line in re.findall(r'guided\.go:(\d+):\d+: inlining call to mix',
                                                 self.go_build('-gcflags=-m', *flags))}

    def test_the_hot_call_is_inlined(self):
        shutil.copy(PROGRAMS / 'guided.go', '.')
        self.assertEqual(self.inlined_at(), set())
        oprof('export', *record('guided'), '--inline', '-o', 'default.pgo')
        lines = self.inlined_at('-pgo=default.pgo')
        self.assertIn(line_of('guided.go', '// hot'), lines)
        self.assertNotIn(line_of('guided.go', '// cold'), lines)

    def test_without_dwarf(self):
        shutil.copy(PROGRAMS / 'guided.go', '.')
        self.go_build('-ldflags=-s -w', '-gcflags=-l')
        oprof('export', *record('guided'), '-o', 'default.pgo')
        self.assertIn(line_of('guided.go', '// hot'), self.inlined_at('-pgo=default.pgo'))


if __name__ == '__main__':
    ktap.main()
