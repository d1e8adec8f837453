# SPDX-License-Identifier: GPL-2.0
"""Reads the core events in a kernel's tools/perf/pmu-events, and names their tables."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

Entry = dict[str, str]

# Before Haswell; and Broadwell, whose table keeps OProfile's names.
NOT_IMPORTED = re.compile("bonnell|broadwell|ivy|jaketown|nehalem|sandy|silvermont|westmere")
VARIANTS = {"cpu": "", "cpu_core": "", "cpu_atom": "atom", "cpu_lowpower": "lowpower"}
# Arm parts that share a directory.
PART_NAMES = {
    0xD06: "cortex-a65", 0xD4A: "neoverse-e1",
    0xD07: "cortex-a57", 0xD08: "cortex-a72",
    0xD49: "neoverse-n2", 0xD4F: "neoverse-v2",
}


@dataclass
class Cpu:
    table: str
    title: str
    packing: str
    matches: list[str]
    entries: list[Entry]


def read_mapfile(arch: Path) -> list[tuple[str, str]]:
    """Each row's pattern and directory."""
    rows = csv.reader((arch / "mapfile.csv").read_text().splitlines())
    return [(row[0], row[2]) for row in rows if row[3:] == ["core"] and row[0][0] != "#"]


def read_entries(directory: Path) -> Iterator[Entry]:
    for path in sorted(directory.glob("*.json")):
        content = json.loads(path.read_text(encoding="utf-8"))
        if isinstance(content, list):
            yield from content


def hex_ranges(numbers: list[int]) -> str:
    """[1, 2, 3, 7] is 0x01-0x03,0x07."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ",".join(f"{run[0]:#04x}" + (f"-{run[-1]:#04x}" if run[1:] else "") for run in runs)


def x86_matches(rows: list[tuple[str, str]]) -> dict[str, list[str]]:
    """Each directory's match: lines, found by trying every model as perf would."""
    models: dict[tuple[str, str], list[int]] = defaultdict(list)
    patterns = [(re.compile(pattern.replace("[:xdigit:]", "0-9A-F") + "(-.)?"), directory)
                for pattern, directory in rows]
    for vendor, family in sorted({tuple(pattern.split("-")[:2]) for pattern, _ in rows}):
        for model in range(256):
            steppings = defaultdict(list)
            for stepping in range(16):
                cpuid = f"{vendor}-{family}-{model:X}-{stepping:X}"
                found = next((name for pattern, name in patterns if pattern.fullmatch(cpuid)), "")
                steppings[found].append(stepping)
            for directory, found_on in steppings.items():
                match = f"{'amd' if 'AMD' in vendor else 'intel'} family:{family}"
                if len(found_on) < 16:
                    match += f" stepping:{hex_ranges(found_on)}"
                models[directory, match].append(model)

    matches = defaultdict(list)
    for (directory, match), numbers in models.items():
        matches[directory].append(f"{match} model:{hex_ranges(numbers)}")
    return matches


def intel_title(directory: str, variant: str) -> str:
    words = re.sub("(?<!sky)(lake)|(rapids|forest|ridge|landing|plus)", r" \1\2", directory)
    words = re.sub("(?<=lake)n$", " N", words).title()
    words = re.sub("x$", " server", words)
    cores = {"": "", "atom": ", efficient cores", "lowpower": ", low-power cores"}[variant]
    return f"Intel {words} microarchitecture{cores}"


def x86_cpus(arch: Path) -> Iterator[Cpu]:
    for directory, matches in sorted(x86_matches(read_mapfile(arch)).items()):
        if not directory or NOT_IMPORTED.match(directory):
            continue
        by_variant = defaultdict(list)
        for entry in read_entries(arch / directory):
            if "EventName" in entry and entry.get("Unit", "cpu") in VARIANTS:
                by_variant[VARIANTS[entry.get("Unit", "cpu")]].append(entry)

        for variant, entries in sorted(by_variant.items()):
            if directory.startswith("amdzen"):
                generation = directory.removeprefix("amdzen")
                yield Cpu(f"x86-64/zen{generation}", f"AMD Zen {generation}", "amd", matches,
                          entries)
            elif variant:
                yield Cpu(f"i386/{directory}-{variant}", intel_title(directory, variant), "intel",
                          [f"{match} variant:{variant}" for match in matches], entries)
            else:
                yield Cpu(f"i386/{directory}", intel_title(directory, ""), "intel", matches,
                          entries)


def arm_cpus(arch: Path) -> Iterator[Cpu]:
    standard = {entry["EventName"].lower(): entry
                for entry in read_entries(arch) if "EventName" in entry}
    cpus: dict[str, Cpu] = {}
    for midr, directory in read_mapfile(arch):
        if not directory.startswith("arm/"):
            continue
        implementer, part = int(midr, 16) >> 24, int(midr, 16) >> 4 & 0xFFF
        core = PART_NAMES.get(part, directory.removeprefix("arm/"))
        if core not in cpus:
            entries = (standard.get(entry.get("ArchStdEvent", "").lower(), {}) | entry
                       for entry in read_entries(arch / directory))
            cpus[core] = Cpu("arm/armv8-" + core.replace("cortex-", "c"), "ARM " + core.title(),
                             "arm", [], [entry for entry in entries
                                         if "EventName" in entry and "Unit" not in entry])
        cpus[core].matches.append(f"arm family:{implementer:#x} model:{part:#x}")
    yield from cpus.values()


def read_cpus(pmu_events: Path) -> list[Cpu]:
    if not (pmu_events / "arch/x86/mapfile.csv").is_file():
        raise SystemExit(f"{pmu_events} is not a kernel's tools/perf/pmu-events")
    return [*x86_cpus(pmu_events / "arch/x86"), *arm_cpus(pmu_events / "arch/arm64")]
