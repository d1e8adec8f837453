#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The x86 tables against libpfm4, wherever both have an event of the same name."""

import fnmatch
import os
import subprocess
import sys
import unittest

import ktap
from events_support import DATA, classic_rows, encode_each, events

# Bits that libpfm sets and Linux takes from other fields, or fills in itself.
X86_BITS = ~0x530000
P4_BITS = 0x7ffffe << 40

# Our table, libpfm's PMU, and how many encodings libpfm 4.13 has for it, rounded down.
INTEL = [
    ('haswell', 'hsw', 300), ('haswellx', 'hsw_ep', 300), ('skylake', 'skl', 240),
    ('skylakex', 'skx', 260), ('cascadelakex', 'clx', 260), ('icelake', 'icl', 320),
    ('icelakex', 'icx', 330), ('tigerlake', 'icl', 230), ('rocketlake', 'icl', 320),
    ('sapphirerapids', 'spr', 350), ('emeraldrapids', 'spr', 350), ('goldmont', 'glm', 80),
    ('snowridgex', 'tmt', 30), ('elkhartlake', 'tmt', 30), ('knightslanding', 'knl', 70),
]
AMD = [('zen1', 'amd64_fam17h_zen1', 50), ('zen2', 'amd64_fam17h_zen2', 50),
       ('zen3', 'amd64_fam19h_zen3', 50), ('zen4', 'amd64_fam19h_zen4', 50)]

# Linux has AMD's mnemonics, and libpfm their long forms.
AMD_NAMES = {
    'CPU_CLK_UNHALTED': 'CYCLES_NOT_IN_HALT',
    'ls_not_halted_cyc': 'CYCLES_NOT_IN_HALT',
    'ex_ret_instr': 'RETIRED_INSTRUCTIONS',
    'ex_ret_brn': 'RETIRED_BRANCH_INSTRUCTIONS',
    'ex_ret_brn_misp': 'RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED',
    'ex_ret_brn_tkn': 'RETIRED_TAKEN_BRANCH_INSTRUCTIONS',
    'ex_ret_brn_tkn_misp': 'RETIRED_TAKEN_BRANCH_INSTRUCTIONS_MISPREDICTED',
    'ex_ret_brn_far': 'RETIRED_FAR_CONTROL_TRANSFERS',
    'ex_ret_near_ret': 'RETIRED_NEAR_RETURNS',
    'ex_ret_near_ret_mispred': 'RETIRED_NEAR_RETURNS_MISPREDICTED',
    'ex_ret_brn_ind_misp': 'RETIRED_INDIRECT_BRANCH_INSTRUCTIONS_MISPREDICTED',
    'ex_ret_cond': 'RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS',
    'ex_ret_fus_brnch_inst': 'RETIRED_FUSED_INSTRUCTIONS',
    'ex_ret_fused_instr': 'RETIRED_FUSED_INSTRUCTIONS',
    'ex_ret_mmx_fp_instr': 'RETIRED_MMX_FP_INSTRUCTIONS',
    'ex_tagged_ibs_ops': 'TAGGED_IBS_OPS',
    'ex_div_busy': 'DIV_CYCLES_BUSY_COUNT',
    'ex_div_count': 'DIV_OP_COUNT',
    'ic_tag_hit_miss': 'IC_TAG_HIT_MISS',
    'l2_request_g1': 'REQUESTS_TO_L2_GROUP1',
    'l2_cache_req_stat': 'CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS',
    'ls_l1_d_tlb_miss': 'L1_DTLB_MISS',
    'ls_stlf': 'STORE_TO_LOAD_FORWARD',
    'fp_ret_sse_avx_ops': 'RETIRED_SSE_AVX_FLOPS',
}


def libpfm(pmu, names, *flags):
    lines = subprocess.run([sys.executable, DATA / 'libpfm.py', *flags], input='\n'.join(names),
                           env=os.environ | {'LIBPFM_FORCE_PMU': pmu}, stdout=subprocess.PIPE,
                           text=True, check=True).stdout.splitlines()
    return [None if line == '-' else tuple(map(int, line.split())) for line in lines]


def explained(table):
    lines = (DATA / 'libpfm-differences').read_text().splitlines()
    rows = (line.split(maxsplit=1) for line in lines if line and line[0] != '#')
    return {difference for tables, difference in rows
            if any(fnmatch.fnmatch(table, pattern) for pattern in tables.split(','))}


def show(config, config1):
    return f'{config:#x}' + (f'/{config1:#x}' if config1 else '')


def classic_names(table):
    return {row.spec: row.libpfm if row.libpfm != '-' else
            f'{row.event}:{row.name}'.removesuffix(':-') for row in classic_rows(table)}


def imported_names(table, renamed):
    names = {}
    for event in events(table):
        ours, theirs = event['name'], renamed.get(event['name'], event['name'])
        masks = [mask['name'] for mask in event['masks'] if mask['name']]
        names |= {f'{ours}.{mask}': f'{theirs}:{mask.replace(".", "_")}' for mask in masks}
        if not masks:
            names[ours] = theirs
    return names


class Libpfm(unittest.TestCase):
    maxDiff = None

    def compare(self, table, pmu, at_least, names, *flags):
        bits = P4_BITS if pmu == 'netburst' else X86_BITS
        both = [(spec, show(*ours[:2]), show(theirs[0] & bits, theirs[1])) for spec, ours, theirs
                in zip(names, encode_each(table, list(names)), libpfm(pmu, names.values(), *flags))
                if ours and theirs]
        differences = {' '.join(row) for row in both if row[1] != row[2]}
        ktap.comment(f'{table}: {len(both)} of {len(names)} compared, {len(differences)} differ')
        with self.subTest(table):
            self.assertGreaterEqual(len(both), at_least)
            self.assertEqual(differences, explained(table))

    def test_core_2(self):
        self.compare('core_2', 'core', 310, classic_names('i386/core_2'), '--alone')

    def test_broadwell(self):
        self.compare('broadwell', 'bdw', 270, classic_names('i386/broadwell'))

    def test_pentium_4(self):
        self.compare('p4', 'netburst', 120, classic_names('i386/p4'))

    def test_imported_intel(self):
        for table, pmu, at_least in INTEL:
            self.compare(table, pmu, at_least, imported_names(table, {}))

    def test_imported_amd(self):
        for table, pmu, at_least in AMD:
            self.compare(table, pmu, at_least, imported_names(table, AMD_NAMES))


ktap.main()
