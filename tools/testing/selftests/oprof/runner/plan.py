# SPDX-License-Identifier: GPL-2.0
"""Which tests there are, and where each is to run."""

import platform
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

SELFTESTS = Path(__file__).resolve().parent.parent
TOP = SELFTESTS.parents[3]
HOST = 'host'
GUESTS = sorted(path.stem for path in (SELFTESTS / 'qemu/guests').glob('*.sh'))
# Where the tests run: for "make check", and besides for "make check-all".
USUAL_GUESTS = ['arm64', 'x86', 'x86-old']
OTHER_GUESTS = ['arm64-debug', 'mips', 'x86-rt']
# These short ones run in every guest that they name, so that each is built and booted.
SMOKE_TESTS = ['counters_test', 'cpu_type_test', 'events_test', 'foreign_test', 'imports_test',
               'tables_test']
# Not even those run in this one but for "make check-all".
RARE_GUEST = 'arm'
# Host tests that boot too much for "make check".
LONG_TESTS = ['registers_test', 'soak_test']
# "make check" also runs these under lockdep and KASAN.
DEBUG_GUEST = 'arm64-debug'
DEBUG_TESTS = ['instances_test', 'snapshot_test', 'stack_limits_test', 'stacks_test', 'stress_test',
               'unwind_tables_test']


class PlanError(Exception):
    pass


@dataclass(frozen=True)
class Boot:
    """One boot of a guest, with settings for "make vm", and its tests."""
    guest: str
    settings: tuple[str, ...]
    tests: list[Path]


@dataclass(frozen=True)
class HostRun:
    """One run of a host test, perhaps about a guest that it boots itself."""
    test: Path
    guest: str | None


def _header(test: Path, key: str) -> list[list[str]]:
    """The words of each comment line of the form "KEY: words"."""
    lines = re.findall(rf'^[ /*#]+{key}:(.*?)(?:\*/)?$', test.read_text(), re.MULTILINE)
    return [shlex.split(line) for line in lines]


def _refuse_unknown(where: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise PlanError(f'{where}: {name} is not one of: {" ".join(known)}')


def _named_guests(test: Path) -> list[str]:
    guests = [guest for line in _header(test, 'Guests') for guest in line]
    _refuse_unknown(test.name, guests, GUESTS)
    return guests


def _boot_lines(test: Path, key: str, guest: str) -> list[tuple[str, ...]]:
    runs = []
    for line in _header(test, key):
        only = [word.removeprefix('GUEST=') for word in line if word.startswith('GUEST=')]
        _refuse_unknown(test.name, only, GUESTS)
        if not only or guest in only:
            runs.append(tuple(sorted(word for word in line if not word.startswith('GUEST='))))
    return runs


def _boot_settings(test: Path, guest: str, everything: bool) -> list[tuple[str, ...]]:
    usual, extra = (_boot_lines(test, key, guest) for key in ('Boot', 'Extra-boot'))
    if not usual and not extra:
        return [()]
    return usual + extra if everything else usual


def _is_slow(test: Path) -> bool:
    return test.parent.name == 'slow' or test.stem in LONG_TESTS


def _find_tests(names: list[str], slow: bool) -> list[Path]:
    patterns = ['*_test.c', '*_test.sh', 'host/*_test.c', 'host/*_test.sh', 'host/*_test.py',
                'slow/*_test.sh']
    tests = sorted(path for pattern in patterns for path in SELFTESTS.glob(pattern)
                   if slow or not _is_slow(path))
    wanted = [Path(name).stem.removesuffix('_test') + '_test' for name in names]
    _refuse_unknown('TESTS', wanted, [test.stem for test in tests])
    return [test for test in tests if not wanted or test.stem in wanted]


def plan_for_this_machine(names: list[str]) -> dict[Path, bool]:
    """Whether each test of the driver can do without a guest's special settings."""
    machine = platform.machine()
    guest = {'aarch64': 'arm64', 'x86_64': 'x86', 'i686': 'i386'}.get(machine, machine)
    return {test: guest in (_named_guests(test) or [guest])
            and () in _boot_settings(test, guest, True)
            for test in _find_tests(names, False) if test.parent == SELFTESTS}


def _turn(job: Boot | HostRun) -> tuple[int, int]:
    """The longest jobs go first, so that no core idles at the end."""
    if isinstance(job, Boot):
        return 1 if job.guest == DEBUG_GUEST else 2, -len(job.tests)
    return 0 if _is_slow(job.test) else 3, job.guest is None


def make_plan(names: list[str], asked: list[str], everything: bool) -> list[Boot | HostRun]:
    _refuse_unknown('GUESTS', asked, [HOST] + GUESTS)
    boots: dict[tuple[str, tuple[str, ...]], list[Path]] = {}
    host_runs = []
    for test in _find_tests(names, everything):
        usual = USUAL_GUESTS + (OTHER_GUESTS if everything else
                                [DEBUG_GUEST] if test.stem in DEBUG_TESTS else [])
        named = _named_guests(test)
        if named:
            smoke = [guest for guest in GUESTS if guest != RARE_GUEST]
            allowed = asked or (GUESTS if everything else
                                smoke if test.stem in SMOKE_TESTS else usual)
            places = [guest for guest in named if guest in allowed]
        elif test.parent != SELFTESTS:
            places = [HOST] if not asked or HOST in asked else []
        else:
            places = [guest for guest in asked or usual if guest != HOST]
        for place in places:
            if test.parent != SELFTESTS:
                host_runs.append(HostRun(test, None if place == HOST else place))
                continue
            for settings in _boot_settings(test, place, everything):
                boots.setdefault((place, settings), []).append(test)
    jobs: list[Boot | HostRun] = [Boot(*key, tests) for key, tests in boots.items()]
    return sorted([*jobs, *host_runs], key=_turn)
