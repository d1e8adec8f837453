#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Run the tests, in guests and on the host, and report them as one KTAP document."""

import argparse
import fcntl
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from plan import HOST, SELFTESTS, TOP, Boot, HostRun, PlanError, make_plan, plan_for_this_machine
from verdict import FAILED, PASSED, SKIPPED, Case, allowed_skips, judge

TRIPLET = subprocess.check_output(['gcc', '-dumpmachine'], text=True).strip()
BUILD = TOP / 'build' / TRIPLET
LOGS = TOP / 'build/logs'
JOBS = int(os.environ.get('JOBS') or len(os.sched_getaffinity(0)))
# A host test may have to wait for a kernel to be built.
HOST_TEST_SECONDS = 7200
# See vm.sh. Nothing else earns a second try.
EMULATOR_FAULT = 'QEMU ran stale code, which'


@dataclass(frozen=True)
class Result:
    title: str
    cases: list[Case]
    output: str
    seconds: float


@dataclass(frozen=True)
class Capture:
    output: str
    status: int
    seconds: float
    # When each of guest.sh's lines came. The guest's own clock may be emulated.
    marks: dict[tuple[str, str], float]


def capture(command: list[str | Path], cwd: str | Path = TOP, **env: str) -> Capture:
    start = time.monotonic()
    lines, marks = [], {}
    with subprocess.Popen(command, cwd=cwd, env=os.environ | env, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors='backslashreplace') as process:
        for line in process.stdout or []:
            lines.append(line)
            if mark := re.match(r'@@ (begin|end) (\S+)', line):
                marks[mark[1], mark[2]] = time.monotonic() - start
    return Capture(''.join(lines), process.returncode, time.monotonic() - start, marks)


def result_of(test: Path, place: str, title: str, output: str, status: int | None,
              seconds: float) -> Result:
    skips = allowed_skips(SELFTESTS / 'skips' / place, test.stem)
    return Result(f'{title}: {test.stem}', judge(output, status, skips), output, seconds)


def run_boot(boot: Boot) -> list[Result]:
    title = ' '.join((boot.guest, *boot.settings))
    done = capture(['make', '-s', 'vm', f'GUEST={boot.guest}', *boot.settings,
                    f'SCRIPT={SELFTESTS}/runner/guest.sh',
                    'TESTS=' + ' '.join(test.stem for test in boot.tests),
                    'ARGS=' + ' '.join(test.name for test in boot.tests)])
    results = []
    for test in boot.tests:
        name = re.escape(test.name)
        found = re.search(rf'^@@ begin {name}\n(.*?)(?:\n@@ end {name} (\d+)$|\Z)', done.output,
                          re.MULTILINE | re.DOTALL)
        output, code = (found[1], found[2]) if found else ('', None)
        begin, end = (done.marks.get((mark, test.name), done.seconds) for mark in ('begin', 'end'))
        results.append(result_of(test, boot.guest, title, output, int(code) if code else None,
                                 end - begin))
    if done.status:
        results.append(Result(f'{title}: the guest', [Case('make vm', FAILED)],
                              done.output.rpartition('\n@@ ')[2], 0))
    return results


def run_on_host(run: HostRun) -> list[Result]:
    interpreters: dict[str, list[str | Path]] = {
        '.c': [BUILD / 'selftests/host' / run.test.stem],
        '.sh': ['bash', run.test],
        '.py': [sys.executable, run.test],
    }
    with tempfile.TemporaryDirectory(prefix='oprof-test.') as scratch:
        done = capture(
            ['timeout', '--foreground', str(HOST_TEST_SECONDS), *interpreters[run.test.suffix]],
            cwd=scratch, PWD=scratch, GUEST=run.guest or '', OPROF=f'{BUILD}/bin/oprof',
            OPROF_TOP=str(TOP), OPROF_SELFTESTS=str(SELFTESTS),
            OPROF_WORKLOADS=f'{BUILD}/selftests', PATH=f'{BUILD}/bin:{os.environ["PATH"]}')
    title = f'{HOST} and {run.guest}' if run.guest else HOST
    return [result_of(run.test, run.guest or HOST, title, done.output, done.status, done.seconds)]


def build_for_host(runs: list[HostRun]) -> None:
    programs = {f'{BUILD}/selftests/host/{run.test.stem}' for run in runs
                if run.test.suffix == '.c'}
    source = subprocess.check_output([TOP / 'scripts/kernel-source.sh'], text=True).strip()
    make = ['bash', '-c', '. "$0" && use_ccache && exec make "$@"', f'{TOP}/scripts/cache.sh',
            '-s', f'-j{JOBS}', f'CC={TRIPLET}-gcc', '-C']
    BUILD.mkdir(parents=True, exist_ok=True)
    # The same objects, and so the same lock, as the x86 guests'.
    with open(f'{BUILD}.lock', 'w') as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run([*make, f'{TOP}/tools/oprof', f'O={BUILD}/tool', 'REPORT=1',
                        f'prefix={BUILD}', 'install-bin', 'install-links'], check=True)
        subprocess.run([*make, str(SELFTESTS), f'OUTPUT={BUILD}/selftests', f'KSRC={source}',
                        'workloads', *programs], check=True)


