#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The shipped tables, through oprof list and oprof encode."""

import unittest

import ktap
from events_support import classic_rows, cpu_types, encode_each, events, output, run

CLASSIC = {'i386/core_2': 125, 'i386/broadwell': 63, 'i386/p4': 36, 'mips/34K': 94}


def numbers(text):
    return [0, 1, 2, 3] if text == 'cpuid' else [int(word) for word in text.split(',')]


class Classic(unittest.TestCase):
    def test_every_row_encodes(self):
        for table in CLASSIC:
            rows = classic_rows(table)
            for row, found in zip(rows, encode_each(table, [row.spec for row in rows])):
                wanted = None if row.config == '-' else (int(row.config, 16), 0, int(row.precise))
                self.assertEqual(found, wanted, f'{table} {row.spec}')

    def test_events_are_listed_in_order(self):
        for table, count in CLASSIC.items():
            wanted = {row.event: (numbers(row.counters), int(row.minimum), row.default)
                      for row in classic_rows(table)}
            listed = events(table)
            self.assertEqual([event['name'] for event in listed], list(wanted))
            self.assertEqual(len(listed), count)
            for event in listed:
                counters, minimum, default = wanted[event['name']]
                self.assertEqual((event['counters'], event['minimum']), (counters, minimum))
                self.assertIn(default, (hex(event['default_mask']), event['default_mask_name']))
                self.assertTrue(event['description'])

    def test_hardware_counters_are_enforced(self):
        for table in CLASSIC:
            listed = {event['name']: event for event in events(table)}
            for row in classic_rows(table):
                if '-' in (row.config, row.hw_counters):
                    continue
                event = listed[row.event]
                entry = next((mask for mask in event['masks'] if mask['name'] == row.name), event)
                self.assertEqual(entry['hw_counters'], numbers(row.hw_counters), row.spec)

    def test_later_names_are_aliases(self):
        rows = [row for row in classic_rows('mips/34K') if row.alias != '-']
        self.assertGreater(len(rows), 50)
        self.assertEqual(encode_each('mips/34K', [row.alias for row in rows]),
                         [(int(row.config, 16), 0, 0) for row in rows])

    def test_hyper_threading_changes_no_encoding(self):
        whole = {event['name']: event.get('config') for event in events('i386/p4')}
        halved = events('i386/p4-ht')
        self.assertEqual(len(halved), 20)
        for event in halved:
            self.assertEqual((event['config'], event['minimum']), (whole[event['name']], 6000))


class AllTables(unittest.TestCase):
    def test_every_listed_name_encodes_as_listed(self):
        total = 0
        for table in cpu_types():
            wanted = {}
            for event in events(table):
                if (table, event['name']) == ('i386/p4', 'X87_SIMD_MOVES_UOP'):
                    continue
                entries = {event['name']: event} | {f'{event["name"]}::{mask["name"]}': mask
                                                    for mask in event['masks'] if mask['name']}
                wanted |= {spec: (int(e['config'], 16), int(e['config1'], 16), e['precise'])
                           for spec, e in entries.items()}
            self.assertEqual(dict(zip(wanted, encode_each(table, list(wanted)))), wanted, table)
            total += len(wanted)
        ktap.comment(f'{total} names')

    def test_the_old_default_event_works_on_x86(self):
        tables = [table for table in cpu_types() if table.startswith(('i386/', 'x86-64/'))]
        self.assertGreater(len(tables), 40)
        for table in tables:
            wanted = None if '/p4' in table else (0x3c if 'i386' in table else 0x76, 0, 0)
            self.assertEqual(encode_each(table, ['CPU_CLK_UNHALTED:100000:0:1:1']), [wanted], table)


