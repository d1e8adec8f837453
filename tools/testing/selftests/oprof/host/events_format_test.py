#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The text format of event tables, through --events-dir."""

import os
import random
import re
import shutil
import tempfile
import unittest
from pathlib import Path

import ktap
from events_support import DATA, encode_each, events, run

# Every feature of version 1. Later versions must read it unchanged.
VERSION_1 = DATA / 'version-1'
ZERO = 'name:zero type:mandatory default:0x0\n\t0x0 None\n'
EVENT = 'event:0x1 counters:0 um:zero minimum:1 name:A : Text\n'
GROUP = 'name:zero type:exclusive default:0x1\n'

SAVED_AS = {
    'CRLF': lambda text: text.replace('\n', '\r\n'),
    'CR': lambda text: text.replace('\n', '\r'),
    'a byte order mark': lambda text: '\ufeff' + text,
    'spaces for tabs': lambda text: text.replace('\t', '    '),
    'no-break spaces': lambda text: text.replace('\t', '\xa0').replace(' um:', '\xa0um:'),
    'no indent': lambda text: text.replace('\t', ''),
    'no last newline': lambda text: text.rstrip('\n'),
    'trailing blanks': lambda text: text.replace('\n', ' \t\n'),
    'blank lines': lambda text: text.replace('\n', '\n\n'),
}

# The file, its text, the line of the mistake, and words of the cause.
MISTAKES = [
    ('events', EVENT + 'event:0x2 colour:red name:B', 2, "unknown tag 'colour'"),
    ('events', '\r\n\r\nevent:0x1 um:zero name:A Text', 3, "'Text' is not TAG:VALUE"),
    ('events', 'event:0x1 event:0x2 um:zero name:A', 1, 'given twice'),
    ('events', 'event:0x1 um:zero', 1, 'needs event: and name:'),
    ('events', 'event:0x1 um:zero name: A', 1, 'needs a value'),
    ('events', 'event:0x1g um:zero name:A', 1, 'not a hex number'),
    ('events', 'event:0x100000000 um:zero name:A', 1, 'up to 0xffffffff'),
    ('events', 'event:1 um:zero minimum:0x10 name:A', 1, 'not a decimal number'),
    ('events', 'event:1 um:zero counters:0-3 name:A', 1, "the counter '0-3'"),
    ('events', 'event:1 um:zero counters:32 name:A', 1, 'up to 31'),
    ('events', 'event:1 um:other name:A', 1, "no group 'other'"),
    ('events', 'event:1 um:zero,zero name:A', 1, 'all bitmask or all exclusive'),
    ('events', 'event:1 um:zero name:A/B', 1, "without ':' or '/'"),
    ('events', 'event:1 um:zero name:' + 'A' * 120, 1, 'at most 126 characters'),
    ('events', EVENT + 'include:i386/absent', 2, 'there is no i386/absent/events'),
    ('events', 'include:i386/test', 1, 'include itself'),
    ('events', EVENT + '\0', 2, 'UTF-8'),
    ('unit_masks', ZERO + 'name:spare type:mandatory\n\t0x0 None', 3, 'no event uses'),
    ('unit_masks', ZERO + ZERO, 3, 'defined twice'),
    ('unit_masks', ZERO + '\t0x1 One', 1, 'exactly one entry'),
    ('unit_masks', '\t0x0 None', 1, 'header before it'),
    ('unit_masks', 'name:zero\n\t0x0 None', 1, 'needs name: and type:'),
    ('unit_masks', 'name:zero type:optional', 1, "unknown type 'optional'"),
    ('unit_masks', GROUP + '\t0x2 Two', 1, 'is no entry'),
    ('unit_masks', 'name:zero type:exclusive default:two\n\t0x2 two', 1, 'names no entry'),
    ('unit_masks', 'name:zero type:bitmask default:0x3\n\t0x2 Two', 1, 'bits that no entry'),
    ('unit_masks', GROUP + '\t1 One', 2, 'starts with 0x'),
    ('unit_masks', GROUP + '\t0x1', 2, 'needs a description'),
    ('unit_masks', GROUP + '\t0x1 extra:inv', 2, 'needs a name'),
    ('unit_masks', GROUP + '\t0x1 extra:invert one', 2, "unknown flag 'invert'"),
    ('unit_masks', GROUP + '\t0x1 extra:cmask one', 2, 'takes a value'),
    ('unit_masks', GROUP + '\t0x1 extra:cmask=100 one', 2, 'up to 0xff'),
    ('unit_masks', GROUP + '\t0x1 extra:cmask=1,cmask=2 one', 2, 'given twice'),
    ('cpu', 'version:2', 1, 'version 1, not 2'),
    ('cpu', 'match:zilog', 1, "unknown vendor 'zilog'"),
    ('cpu', 'match:intel model:9-3', 1, 'backwards'),
]


