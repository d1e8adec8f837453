#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""A real program's profile, as oprof, perf and pprof see it."""
# Guests: x86

import math
import re
import unittest
from pathlib import Path

import ktap
from naming import in_guest, oprof, run
from viewing import as_json, go, pprof_top

# Both sample the same run, at rates with no common factor.
SCRIPT = '''
export GOMAXPROCS=1
oprof record -q -F 9973 --call-graph fp -o /out/oprof.data -- \\
    perf record -q -N -B -e cpu-clock -F 10711 -o /out/perf.data -- ./gofmt -l server.go
'''


class Gofmt(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        go('build', '-o', 'test/gofmt', '-ldflags=-B=0x' + 20 * '5a', 'cmd/gofmt')
        source = Path(go('env', 'GOROOT').strip(), 'src/net/http/server.go').read_text()
        head, body = source.split('\n)\n', 1)
        Path('server.go').write_text(f'{head}\n)\n{body * 8}')
        in_guest(SCRIPT, ['test/gofmt', 'server.go'], HOSTFS=1, ICOUNT=1, SMP=1)
        cls.options = '-i', 'out/oprof.data', '--sysroot', '.', '--image', 'gofmt'
        cls.rows = as_json('report', *cls.options)['rows']
        cls.ours = {row['function']: row['self'][0]['samples'] for row in cls.rows}

    def test_the_ten_hottest_agree_with_perf(self):
        text = run('perf', 'report', '--stdio', '--no-inline', '-f', '-i', 'out/perf.data',
                   '--symfs', '.', '--dsos', 'gofmt', '-F', 'sample,symbol').stdout
        rows = re.findall(r'(?m)^ *(\d+) +\[\.\] (\S+)', text)
        theirs = {name: int(count) for count, name in rows}
        shares = {row['function']: row['self'][0]['percent'] / 100 for row in self.rows}
        sizes = sum(self.ours.values()), sum(theirs.values())
        self.assertGreater(min(sizes), 2000)

        print(f'# {sizes[0]} samples by oprof, {sizes[1]} by perf')
        for name in dict.fromkeys([*list(self.ours)[:10], *list(theirs)[:10]]):
            our, their = shares.get(name, 0), theirs.get(name, 0) / sizes[1]
            mean = (our + their) / 2
            errors = abs(our - their) / math.sqrt(mean * (1 - mean) * (1 / sizes[0] + 1 / sizes[1]))
            print(f'# {our:6.2%} {their:6.2%} {errors:4.1f} standard errors  {name}')
            with self.subTest(name):
                self.assertLess(errors, 4)

    def test_pprof_agrees_on_every_function(self):
        oprof('export', *self.options, '-o', 'profile.pb.gz')
        total, rows = pprof_top('-symbolize=none', 'profile.pb.gz')
        self.assertEqual(total, sum(self.ours.values()))
        self.assertEqual({name: own for name, (own, _) in rows.items() if own}, self.ours)


if __name__ == '__main__':
    ktap.main()