class Encode(unittest.TestCase):
    def test_spellings_and_layouts(self):
        for table, spec, *wanted in [
            ('core_2', 'RS_UOPS_DISPATCHED_NONE', 0x18000a0, 0, 0),
            ('core_2', 'L2_RQSTS:500', 0x7f2e, 0, 0),
            ('core_2', 'L2_RQSTS:500:0xc1', 0xc12e, 0, 0),
            ('core_2', ' L2_RQSTS : 0764 :: 0 : 1\r\n', 0x7f2e, 0, 0),
            ('core_2', 'INST_RETIRED_ANY_P', 0xc0, 0, 0),
            ('core_2', 'inst_retired.any_p', 0xc0, 0, 0),
            ('core_2', 'inst_retired.loads', 0x1c0, 0, 0),
            ('core_2', '0x43:1:0x10', 0x1043, 0, 0),
            ('core_2', 'r1a8', 0x1a8, 0, 0),
            ('broadwell', 'uops_issued:2000003:stall_cycles', 0x180010e, 0, 0),
            ('broadwell', 'UOPS_ISSUED.STALL_CYCLES:2000003:0:1:1', 0x180010e, 0, 0),
            ('broadwell', 'uops_issued', 0x10e, 0, 0),
            ('broadwell', 'fp_assist::0x1e', 0x1001eca, 0, 0),
            ('broadwell', 'INST_RETIRED', 0xc0, 0, 0),
            ('broadwell', 'inst_retired', 0x2c0, 0, 0),
            ('broadwell', 'INST_RETIRED.PREC_DIST', 0x1c0, 0, 1),
            ('broadwell', 'INST_RETIRED::prec_dist', 0x1c0, 0, 1),
            ('broadwell', 'ICACHE.MISSES', 0x280, 0, 0),
            ('p4', '0x1d:3000:1', 0x3000020000000000, 0, 0),
            ('p4', '64BIT_MMX_UOP', 0x2900000000000000, 0, 0),
            ('p4', 'RETIRED_BRANCH_TYPE', 0x38003c0000000000, 0, 0),
            ('icelakex', 'INST_RETIRED.ANY', 0xc0, 0, 0),
            ('icelakex', 'CPU_CLK_UNHALTED.REF_TSC', 0x300, 0, 0),
            ('icelakex', 'MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32', 0x1cd, 32, 1),
            ('icelakex', 'OCR.DEMAND_DATA_RD.ANY_RESPONSE', 0x1b7, 0x10001, 0),
            ('icelakex', 'CYCLE_ACTIVITY.STALLS_MEM_ANY', 0x140014a3, 0, 0),
            ('lunarlake', 'MEM_LOAD_RETIRED.L1_HIT', 0x100000001d1, 0, 0),
            ('lunarlake-atom', 'TOPDOWN_FE_BOUND.ALL', 0x19c, 0, 0),
            ('zen3', 'ic_tag_hit_miss.all_instruction_cache_accesses', 0x100001f8e, 0, 0),
            ('zen3', '0x18e::0x1f', 0x100001f8e, 0, 0),
            ('armv8-neoverse-n1', 'SAMPLE_POP', 0x4000, 0, 0),
            ('armv8-ca53', 'cpu_cycles', 0x11, 0, 0),
        ]:
            self.assertEqual(encode_each(table, [spec]), [tuple(wanted)], f'{table} {spec}')

    def test_generic_events(self):
        self.assertEqual(output('encode', '-c', '34K', 'cycles', 'CYCLES', 'page-faults'),
                         'type=0 config=0x0 config1=0x0 precise=0\n'
                         'type=4 config=0x0 config1=0x0 precise=0\n'
                         'type=1 config=0x2 config1=0x0 precise=0\n')

    def test_a_mips_number_depends_on_its_counter(self):
        self.assertEqual(output('encode', '-c', '34K', '5', '5', '11:500', '11').split()[1::4],
                         ['config=0x5', 'config=0x85', 'config=0xb', 'config=0xb'])

    def test_sets_that_fit(self):
        for table, specs in [
            ('core_2', 'L2_RQSTS ITLB_MISS_RETIRED'),
            ('core_2', 'L2_RQSTS:500 L2_RQSTS:501'),
            ('core_2', '-g L2_RQSTS:7500 INST_RETIRED TIMER:10000'),
            ('broadwell', 'cycle_activity.stalls_total cycle_activity.stalls_l1d_miss'),
            ('icelake', 'topdown.slots inst_retired.any ' + ' '.join(f'LLC_REFS:{6000 + i}'
                                                                     for i in range(8))),
        ]:
            output('encode', '--cpu-type', table, *specs.split())

    def test_refusals_name_the_cause(self):
        for table, specs, cause in [
            ('core_2', 'L2_RQSTS:499', 'use 500 or more'),
            ('core_2', '-g L2_RQSTS:7499', 'with stacks: use 7500'),
            ('core_2', 'TIMER:9999', 'use 10000'),
            ('core_2', 'ITLB_MISS_RETIRED MEM_LOAD_RETIRED',
             'ITLB_MISS_RETIRED and MEM_LOAD_RETIRED both need counter 0'),
            ('core_2', 'MUL DIV', 'both need counter 1'),
            ('core_2', 'ESP L2_LD L2_ST', 'ESP, L2_LD and L2_ST do not fit into counters 0, 1'),
            ('core_2', 'L2_RQSTS:500 L2_RQSTS:500:0x7f', 'twice'),
            ('core_2', 'L2_RQSTS::0x80', 'no unit mask 0x80; it takes a union of 0xc0'),
            ('core_2', 'L2_ADS::0', 'no unit mask 0x0'),
            ('core_2', 'LOAD_BLOCK::0', 'no unit mask 0x0'),
            ('core_2', 'L1D_ALL_REF::0x10', 'it takes 0x1'),
            ('core_2', 'L2_RQSTS::STA', 'L2_RQSTS has no unit mask STA'),
            ('core_2', 'L2_RQSTS::junk', 'neither a number nor'),
            ('core_2', 'L2_RQST', 'the nearest: L2_RQSTS'),
            ('core_2', 'ESP:500:1:0:0', 'kernel and user both 0'),
            ('core_2', 'ESP:-1', 'count -1'),
            ('core_2', 'ESP:500x', 'count 500x'),
            ('core_2', 'ESP:99999999999999999999', 'below 2^63'),
            ('core_2', 'ESP:500:1:2', 'kernel is 0 or 1'),
            ('core_2', 'ESP:500:1:1:1:1', 'too many fields'),
            ('core_2', 'E' * 128, 'at most 127'),
            ('core_2', 'ESP\x1b', 'byte 0x1b'),
            ('core_2', '0x3c::0x100', 'wider than a byte'),
            ('core_2', 'cycles::1', 'takes no unit mask'),
            ('broadwell', 'uops_issued:2000003:0x1', 'not unique; name one of: any, stall_cycles'),
            ('broadwell', 'uops_issued.any::stall_cycles', 'names its unit mask already'),
            ('broadwell', 'uops_issued.stall_cycle', 'the nearest: uops_issued.stall_cycles'),
            ('broadwell', 'Inst_Retired', 'INST_RETIRED or inst_retired'),
            ('broadwell', 'l1d_pend_miss cycle_activity.stalls_l1d_miss', 'both need counter 2'),
            ('p4', 'MEMORY_COMPLETE::7', "0x4: Linux's Pentium 4 driver rejects this bit"),
            ('p4', 'X87_SIMD_MOVES_UOP', 'has no such event'),
            ('p4', '0x1b', 'has no event 0x1b'),
            ('34K', 'L2_MISSES ITC_LOADS FORK_INSNS', 'counters 0, 2'),
            ('armv8-ca57', '0x1e', 'CHAIN'),
            ('armv8-ca57', '0x10000', 'too wide'),
            ('zen3', '0x1000', 'too wide'),
            ('pentium', 'cycles', "no table for the CPU type 'pentium'"),
        ]:
            result = run('encode', '--cpu-type', table, *specs.split())
            self.assertEqual((result.returncode, result.stdout), (1, ''), specs)
            self.assertIn(cause, result.stderr)


class List(unittest.TestCase):
    def test_a_pattern_picks_events_and_masks(self):
        lines = output('list', '--cpu-type', 'i386/broadwell', 'STALL_CYCLES').splitlines()
        self.assertEqual([line.split()[1] for line in lines if line[0] == '\t'],
                         [f'uops_{stage}.stall_cycles' for stage in ('issued', 'executed',
                                                                     'retired')])
        self.assertEqual(run('list', 'no such name').returncode, 1)

    def test_this_machine_has_the_generic_events(self):
        names = [line.split()[0] for line in output('list').splitlines()]
        self.assertLessEqual({'TIMER', 'cycles', 'context-switches'}, set(names))


ktap.main()
