#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""report.py OPROF: the time and memory that a report takes, beside perf's.

Both profilers record page faults in the x86 guest, of a program that faults once
at each of its instructions. So there is one sample for each address, which is
the case that suits perf best. The reports then run on this machine.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[5]
SMALL, LARGE = 50_000, 500_000
LOADS_PER_FUNCTION = 10
FUNCTIONS_PER_BATCH = 20
PAGE_SIZE = 4096
RUNS = 7

RECORD = '''
set -e
for size in small large; do
    oprof record -q -e page-faults -c 1 --cpu-buffer-size 262144 --buffer-size 8000000 \\
        -o /out/$size.oprof -- ./$size
done
perf record -q -N -B -e page-faults -c 1 -m 4096 -o /out/small.perf -- ./small
'''


def build(program: Path, addresses: int) -> None:
    """Each load touches a page that madvise(MADV_DONTNEED) has taken away."""
    pool_size = FUNCTIONS_PER_BATCH * LOADS_PER_FUNCTION * PAGE_SIZE
    start, functions = ['.globl _start', '_start:'], []
    for n in range(addresses // LOADS_PER_FUNCTION):
        first = n % FUNCTIONS_PER_BATCH * LOADS_PER_FUNCTION
        if not first:
            start.append(f'mov $28, %eax; mov $pool, %edi; mov ${pool_size}, %esi; mov $4, %edx; syscall')
        start.append(f'call function_{n}')
        functions += [f'.type function_{n}, @function; function_{n}:',
                      *(f'mov pool + {(first + i) * PAGE_SIZE}, %eax' for i in range(LOADS_PER_FUNCTION)),
                      f'ret; .size function_{n}, . - function_{n}']
    start.append('mov $60, %eax; xor %edi, %edi; syscall')
    pool = ['.bss', f'.balign {PAGE_SIZE}', f'pool: .skip {pool_size}', '']
    source = program.with_suffix('.s')
    source.write_text('\n'.join(start + functions + pool))
    subprocess.run(['gcc', '-g', '-nostdlib', '-static', '-Wl,--build-id', '-o', program, source],
                   check=True)


def cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], work: Path) -> tuple[float, float]:
    """The least CPU time in milliseconds, and memory in MiB, of several runs."""
    times, sizes = [], []
    for _ in range(RUNS):
        # A child of this process would be charged with Python's memory; one of time(1) is not.
        before = cpu_time()
        subprocess.run(['time', '-f', '%M', '-o', 'memory', *command],
                       cwd=work, check=True, stdout=subprocess.DEVNULL)
        times.append(1000 * (cpu_time() - before))
        sizes.append(int((work / 'memory').read_text()) / 1024)
    return min(times), min(sizes)


def check_whole(oprof: list[str], addresses: int, work: Path) -> None:
    rows = json.loads(subprocess.check_output([*oprof, '--json', '--function', 'function_*'],
                                              cwd=work))['rows']
    found = sum(row['self'][0]['samples'] for row in rows)
    if found < addresses:
        sys.exit(f'only {found} of {addresses} addresses were recorded')


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / 'test').mkdir()
        build(work / 'test/small', SMALL)
        build(work / 'test/large', LARGE)
        (work / 'script').write_text(RECORD)
        subprocess.run(['make', '-s', '-C', TOP, 'vm', 'GUEST=x86', 'HOSTFS=1', f'OUT={work}',
                        f'SCRIPT={work}/script', f'FILES={work}/test/small {work}/test/large'],
                       check=True, stdout=sys.stderr)

        oprof = [str(Path(sys.argv[1]).resolve()), 'report', '--sysroot', name, '-i']
        check_whole([*oprof, 'small.oprof'], SMALL, work)
        check_whole([*oprof, 'large.oprof'], LARGE, work)
        perf = ['perf', 'report', '--stdio', '--no-inline', '--symfs', name, '-i', 'small.perf']
        if b'function_1' not in subprocess.check_output(perf, cwd=work):
            sys.exit('perf found no names')

        print(f'{"Report":8}{"Addresses":>10}{"CPU ms":>10}{"MiB":>8}')
        for title, addresses, command in [('perf', SMALL, perf),
                                          ('oprof', SMALL, [*oprof, 'small.oprof']),
                                          ('oprof', LARGE, [*oprof, 'large.oprof'])]:
            time, memory = measure(command, work)
            print(f'{title:8}{addresses:10}{time:10.1f}{memory:8.1f}')


if __name__ == '__main__':
    main()