def timed(job: Boot | HostRun) -> tuple[list[Result], float]:
    start = time.monotonic()
    for _ in range(2):
        results = run_boot(job) if isinstance(job, Boot) else run_on_host(job)
        if not any(has_failed(result) and EMULATOR_FAULT in result.output for result in results):
            break
        print(f'{results[0].title}: QEMU spoiled the run', file=sys.stderr)
    return results, time.monotonic() - start


def has_failed(result: Result) -> bool:
    return any(case.outcome == FAILED for case in result.cases)


def print_result(number: int, result: Result, verbose: bool) -> None:
    print(f'  KTAP version 1\n  # Subtest: {result.title}\n  1..{len(result.cases)}')
    if verbose or has_failed(result):
        for line in result.output.splitlines():
            print('  #', line.removeprefix('# '))
    for index, case in enumerate(result.cases, 1):
        note = f' # SKIP {case.note}' if case.outcome == SKIPPED else \
            f' # {case.note}' if case.note else ''
        print(f'  {"not ok" if case.outcome == FAILED else "ok"} {index} {case.name}{note}')
    print(f'{"not ok" if has_failed(result) else "ok"} {number} {result.title}')
    print(f'# {result.seconds:.1f} s', flush=True)


def run_all(jobs: list[Boot | HostRun], verbose: bool) -> list[Result]:
    everything = []
    LOGS.mkdir(parents=True, exist_ok=True)
    print('KTAP version 1', flush=True)
    pool = ThreadPoolExecutor(JOBS)
    try:
        for future in as_completed([pool.submit(timed, job) for job in jobs]):
            results, seconds = future.result()
            for result in results:
                everything.append(result)
                print_result(len(everything), result, verbose)
                (LOGS / re.sub(r'[^\w=-]+', '.', result.title)).write_text(result.output)
            if (rest := seconds - sum(result.seconds for result in results)) >= 1:
                print(f'# and {rest:.0f} s to build and boot for the last {len(results)}',
                      flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    print(f'1..{len(everything)}')
    return everything


def run_here(programs: Path, names: list[str], verbose: bool) -> list[Result]:
    """On the machine's own driver, one at a time. No list can say what it may skip."""
    results = []
    print('KTAP version 1', flush=True)
    for number, (test, can_run) in enumerate(plan_for_this_machine(names).items(), 1):
        result = Result(test.stem, [Case('all', SKIPPED, 'needs a guest')], '', 0)
        if can_run:
            command: list[str | Path] = [programs / test.stem] if test.suffix == '.c' else \
                ['busybox', 'sh', programs / test.name]
            with tempfile.TemporaryDirectory(prefix='oprof-test.') as scratch:
                done = capture(command, cwd=scratch, PWD=scratch)
            result = Result(test.stem, judge(done.output, done.status, ['*']), done.output,
                            done.seconds)
        print_result(number, result, verbose)
        results.append(result)
    print(f'1..{len(results)}')
    return results


def sum_up(results: list[Result]) -> int:
    for result in results:
        for case in result.cases:
            if case.outcome == FAILED:
                print(f'# FAILED {result.title}: {case.name}')
    totals = Counter(case.outcome for result in results for case in result.cases)
    print(f'{totals[PASSED]} passed, {totals[FAILED]} failed'
          + (f', {totals[SKIPPED]} skipped' if totals[SKIPPED] else ''))
    return 1 if totals[FAILED] else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--guests', default='', help='names of guests, and "host"')
    parser.add_argument('--all', action='store_true', help='the slow tests and guests too')
    parser.add_argument('--here', type=Path, help='run the tests built there on this machine')
    parser.add_argument('tests', nargs='*')
    args = parser.parse_args()
    verbose = os.environ.get('V') == '1'
    # What "make check" was given must not reach the tests' own calls of make.
    for name in 'MAKEFLAGS', 'MAKELEVEL', 'MFLAGS', 'TESTS', 'GUESTS', 'V':
        os.environ.pop(name, None)

    try:
        if args.here:
            return sum_up(run_here(args.here, args.tests, verbose))
        jobs = make_plan(args.tests, args.guests.split(), args.all)
        if not jobs:
            raise PlanError('none of those tests runs in those guests')
        if host_runs := [job for job in jobs if isinstance(job, HostRun)]:
            build_for_host(host_runs)
    except (PlanError, subprocess.CalledProcessError) as error:
        sys.exit(f'make check: {error}')

    return sum_up(run_all(jobs, verbose))


if __name__ == '__main__':
    sys.exit(main())
