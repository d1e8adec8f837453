#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# On real programs our tables give whole stacks, and no frame other than libdw's.

import collections
import os
import unittest
from pathlib import Path

import ktap
from naming import build, build_with_unwinder, run

STOPS = 1000
PYTHON = '''
import json, re, zlib
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
while True:
    text = json.dumps(sorted(range(3000), key=str))
    json.loads(text), re.findall(r'\\d1', text), zlib.compress(text.encode()), fibonacci(18)
'''
SQL = '''with recursive n(i) as (select 1 union all select i + 1 from n limit 100000000)
select count(distinct hex(i * 7919 % 100003)) from n'''
EXCEPTIONS = '''
#include <map>
#include <stdexcept>
#include <string>
__attribute__((noinline)) int thrower(int depth) {
    std::map<int, std::string> names;
    for (int i = 0; i < 60; i++)
        names[i] = std::to_string(i * depth);
    if (!depth)
        throw std::runtime_error(names[1]);
    return thrower(depth - 1) + names.size();
}
int main() {
    for (;;)
        try { thrower(9); } catch (const std::exception &) {}
}
'''
GO = '''
package main
import ("encoding/json"; "runtime"; "sort")
func init() { runtime.LockOSThread() }
func main() {
    for {
        numbers := make([]int, 5000)
        for i := range numbers { numbers[i] = i * 7919 % 5003 }
        sort.Ints(numbers)
        text, _ := json.Marshal(numbers)
        json.Unmarshal(text, &numbers)
    }
}
'''
LAZY = '''
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(void) { struct timespec t; clock_gettime(0, &t); return puts(getenv("PWD")) < 0; }
'''

Counts = collections.namedtuple('Counts', 'stops whole frames differ')


def setUpModule():
    os.environ['OPROF_CACHE'] = os.path.abspath('cache')
    build_with_unwinder('against_libdw', '-ldw')


class AgainstLibdw(unittest.TestCase):
    def compare(self, *command, stops=STOPS, microseconds=300):
        done = run('./against_libdw', stops, microseconds, *command)
        counts = Counts(*map(int, done.stdout.split()))
        ktap.comment(f'{command[0]}: {counts}')
        notes = '\n'.join(f'{count} times {line}' for line, count in
                          collections.Counter(done.stderr.splitlines()).most_common(12))
        self.assertGreaterEqual(counts.stops, STOPS, notes)
        self.assertEqual(counts.differ, 0, notes)
        self.assertGreaterEqual(counts.whole / counts.stops, 0.99, notes)
        self.assertGreater(counts.frames, 2 * counts.stops)

    def test_python(self):
        self.compare('/usr/bin/python3', '-S', '-c', PYTHON)

    def test_xz(self):
        self.compare('xz', '-T1', '-c', *['/usr/bin/python3'] * 50, '-f')

    def test_sqlite(self):
        self.compare('/usr/bin/sqlite3', ':memory:', SQL)

    def test_exceptions(self):
        Path('throws.cc').write_text(EXCEPTIONS)
        self.compare(build('throws', 'throws.cc', '-s', compiler='g++'))

    def test_rust(self):
        self.compare('/usr/bin/rg', '-j1', '-c', r'(\w+\s+){3}\d', *['/usr/include'] * 200)

    def test_go(self):
        Path('work.go').write_text(GO)
        run('go', 'build', 'work.go',
            env={**os.environ, 'GOCACHE': os.path.abspath('go-cache'), 'CGO_ENABLED': '0'})
        self.compare('./work')

    def test_openssls_assembly(self):
        self.compare('/usr/bin/openssl', 'speed', '-seconds', '600', '-evp', 'sha512')

    def test_every_instruction_of_lazy_binding_and_the_vdso(self):
        Path('lazy.c').write_text(LAZY)
        for linker in 'bfd', 'lld':
            with self.subTest(linker):
                self.compare(build(linker, 'lazy.c', f'-fuse-ld={linker}', '-Wl,-z,lazy'),
                             stops=1000000, microseconds=0)


ktap.main()