class Format(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, **files):
        shutil.rmtree(self.root / 'i386', ignore_errors=True)
        (self.root / 'i386/test').mkdir(parents=True)
        for name, text in files.items():
            (self.root / 'i386/test' / name).write_bytes(text.encode())

    def test_version_1(self):
        wanted = {
            'BASE': (0x10, 0, 0),
            'OLD_NAME': (0x10, 0, 0),
            'WIDE': (0x18000a0, 0, 0),
            'MERGED': (0x4120, 0, 0),
            'MERGED::0xc3': (0xc320, 0, 0),
            'MERGED::0x81': None,
            'FLAGS': (0x10840130, 0, 0),
            'FLAGS::1': None,
            'FLAGS::2': (0x200230, 0, 1),
            'FLAGS.far': (0x1b7, 0x3f00000001, 0),
            'FLAGS.second_byte': (0x10000000230, 0, 0),
            'FLAGS.broken': None,
            'SHARED': (0x140, 0, 0),
            'SHARED::3': None,
            'SHARED::6': (0x640, 0, 0),
            'TWICE': (0x50, 0, 0),
            'TWICE::0x40': (0x4051, 0, 0),
            'SAMPLED': None,
        }
        found = encode_each('i386/all', list(wanted), '--events-dir', VERSION_1)
        self.assertEqual(dict(zip(wanted, found)), wanted)
        listed = {event['name']: event for event in events('i386/all', '--events-dir', VERSION_1)}
        self.assertEqual(listed['BASE']['description'], 'A # and a "quote": 5 µs')
        self.assertEqual([mask['hw_counters'] for mask in listed['FLAGS']['masks']],
                         [[0, 1, 2], [0, 1, 2], [0, 1, 2], [1, 2, 32], [0, 1, 2]])

    def test_however_it_was_saved(self):
        clean = events('i386/all', '--events-dir', VERSION_1)
        for way, change in SAVED_AS.items():
            for path in VERSION_1.glob('*/*/*'):
                copy = self.root / path.relative_to(VERSION_1)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(change(path.read_text(encoding='utf-8')).encode())
            self.assertEqual(events('i386/all', '--events-dir', self.root), clean, way)

    def test_mistakes_have_file_line_and_cause(self):
        for file, text, line, cause in MISTAKES:
            self.write(**{'events': EVENT, 'unit_masks': ZERO, file: text})
            result = run('list', '--cpu-type', 'i386/test', '--events-dir', self.root)
            self.assertEqual(result.returncode, 1, text)
            self.assertIn(f'i386/test/{file}:{line}: ', result.stderr)
            self.assertIn(cause, result.stderr)

    def test_a_huge_file_is_refused(self):
        self.write()
        (self.root / 'i386/test/events').symlink_to('/dev/zero')
        self.assertIn('larger than 8 MiB',
                      run('list', '-c', 'i386/test', '--events-dir', self.root).stderr)

    def test_random_tables_read_back(self):
        for seed in range(150):
            rng = random.Random(seed)
            models = [RandomEvent(rng, f'E{i}') for i in range(rng.randint(1, 6))]
            files = {'events': ''.join(model.line for model in models),
                     'unit_masks': ''.join(model.group for model in reversed(models))}
            for way in rng.sample(sorted(SAVED_AS), 2):
                files = {name: SAVED_AS[way](text) for name, text in files.items()}
            self.write(**files)

            wanted = {spec: found for model in models for spec, found in model.encodings.items()}
            found = encode_each('i386/test', list(wanted), '--events-dir', self.root)
            self.assertEqual(dict(zip(wanted, found)), wanted, f'seed {seed}')
            self.assertEqual([(event['name'], event['counters'], event['minimum'])
                              for event in events('i386/test', '--events-dir', self.root)],
                             [model.facts for model in models], f'seed {seed}')

    def test_oprofiles_own_tables(self):
        root = os.environ.get('OPROF_REFERENCE_TABLES')
        if not root:
            self.skipTest('OPROF_REFERENCE_TABLES is not set')
        tables = [str(path.parent.relative_to(root)) for path in Path(root).glob('*/*/events')]
        self.assertTrue(tables)
        total = 0
        for table in tables:
            listed = events(table, '--events-dir', root)
            self.assertEqual([event['name'] for event in listed], names_in(Path(root), table))
            total += len(listed)
        ktap.comment(f'{total} events in {len(tables)} tables')


