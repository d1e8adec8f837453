#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""report.py OPROF: the time and memory that a report takes, beside perf's.

Both profilers record page faults in the x86 guest, of a program that faults at
each of its instructions, so the addresses and their samples are known. One sample
for each address suits perf best; a timer has to take several for each that it
finds. The reports then run on this machine.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[5]
SMALL, LARGE = 50_000, 500_000
LOADS_PER_FUNCTION = 10
FUNCTIONS_PER_BATCH = 20
PAGE_SIZE = 4096
RUNS = 11
CASES = [('once', 'perf', SMALL, SMALL), ('once', 'oprof', SMALL, SMALL),
         ('often', 'perf', SMALL, 4 * SMALL), ('often', 'oprof', SMALL, 4 * SMALL),
         ('large', 'oprof', LARGE, LARGE)]

# A program goes round once for each word of its command line.
RECORD = '''
set -e
room='--cpu-buffer-size 262144 --buffer-size 8000000'
by_oprof() { oprof record -q -e page-faults -c 1 $room "$@"; }
by_perf() { perf record -q -N -B -e page-faults -c 1 -m 4096 "$@"; }
for profiler in oprof perf; do
    by_$profiler -o /out/once.$profiler -- ./small
    by_$profiler -o /out/often.$profiler -- ./small 2 3 4
done
by_oprof -o /out/large.oprof -- ./large
'''


def build(program: Path, addresses: int) -> None:
    """Each load touches a page that madvise(MADV_DONTNEED) has taken away."""
    pool_size = FUNCTIONS_PER_BATCH * LOADS_PER_FUNCTION * PAGE_SIZE
    start, functions = ['.globl _start', '_start: mov (%rsp), %ebx', 'again:'], []
    for n in range(addresses // LOADS_PER_FUNCTION):
        first = n % FUNCTIONS_PER_BATCH * LOADS_PER_FUNCTION
        if not first:
            start.append(f'mov $28, %eax; mov $pool, %edi; mov ${pool_size}, %esi;'
                         'mov $4, %edx; syscall')
        start.append(f'call function_{n}')
        functions += [f'.type function_{n}, @function; function_{n}:',
                      *(f'mov pool + {(first + i) * PAGE_SIZE}, %eax'
                        for i in range(LOADS_PER_FUNCTION)),
                      f'ret; .size function_{n}, . - function_{n}']
    start.append('dec %ebx; jnz again; mov $60, %eax; xor %edi, %edi; syscall')
    pool = ['.bss', f'.balign {PAGE_SIZE}', f'pool: .skip {pool_size}', '']
    source = program.with_suffix('.s')
    source.write_text('\n'.join(start + functions + pool))
    subprocess.run(['gcc', '-g', '-nostdlib', '-static', '-Wl,--build-id', '-o', program, source],
                   check=True)


def cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], work: Path) -> tuple[float, float]:
    """CPU milliseconds and peak MiB. A child of time(1) is not charged with Python's memory."""
    before = cpu_time()
    subprocess.run(['time', '-f', '%M', '-o', 'memory', *command],
                   cwd=work, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return 1000 * (cpu_time() - before), int((work / 'memory').read_text()) / 1024


def count_samples(command: list[str], work: Path) -> int:
    """Those that the report puts in the program's functions."""
    text = subprocess.check_output(command, cwd=work, text=True, stderr=subprocess.DEVNULL)
    return sum(int(line.split()[1]) for line in text.splitlines() if ' function_' in line)


def record(work: Path) -> None:
    (work / 'test').mkdir()
    build(work / 'test/small', SMALL)
    build(work / 'test/large', LARGE)
    (work / 'script').write_text(RECORD)
    subprocess.run(['make', '-s', '-C', TOP, 'vm', 'GUEST=x86', 'HOSTFS=1', f'OUT={work}',
                    f'SCRIPT={work}/script', f'FILES={work}/test/small {work}/test/large'],
                   check=True, stdout=sys.stderr)


def compare(oprof: Path, work: Path) -> None:
    reports = {'oprof': [str(oprof), 'report', '--sysroot', '.'],
               'perf': ['perf', 'report', '--stdio', '--no-inline', '--symfs', '.']}
    commands = []
    for workload, profiler, _, samples in CASES:
        commands.append([*reports[profiler], '-i', f'{workload}.{profiler}'])
        found = count_samples(commands[-1] + ['-n'] * (profiler == 'perf'), work)
        if found < samples:
            sys.exit(f'{workload}.{profiler} has only {found} of {samples} samples')

    # By turns, so that a busy spell weighs on every case.
    rounds = [[measure(command, work) for command in commands] for _ in range(RUNS)]
    print(f'{"Report":8}{"Addresses":>10}{"Samples":>10}{"CPU ms":>10}{"MiB":>8}')
    for (_, profiler, addresses, samples), runs in zip(CASES, zip(*rounds)):
        time, memory = map(statistics.median, zip(*runs))
        print(f'{profiler:8}{addresses:10}{samples:10}{time:10.1f}{memory:8.1f}')


def main() -> None:
    oprof = Path(sys.argv[1]).resolve(strict=True)
    with tempfile.TemporaryDirectory() as work:
        record(Path(work))
        compare(oprof, Path(work))


if __name__ == '__main__':
    main()
