#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""ophelp's listing and its answers."""

import os
import re
import subprocess
import unittest
from pathlib import Path

import ktap
from events_support import DATA, classic_rows


def ophelp(args, **environment):
    return subprocess.run(['ophelp', *args.split()], env=os.environ | environment, text=True,
                          capture_output=True, check=False)


def body(listing):
    return listing.rsplit('\n\n', 1)[1]


class Listing(unittest.TestCase):
    def test_core_2_in_full(self):
        text = ophelp('--cpu-type i386/core_2').stdout
        self.assertTrue(text.startswith('oprofile: available events for CPU type "Core 2"\n\n'))
        wanted = {}
        for row in classic_rows('i386/core_2'):
            counters = 'all' if row.counters == '0,1' else row.counters
            facts = wanted.setdefault(row.event, [counters, row.minimum, row.default])
            facts.append(f'{int(row.mask, 16):#04x}')

        found = {}
        for block in re.split(r'\n(?=\S)', body(text)):
            name, counters = re.match(r'(\S+): \(counter: (.*)\)\n', block).groups()
            default = re.search(r'\n\tUnit masks \(default (\S+)\)\n\t-{10}\n', block)
            values = re.findall(r'\n\t(0x..): ', block)
            masks = [default[1], *values] if default else ['0x0', '0x00']
            found[name] = [counters, re.search(r'\(min\s+count:\s+(\d+)\)', block)[1], *masks]
        self.assertEqual(list(found.items()), list(wanted.items()))
        self.assertEqual(len(found), 125)

    def test_layout_and_wrapping(self):
        table = Path('tables/i386/test')
        table.mkdir(parents=True)
        (table / 'events').write_text(
            f'event:1 counters:0,2 um:g minimum:5 name:A : {"a" * 40}   {"b" * 50} {"c" * 86}\n'
            'event:2 counters:0,1,2 um:zero minimum:6 name:B :\n'
            'event:3 ext:ibs_op um:zero minimum:7 name:C : Text\n')
        (table / 'unit_masks').write_text(
            'name:zero type:mandatory\n\t0x0 None\nname:g type:exclusive default:x\n'
            f'\t0x1 extra: x {"d" * 74} e\n\t0x2 extra: y {"d" * 75}\n\t0x3 extra: z\n\t0x100 f\n')
        self.assertEqual(body(ophelp('-c i386/test', OPROFILE_EVENTS_DIR='tables').stdout),
                         'A: (counter: 0, 2)\n'
                         f'\t{"a" * 40} {"b" * 50} \n'
                         f'        {"c" * 86} \n'
                         '        (min count: 5)\n'
                         '\tUnit masks (default x)\n'
                         '\t----------\n'
                         f'\t0x01: (name=x) {"d" * 74} \n'
                         '              e\n'
                         '\t0x02: (name=y) \n'
                         f'              {"d" * 75}\n'
                         '\t0x03: (name=z) z\n'
                         '\t0x100: f\n'
                         'B: (counter: all)\n'
                         '\t (min count: 6)\n'
                         'C: (ext: ibs_op)\n'
                         '\tText (min count: 7)\n')


class Questions(unittest.TestCase):
    def test_answers(self):
        for args, answer in [
            ('-c i386/core_2 CPU_CLK_UNHALTED', '60'),
            ('-c i386/core_2 --get-cpu-type', 'Core 2'),
            ('-c i386/core_2 --get-default-event', 'CPU_CLK_UNHALTED:100000:0:1:1'),
            ('-c i386/p4 -d', 'GLOBAL_POWER_EVENTS:100000:1:1:1'),
            ('-c arm/armv8-ca53 -d', 'CPU_CYCLES:100000:0:1:1'),
            ('-c i386/core_2 --check-events L2_RQSTS:500 MEM_LOAD_RETIRED:500', '1 0 '),
            ('-c i386/core_2 -e L2_RQSTS:7500 TIMER:10000 --callgraph=8', '0 N/A '),
            ('-c i386/core_2 -e --ignore-count L2_RQSTS:0x41:0', '0 '),
            ('-c i386/p4 -e BRANCH_RETIRED:3000 INSTR_RETIRED:3000 TC_MS_XFER:3000', '3 7 1 '),
            ('-c i386/core_2 --unit-mask L2_RQSTS:500', '127'),
            ('-c i386/broadwell -u uops_issued:2000003', 'any'),
            ('-c i386/broadwell -u uops_issued:2000003:0x10', '16'),
            ('-c i386/broadwell -u uops_issued.stall_cycles', 'stall_cycles'),
            ('-c i386/broadwell --extra-mask uops_issued:2000003:stall_cycles', 0x1c00100),
            ('-c i386/broadwell -E inst_retired:2000003:prec_dist', 0x480100),
            ('-c i386/broadwell -E uops_issued:2000003:slow_lea', 0x20),
            ('-c i386/broadwell -E uops_issued:2000003:0x20', 0),
        ]:
            result = ophelp(args)
            self.assertEqual((result.returncode, result.stdout), (0, f'{answer}\n'), args)

    def test_another_directory(self):
        result = ophelp('-c i386/all -E FLAGS:1:idle', OPROFILE_EVENTS_DIR=DATA / 'version-1')
        self.assertEqual(result.stdout, f'{0x10c40100}\n')

    def test_refusals(self):
        for args, cause in [
            ('-e L2_RQSTS:499', '500'),
            ('-e L2_RQSTS:500 --callgraph=1', '7500'),
            ('-e ITLB_MISS_RETIRED:500 MEM_LOAD_RETIRED:500', 'counter 0'),
            ('NO_SUCH_EVENT', 'no event NO_SUCH_EVENT'),
            ('-u', 'needs an event'),
            ('-u -E ESP', 'cannot be combined'),
            ('--xml', 'oprof list --json'),
        ]:
            result = ophelp('-c i386/core_2 ' + args)
            self.assertEqual((result.returncode, result.stdout), (1, ''), args)
            self.assertIn(cause, result.stderr)


ktap.main()
