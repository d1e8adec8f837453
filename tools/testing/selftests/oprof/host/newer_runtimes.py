# SPDX-License-Identifier: GPL-2.0
"""The cases of slow/newer_runtimes_test.sh, which installs their programs below $CONDA."""

import collections
import json
import os
import shutil
from pathlib import Path

import ktap
from naming import in_guest, run
from runtimes import PRELUDE, SOURCES, RuntimeCase, user_stacks, weight

CONDA = Path(os.environ['CONDA'])
DOTNET = CONDA / 'dotnet-sdk-8/lib/dotnet'
PYTHONS = '3.12', '3.13', '3.14'
SCRIPT = PRELUDE + ''.join(f'''
oprof record -g -o /out/{version} -- {CONDA}/python-{version}/bin/python3 -S app.py 10
oprof record -g -o /out/churn-{version} -- {CONDA}/python-{version}/bin/python3 -S churn.py 3 \\
    >/out/churn-{version}.said
''' for version in PYTHONS) + f'''
oprof record -g -o /out/node -- {CONDA}/nodejs-24/bin/node app.js 6
# Its start takes an emulated CPU seconds, in libraries that have no symbols.
DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \\
    oprof record -g -o /out/dotnet -- {DOTNET}/dotnet App.dll 300
ls -A . /tmp >/out/left

python3 -S app.py 600 >ready &
await ready ready
python=$!
oprof unwind-table -o tables /usr/bin/python3
oprof record -g --unwind-tables tables -p $python -o /out/beside &
# Emulated, stopping the program for each sample would leave it no time to run.
{CONDA}/py-spy/bin/py-spy record --nonblocking -r 100 -d 60 -f raw -F -o /out/py-spy -p $python
kill $!
wait $!
'''


def compile_csharp():
    references = DOTNET.glob('shared/Microsoft.NETCore.App/*/System.*.dll')
    run(DOTNET / 'dotnet', next(DOTNET.glob('sdk/*/Roslyn/bincore/csc.dll')), '-optimize',
        '-out:App.dll', *(f'-r:{each}' for each in references), SOURCES / 'App.cs',
        env={**os.environ, 'DOTNET_SYSTEM_GLOBALIZATION_INVARIANT': '1'})
    Path('App.runtimeconfig.json').write_text(json.dumps(
        {'runtimeOptions': {'framework': {'name': 'Microsoft.NETCore.App', 'version': '8.0.0'}}}))


def setUpModule():
    for name in 'app.py', 'churn.py', 'app.js':
        shutil.copy(SOURCES / name, '.')
    compile_csharp()
    in_guest(SCRIPT, ['app.py', 'churn.py', 'app.js', 'App.dll', 'App.runtimeconfig.json'],
             HOSTFS=1, MEM=2048)


class Newer(RuntimeCase):
    def test_python(self):
        for version in PYTHONS:
            with self.subTest(version):
                self.assert_split(version, 'app.heavy', 'app.Shop.light', ['app.main', 'app.work'])
                self.assert_hot_line(version, 'app.heavy', '-d.')
                self.assert_churn(f'churn-{version}',
                                  Path(f'out/churn-{version}.said').read_text())

    def test_node(self):
        self.assert_split('node', 'app.heavy', 'app.light', ['app.main', 'app.work'])
        self.assert_hot_line('node', 'app.heavy', '-d.')

    def test_dotnet(self):
        self.assert_split('dotnet', 'Shop.App.Heavy', 'Shop.App.Light',
                          ['Shop.App.Main', 'Shop.App.Work'])
        self.assertNotRegex(Path('out/left').read_text(), r'\.map|\.dump')

    def test_py_spy_agrees(self):
        theirs, ours = collections.Counter(), user_stacks('beside')
        for line in Path('out/py-spy').read_text().splitlines():
            stack, samples = line.rsplit(' ', 1)
            theirs[stack.split(';')[-1].split(' ')[0]] += int(samples)
        self.assertGreater(theirs.total(), 1000)
        for short, name in ('heavy', 'app.heavy'), ('light', 'app.Shop.light'):
            shares = 100 * weight(ours, name) / ours.total(), 100 * theirs[short] / theirs.total()
            ktap.comment(f'{name}: {shares[0]:.1f}%, and {shares[1]:.1f}% by py-spy')
            self.assertAlmostEqual(*shares, delta=3)


ktap.main()
