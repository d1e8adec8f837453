#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""From pmu-events JSON to tables, and the vendors' descriptions."""

import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import ktap
from events_support import TOP, events

ALL = '0,1,2,3'
JSON = {
    'x86/newlake/core.json': [
        {'EventName': 'A.ZERO', 'EventCode': '0x10', 'UMask': '0x1', 'Counter': ALL,
         'CounterMask': '16', 'Invert': '1', 'BriefDescription': 'Two\nlines'},
        {'EventName': 'A.OTHER', 'EventCode': '0xB7, 0xBB', 'UMask': '0x2', 'Counter': '1,3',
         'MSRIndex': '0x1a6,0x1a7', 'MSRValue': '0x100000001'},
        {'EventName': 'A.SOME', 'EventCode': '0x10', 'UMask': '0x4', 'Counter': ALL, 'PEBS': '1',
         'BriefDescription': 'May be precise'},
        {'EventName': 'A.ALL', 'EventCode': '0x10', 'UMask': '0xf', 'Counter': ALL,
         'Deprecated': '1'},
        {'EventName': 'INST_RETIRED.ANY', 'UMask': '0x1', 'Counter': 'Fixed counter 0'},
        {'EventName': 'A.SMALL', 'EventCode': '0x11', 'Counter': '0,1', 'Unit': 'cpu_atom'},
        {'EventName': 'UNC_M.READS', 'EventCode': '0x4', 'Unit': 'iMC'},
        {'MetricName': 'IPC'},
    ],
    'x86/knightslanding/core.json': [
        {'EventName': f'OFFCORE_RESPONSE{name}', 'EventCode': '0xB7', 'UMask': '0x1',
         'Counter': '0,1', **({'MSRIndex': '0x1a6', 'MSRValue': value} if value else {})}
        for name, value in [('', ''), ('.A', '0x10010'), ('.B', '0x10001'), ('.C', '0x10100')]],
    'x86/amdzen9/core.json': [{'EventName': 'wide', 'EventCode': '0x1c0', 'UMask': '0x3'}],
    'arm64/common.json': [{'EventName': 'LD_SPEC', 'EventCode': '0x70', 'BriefDescription': 'Old'},
                          {'EventName': 'CHAIN', 'EventCode': '0x1e'}],
    'arm64/arm/cortex-a99/core.json': [{'ArchStdEvent': 'ld_spec', 'BriefDescription': 'Own'},
                                       {'ArchStdEvent': 'CHAIN'}],
}
MAPFILES = {
    'x86': 'GenuineIntel-6-55-[56],v1,newlake,core\n'
           'GenuineIntel-6-57,v1,knightslanding,core\n'
           'AuthenticAMD-25-([2][[:xdigit:]]|[[:xdigit:]]),v1,amdzen9,core\n',
    'arm64': '# MIDR,Version,Filename,core\n0x00000000410fd990,v1,arm/cortex-a99,core\n',
}


def script(name, *args):
    subprocess.run([sys.executable, '-B', TOP / 'tools/oprof/events/importer' / name, 'json',
                    'tables', *args], check=True)


def listed(table, *dirs):
    options = (f'--events-dir={directory}' for directory in (*dirs, 'tables'))
    return {event['name']: event for event in events(table, *options)}


class Importer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for name, entries in JSON.items():
            Path('json/arch', name).parent.mkdir(parents=True, exist_ok=True)
            Path('json/arch', name).write_text(json.dumps(entries))
        for arch, text in MAPFILES.items():
            Path('json/arch', arch, 'mapfile.csv').write_text(text)
        for base in ('i386/arch_perfmon', 'x86-64/generic', 'arm/armv8-pmuv3-common'):
            shutil.copytree(TOP / 'events' / base, Path('tables', base))
        script('import_tables.py')
        script('describe.py', 'described')

    def test_intel(self):
        table = listed('i386/newlake')
        self.assertEqual([name for name in table if name.islower()], ['a', 'inst_retired'])
        self.assertEqual({mask['name']: (mask['config'], mask['config1'], mask['precise'],
                                         mask['hw_counters']) for mask in table['a']['masks']},
                         {'all': ('0xf10', '0x0', 0, [0, 1, 2, 3]),
                          'other': ('0x2b7', '0x100000001', 0, [1, 3]),
                          'some': ('0x410', '0x0', 0, [0, 1, 2, 3]),
                          'some_pebs': ('0x410', '0x0', 1, [0, 1, 2, 3]),
                          'zero': ('0x10800110', '0x0', 0, [0, 1, 2, 3])})
        self.assertEqual(table['a']['default_mask_name'], 'some')
        self.assertEqual((table['inst_retired']['config'], table['inst_retired']['hw_counters']),
                         ('0xc0', [0, 1, 2, 3, 32]))
        self.assertEqual(listed('i386/newlake-atom')['a']['config'], '0x11')

    def test_offcore_masks_count_something_and_pass_linux(self):
        event = listed('i386/knightslanding')['offcore_response']
        self.assertEqual({mask['name']: (mask['config'], mask['config1'])
                          for mask in event['masks']},
                         {'b': ('0x1b7', '0x10001'), 'c': ('0x2b7', '0x10100')})
        self.assertEqual(event['default_mask_name'], 'b')

    def test_amd_and_arm(self):
        self.assertEqual(listed('x86-64/zen9')['wide']['config'], '0x1000003c0')
        self.assertEqual(listed('arm/armv8-ca99')['LD_SPEC']['config'], '0x70')
        self.assertNotIn('CHAIN', listed('arm/armv8-ca99'))

    def test_matches(self):
        for table, match in [
            ('i386/newlake-atom', 'intel family:6 stepping:0x05-0x06 model:0x55 variant:atom'),
            ('x86-64/zen9', 'amd family:25 model:0x00-0x0f,0x20-0x2f'),
            ('arm/armv8-ca99', 'arm family:0x41 model:0xd99'),
        ]:
            self.assertIn(f'\nmatch:{match}\n', Path('tables', table, 'cpu').read_text())

    def test_descriptions_only_in_the_copies(self):
        def texts(*dirs):
            masks = listed('i386/newlake', *dirs)['a']['masks']
            return [listed('arm/armv8-ca99', *dirs)['LD_SPEC']['description'],
                    *(mask['description'] for mask in masks)]

        self.assertEqual(texts(), [None] * 6)
        self.assertEqual(texts('described'),
                         ['Own', None, None, 'May be precise', 'May be precise', 'Two lines'])


ktap.main()
