# SPDX-License-Identifier: GPL-2.0
"""From a test's KTAP and exit status to what passed and what failed."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

PASSED, FAILED, SKIPPED = 'passed', 'failed', 'skipped'

_RESULT = re.compile(r'^(not )?ok \d+ ?(.*?)(?: ?# (SKIP|XFAIL|TODO)\b ?(.*))?$', re.MULTILINE)
_PLAN = re.compile(r'^1\.\.(\d+)', re.MULTILINE)


@dataclass(frozen=True)
class Case:
    name: str
    outcome: str
    note: str = ''


def allowed_skips(skip_list: Path, test: str) -> list[str]:
    """The test's patterns in a file of "TEST: PATTERN  # why" lines."""
    if not skip_list.exists():
        return []
    entries = [line.split('#')[0].partition(':') for line in skip_list.read_text().splitlines()]
    return [pattern.strip() for name, _, pattern in entries if name.strip() == test]


def judge(output: str, status: int | None, skips: list[str]) -> list[Case]:
    """A status of None means that the test did not come to its end."""
    cases = []
    for failed, name, directive, why in _RESULT.findall(output):
        if failed:
            cases.append(Case(name, FAILED))
        elif not directive:
            cases.append(Case(name, PASSED))
        elif any(fnmatchcase(name, pattern) for pattern in skips):
            cases.append(Case(name, SKIPPED, why))
        else:
            cases.append(Case(name, FAILED, f'not on the skip list: {why}'))

    plans = _PLAN.findall(output)
    if status is None:
        cases.append(Case('the test did not finish', FAILED))
    elif not cases:
        cases.append(Case(f'no results; exit status {status}', FAILED))
    elif plans != [str(len(cases))]:
        cases.append(Case(f'{len(cases)} results do not match the plan', FAILED))
    elif status and all(case.outcome != FAILED for case in cases):
        cases.append(Case(f'exit status {status}', FAILED))
    return cases
