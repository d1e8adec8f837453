# SPDX-License-Identifier: GPL-2.0
"""What the tests of event tables share."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

TOP = Path(os.environ['OPROF_TOP'])
DATA = Path(__file__).resolve().parent / 'events'


def run(*args, **options):
    return subprocess.run([os.environ['OPROF'], *map(str, args)], text=True, errors='replace',
                          capture_output=True, check=False, **options)


def output(*args, **options):
    result = run(*args, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def events(table, *args):
    return json.loads(output('list', '--json', '--cpu-type', table, *args))['events']


def cpu_types():
    return [line.split()[0] for line in output('list', '--cpu-types').splitlines()]


def encode_each(table, specs, *args):
    """(config, config1, precise) for each spec, or None if it is refused."""
    lines = run('encode', '--each', '--cpu-type', table, *args, *specs).stdout.splitlines()
    assert len(lines) == len(specs), lines
    found = (re.fullmatch(r'type=4 config=(\S+) config1=(\S+) precise=(\d)', line)
             for line in lines)
    return [match and tuple(int(field, 0) for field in match.groups()) for match in found]


def classic_rows(table):
    lines = [line for line in (DATA / 'classic.tsv').read_text().splitlines() if line[0] != '#']
    rows = [SimpleNamespace(**row) for row in csv.DictReader(lines, delimiter='\t')]
    for row in rows:
        row.spec = f'{row.event}::{row.mask if row.name == "-" else row.name}'
    return [row for row in rows if row.table == table]