def names_in(root, table):
    names = []
    for line in (root / table / 'events').read_text(errors='replace').splitlines():
        if included := re.match(r'\s*include:(\S+)', line):
            names += names_in(root, included[1])
        elif event := re.match(r'\s*[^#\s].*?\bname:(\S+)', line):
            names.append(event[1])
    return names


class RandomEvent:
    """An event and its group as text, and what the rules say that each mask gives."""

    def __init__(self, rng, name):
        self.code, bitmask = rng.randrange(256), rng.random() < 0.5
        counters, minimum = sorted(rng.sample(range(8), rng.randint(1, 8))), rng.randrange(10**6)
        self.facts = (name, counters, minimum)
        tags = [f'event:{rng.choice(["", "0x", "0X"])}{self.code:x}', f'um:{name}', f'name:{name}',
                f'minimum:{minimum}', 'counters:' + ','.join(map(str, counters))]
        self.line = rng.choice([' ', '  ']).join(rng.sample(tags, len(tags))) + ' : a:b #c\n'

        entries = [(rng.randrange(16), rng.choice([0, 0, rng.randrange(256)]))
                   for _ in range(rng.randint(1, 5))]
        default = rng.randrange(len(entries))
        self.group = f'name:{name} default:m{default} type:{["exclusive", "bitmask"][bitmask]}\n'
        self.encodings = {name: self.config(*entries[default])}
        for i, (value, cmask) in enumerate(entries):
            self.group += f'\t{value:#x} extra:{f"cmask={cmask:x}" if cmask else ""} m{i} Text\n'
            self.encodings[f'{name}.m{i}'] = self.config(value, cmask)
        for value in range(16):
            self.encodings[f'{name}::{value}'] = self.by_number(entries, bitmask, value)

    def config(self, value, cmask):
        return (self.code | value << 8 | cmask << 24, 0, 0)

    def by_number(self, entries, bitmask, wanted):
        values = [value for value, _ in entries]
        if wanted in values:
            entry = entries[values.index(wanted)]
            return self.config(*entry) if values.count(wanted) == 1 else None
        parts = [(value, cmask) for value, cmask in entries if value and not value & ~wanted]
        union = 0
        for value, cmask in parts:
            union |= 0 if cmask else value
        unique = all(values.count(value) == 1 for value, _ in parts)
        return self.config(wanted, 0) if bitmask and unique and wanted and union == wanted else None


ktap.main()
