#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# A recorder that stays on while programs and modules come and go: 100 rounds, each of
# 200 programs that are new, two modules, and at least 50 rotations.
# Guests: x86

import collections
import functools
import re
import unittest
from pathlib import Path

import ktap
from naming import PROGRAMS, build, in_guest, oprof

ROUNDS, PROGRAMS_PER_ROUND, ROTATIONS_PER_ROUND = 100, 200, 50
# The copies of the programs that run throughout take 13 MiB of it.
BUDGET_KIB = 40960
SCRIPT = f'''
mkdir spool
mount -t tmpfs spool spool
# As on a machine that has long been on. Until the budget binds, tmpfs grows in the slab.
oprof record -q -a -g -d 0.1 --rotate 1h -o old
size=$(du -sk old.2* | awk '{{ print $1; exit }}')
for number in $(seq 100000 $((100000 + {BUDGET_KIB} / 2 / size))); do
    cp -R old.2* spool/p.20000101-$number.000
done

oprof record -q -a -g --instance new --rotate 100ms --budget {BUDGET_KIB}K -o spool/p \\
    2>/out/warnings &
recorder=$!
until session=$(dirname "$(grep -slx 1 /dev/oprofile/instances/*/enable)") && [ $session != . ]; do
    sleep 0.2
done

value() {{ awk -v key="$2:" '$1 == key {{ print $2 }}' "$1"; }}
rotations() {{
    show_recording "$(ls -d spool/p.2* | tail -n 1)" 2>/dev/null |
        awk '$2 == "serial" {{ serial = $3 }} END {{ print serial + 0 }}'
}}
spin_in() {{
    insmod /modules/test_spin_$1.ko
    sh -c "printf in_$1 >/proc/self/comm; echo 10000000 >/sys/module/test_spin_$1/parameters/turns"
    rmmod test_spin_$1
}}

for round in $(seq {ROUNDS}); do
    ./soak numbered $((round * {PROGRAMS_PER_ROUND})) {PROGRAMS_PER_ROUND}
    spin_in a
    spin_in b
    until [ "$(rotations)" -ge $((round * {ROTATIONS_PER_ROUND})) ]; do sleep 0.3; done
    echo $(rotations) $(value /proc/$recorder/status RssAnon) \\
        $(($(value $session/status memory) / 1024)) \\
        $(($(value $session/status unwind_memory) / 1024)) \\
        $(value /proc/meminfo SUnreclaim) $(value /proc/meminfo VmallocUsed) \\
        $(df -k spool | awk 'NR == 2 {{ print $3 }}') >>/out/rounds
done

./soak numbered 99000 200
spin_in a
spin_in b
grep -r . $session/stats/[a-bd-z]* >/out/stats
kill $recorder
wait $recorder
cp -a spool /out/
'''
Round = collections.namedtuple('Round', 'rotations recorder driver tables slab vmalloc disk')


def setUpModule():
    build('numbered', PROGRAMS / 'numbered.c', '-g0', '-static', '-nostdlib', '-Wl,-n,-e,start',
          '-Wl,--build-id=0x' + b'XXXXX in a soak test'.hex())
    build('soak', PROGRAMS / 'soak.c', '-static', '-D_GNU_SOURCE')
    # TOMOYO would keep the name of every program that has run, in the slab.
    in_guest(SCRIPT, ['numbered', 'soak'], TIMEOUT=7000, APPEND='lsm=capability')


def rounds():
    return [Round(*map(int, line.split())) for line in Path('out/rounds').read_text().splitlines()]


@functools.cache
def stacks():
    folded = oprof('export', '-f', 'folded', '-o-', '-i', 'out/spool').stdout
    return [line.rsplit(' ', 1)[0].split(';') for line in folded.splitlines()]


class Soak(unittest.TestCase):
    def test_memory_is_flat_after_the_first_tenth(self):
        ktap.comment(f'{rounds()[-1].rotations} rotations')
        for name in 'recorder', 'driver', 'tables', 'slab', 'vmalloc':
            kib = [getattr(each, name) for each in rounds()]
            tenth = ROUNDS // 10
            first = max(kib[:tenth])
            # A single reading takes in whatever threads are at work just then.
            later = max(sum(kib[at:at + tenth]) // tenth for at in range(tenth, ROUNDS, tenth))
            ktap.comment(f'{name}: up to {first} KiB in the first tenth, and a mean of up to '
                         f'{later} in the others')
            with self.subTest(name):
                self.assertLess(later, first * 1.1 + 128, kib)

    def test_the_budget_holds(self):
        most = max(each.disk for each in rounds())
        ktap.comment(f'at most {most} KiB on disk')
        self.assertLessEqual(most, BUDGET_KIB)
        self.assertGreater(most, BUDGET_KIB / 2)

    def test_programs_have_their_own_names(self):
        pairs = {(command, frame) for command, *frames in stacks() for frame in frames
                 if re.fullmatch(r'spin_\d+', frame)}
        self.assertEqual({pair for pair in pairs if pair[0][1:] != pair[1][5:]}, set())
        # Each runs for only a few periods, so one may have no sample.
        self.assertGreater(len({pair for pair in pairs if pair[0].startswith('p99')}), 150)
        self.assertEqual([frame for _, *frames in stacks() for frame in frames
                          if re.match(r'p99\d+\+0x', frame)], [])

    def test_those_in_steady_use_keep_their_copies(self):
        self.assertTrue(any(command == 'soak' and 'main' in frames
                            for command, *frames in stacks()))

    def test_modules_have_their_own_names(self):
        self.assertEqual({(command, frame) for command, *frames in stacks() for frame in frames
                          if frame.startswith('spin_in_')},
                         {('in_a', 'spin_in_a_[k]'), ('in_b', 'spin_in_b_[k]')})

    def test_nothing_ran_out(self):
        self.assertEqual(Path('out/warnings').read_text(), '')
        self.assertRegex(Path('out/stats').read_text(), 'unresolved_images_full:0\n')


ktap.main()
