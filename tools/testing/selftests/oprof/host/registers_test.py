# SPDX-License-Identifier: GPL-2.0
"""Start every event and mask of the reference CPUs, and see what reaches their registers.

Each row runs with a period of its own, by which its writes are found in the model's log.
"""
# Guests: x86 mips

import csv
import os
import subprocess
import unittest
from pathlib import Path

import ktap

EVENTS = Path(__file__).parent / 'events'
FIRST_PERIOD, PERIOD_STEP = 1000 << 20, 1 << 20

SCRIPT = '''
cd /dev/oprofile
[ "$GUEST" = mips ] || echo 0 >/proc/sys/kernel/nmi_watchdog
echo 1024 >buffer_size
echo 16 >cpu_buffer_size
while read -r spec; do
    if { echo "$spec" >counters/0/event && echo 1 >enable; } 2>/dev/null; then
        echo 0 >enable
        echo 1 >reset
        echo started
    else
        tail -n 1 error_log
    fi
done </test/specs
'''

# What Linux adds to the event's own fields: USR, OS, INT and EN.
EVTSEL_RUNNING = 0x530000
# Linux moves these to the fixed counters, which count nothing else.
FIXED_EVENTS = [0xc0, 0x3c, 0x13c]
ESCRS = {'BSU': 0x3a0, 'FSB': 0x3a2, 'FIRM': 0x3a4, 'DAC': 0x3a8, 'MOB': 0x3aa, 'PMH': 0x3ac,
         'SAAT': 0x3ae, 'BPU': 0x3b2, 'ITLB': 0x3b6, 'CRU': 0x3b8, 'RAT': 0x3bc, 'MS': 0x3c0,
         'TBPU': 0x3c2, 'TC': 0x3c4}
CRU_ESCR2 = 0x3cc


def read_table(name):
    with open(EVENTS / name) as file:
        return list(csv.DictReader((line for line in file if line[0] != '#'), delimiter='\t'))


def escr_address(name):
    unit, number = name.split('_ESCR')
    return ESCRS[unit] + int(number) if int(number) < 2 else CRU_ESCR2 + int(number) - 2


class Intel:
    def loaded(self, register, value):
        """The counter that this write loads, if any, and the period."""
        for first, names in (0xc1, range(4)), (0x4c1, range(4)), (0x309, ['f0', 'f1', 'f2']):
            if 0 <= register - first < len(names):
                return names[register - first], -value & 0xffffffff
        return None, 0

    def runs(self, counter, register, value):
        if isinstance(counter, str):
            return register == 0x38d and value >> 4 * int(counter[1]) & 3
        return register == 0x186 + counter and value & 1 << 22

    def check(self, test, row, counter, registers):
        config = int(row['config'], 16)
        if isinstance(counter, str):
            test.assertEqual(FIXED_EVENTS[int(counter[1])], config)
            test.assertEqual(0xb, registers[0x38d] >> 4 * int(counter[1]) & 0xf)
        else:
            test.assertEqual(hex(config | EVTSEL_RUNNING), hex(registers[0x186 + counter]))
            if row['hw_counters'][0].isdigit():
                test.assertIn(str(counter), row['hw_counters'].split(','))


class Pentium4:
    selects = {row['event']: row for row in read_table('p4-selects.tsv')}

    def loaded(self, register, value):
        return (register - 0x300, -value & 0xffffffff) if 0 <= register - 0x300 < 18 else (None, 0)

    def runs(self, counter, register, value):
        return register == 0x360 + counter and value & 1 << 12

    def check(self, test, row, counter, registers):
        selects = self.selects[row['event']]
        # Enabled, for any thread, with an interrupt; and in both modes.
        cccr = 0x4031000 | int(selects['escr_select'], 16) << 13
        escr = 0xc | int(selects['event_select'], 16) << 25 | int(row['mask'], 16) << 9
        test.assertIn(str(counter), row['hw_counters'].split(','))
        test.assertEqual(hex(cccr), hex(registers[0x360 + counter]))
        test.assertEqual(hex(escr), hex(registers[escr_address(selects['escrs'].split(',')[0])]))


class Mips:
    def loaded(self, register, value):
        return (register // 2, (1 << 31) - value) if register % 2 else (None, 0)

    def runs(self, counter, register, value):
        return register == 2 * counter and value & 0xf

    def check(self, test, row, counter, registers):
        test.assertIn(str(counter), row['hw_counters'].split(','))
        # With an interrupt, in every mode.
        test.assertEqual(hex((int(row['config'], 16) & 0x7f) << 5 | 0x1f),
                         hex(registers[2 * counter] & 0xffff))


def replay(model):
    """For each row: its counter, and the registers at the moment when that began to run."""
    registers, found, row, counter = {}, {}, -1, None
    for line in Path('log').read_text().splitlines():
        register, value = (int(word, 16) for word in line.split()[1:])
        registers[register] = value
        loaded, period = model.loaded(register, value)
        number, rest = divmod(period - FIRST_PERIOD, PERIOD_STEP)
        if not rest and row < number < 1000:
            row, counter = number, loaded
        elif counter is not None and model.runs(counter, register, value):
            found[row], counter = (counter, dict(registers)), None
    return found


def check_table(test, table, cpu, model):
    rows = [row for row in read_table('classic.tsv') if row['table'] == table]
    Path('script').write_text(SCRIPT)
    Path('specs').write_text(''.join(
        f'{row["event"]}:{FIRST_PERIOD + number * PERIOD_STEP}:'
        f'{row["mask"] if row["name"] == "-" else row["name"]}\n'
        for number, row in enumerate(rows)))
    answers = subprocess.check_output(
        ['make', '-s', '-C', os.environ['OPROF_TOP'], 'vm', 'PMU=1', 'SMP=1', f'CPU={cpu}',
         f'PMU_LOG={Path.cwd()}/log', f'SCRIPT={Path.cwd()}/script', f'FILES={Path.cwd()}/specs'],
        text=True).splitlines()
    test.assertEqual(len(rows), len(answers))
    found = replay(model)
    print(f'# {table}: {len(found)} of {len(rows)} rows reached the registers')

    for number, (row, answer) in enumerate(zip(rows, answers)):
        with test.subTest(event=row['event'], mask=row['mask'], name=row['name']):
            if row['config'] == '-':
                test.assertIn('cannot be counted with unit mask', answer)
            elif row['precise'] != '0':
                test.assertIn('cannot sample it precisely', answer)
            else:
                test.assertEqual('started', answer)
                model.check(test, row, *found[number])


class Registers(unittest.TestCase):
    if os.environ.get('GUEST') == 'mips':
        def test_34k(self):
            check_table(self, 'mips/34K', '34Kf', Mips())
    else:
        def test_core_2(self):
            check_table(self, 'i386/core_2', 'core2duo', Intel())

        def test_broadwell(self):
            check_table(self, 'i386/broadwell', 'Broadwell', Intel())

        def test_pentium_4(self):
            check_table(self, 'i386/p4', 'pentium4', Pentium4())


ktap.main()
