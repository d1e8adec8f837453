#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Writes event tables, names and numbers only, from a kernel's pmu-events JSON."""

import argparse
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from pmu_events import Cpu, Entry, read_cpus

HEADER = ("# SPDX-License-Identifier: GPL-2.0\n"
          "# Written by import_tables.py from Linux's pmu-events. Do not edit.\n")
BASES = {"intel": "i386/arch_perfmon", "amd": "x86-64/generic", "arm": "arm/armv8-pmuv3-common"}
# The JSON gives no counters for these.
NR_COUNTERS = {"amd": 6, "arm": 7}
ARM_CHAIN = 0x1E
MSR_LOAD_LATENCY = 0x3F6
OFFCORE_RESPONSE = 0xB7
# The bits of config1 that Linux takes with each unit mask, where the JSON asks for others.
OFFCORE_BITS = {"i386/knightslanding": {0x01: 0x799FFBB6E7, 0x02: 0x399FFBFFE7}}

# Intel's fixed counters have no event code. These are the configs that Linux
# puts on them; one with a code of its own may use a general counter too.
FIXED_CONFIGS = {
    "inst_retired.any": 0x00C0,
    "inst_retired.prec_dist": 0x0100,
    "cpu_clk_unhalted.core": 0x003C,
    "cpu_clk_unhalted.thread": 0x003C,
    "cpu_clk_unhalted.thread_any": 0x003C,
    "cpu_clk_unhalted.ref": 0x0300,
    "cpu_clk_unhalted.ref_tsc": 0x0300,
    "topdown.slots": 0x0400,
    "topdown_bad_speculation.all": 0x0073,
    "topdown_fe_bound.all": 0x019C,
    "topdown_retiring.all": 0x02C2,
}

# The entry for an event that the vendor names without a mask.
PLAIN = "plain"
PREFERRED_DEFAULTS = [PLAIN, "any", "all", "all_branches", "thread", "core"]


@dataclass(frozen=True)
class Mask:
    name: str
    code: int
    value: int
    flags: tuple[str, ...]
    counters: str
    deprecated: bool
    config1: int
    refusal: str = ""


def number(entry: Entry, key: str) -> int:
    """The first of the key's values, or 0."""
    return int(entry.get(key, "0").split(",")[0], 0)


def read_flags(entry: Entry) -> list[str]:
    flags = [f"cmask={number(entry, 'CounterMask'):x}"] if number(entry, "CounterMask") else []
    flags += [flag for key, flag in [("Invert", "inv"), ("EdgeDetect", "edge"),
                                     ("AnyThread", "any")] if number(entry, key)]
    if number(entry, "PEBS") == 2 or number(entry, "MSRIndex") == MSR_LOAD_LATENCY:
        flags.append("pebs")
    if number(entry, "MSRValue"):
        flags.append(f"config1={number(entry, 'MSRValue'):#x}")
    return flags


def read_masks(entry: Entry, all_counters: str) -> list[Mask]:
    """The entry, and its precise twin if the vendor says that it can have one."""
    name = entry["EventName"].lower()
    code, value = number(entry, "EventCode"), number(entry, "UMask")
    counters = entry.get("Counter", all_counters)
    if counters.startswith("Fixed"):
        value, code = divmod(FIXED_CONFIGS[name], 0x100)
        counters = ("cpuid," if code else "") + "fixed" + counters.split()[-1]

    mask = Mask(name.partition(".")[2] or PLAIN, code, value, tuple(read_flags(entry)),
                "cpuid" if counters == all_counters else counters, "Deprecated" in entry,
                number(entry, "MSRValue"))
    if number(entry, "PEBS") != 1 or "MSRValue" in entry:
        return [mask]
    return [mask, replace(mask, name=mask.name + "_pebs", flags=(*mask.flags, "pebs"))]


def fit_offcore(mask: Mask, table: str) -> Mask:
    """Such an event counts what config1 selects, by one of two registers."""
    if mask.code != OFFCORE_RESPONSE or table.startswith("x86-64/"):
        return mask
    if mask.name == PLAIN and not mask.config1:
        return replace(mask, refusal="It selects no request, and so counts nothing")
    for value, bits in OFFCORE_BITS.get(table, {mask.value: mask.config1}).items():
        if not mask.config1 & ~bits:
            return replace(mask, value=value)
    return replace(mask, refusal="Linux rejects this kind of request on this CPU")


def default_mask(masks: list[Mask]) -> Mask:
    def rank(mask: Mask) -> tuple[bool, int, bool, str]:
        names = [*PREFERRED_DEFAULTS, mask.name]
        return (mask.deprecated and mask.name != PLAIN, names.index(mask.name),
                bool(mask.flags), mask.name)

    return min((mask for mask in masks if not mask.refusal), key=rank)


def format_x86_event(name: str, masks: list[Mask]) -> tuple[str, str]:
    """Its line in events, and its group in unit_masks."""
    default = default_mask(masks)
    shared = default.counters if all(m.counters == default.counters for m in masks) else "cpuid"
    start = f"event:{default.code:#04x} counters:{shared}"
    if masks == [default] and default.name == PLAIN and not default.flags:
        if not default.value:
            return f"{start} um:zero name:{name} :\n", ""
        return (f"{start} um:{name} name:{name} :\n",
                f"name:{name} type:mandatory\n\t{default.value:#04x} Always this value\n")

    group = f"name:{name} type:exclusive default:{default.name}\n"
    for mask in masks:
        flags = [f"event={mask.code:#x}"] if mask.code != default.code else []
        flags += mask.flags
        flags += [f"counters={mask.counters}"] if mask.counters != shared else []
        flags += ["refused"] if mask.refusal else []
        line = f"\t{mask.value:#04x} extra:{','.join(flags)} {mask.name} {mask.refusal}"
        group += line.rstrip() + "\n"
    return f"{start} um:{name} name:{name} :\n", group


def format_x86(cpu: Cpu, nr_counters: int) -> tuple[str, str]:
    events: dict[str, dict[str, Mask]] = defaultdict(dict)
    for entry in cpu.entries:
        for mask in read_masks(entry, ",".join(map(str, range(nr_counters)))):
            events[entry["EventName"].lower().partition(".")[0]].setdefault(
                mask.name, fit_offcore(mask, cpu.table))
    parts = [format_x86_event(name, sorted(masks.values(), key=lambda mask: mask.name))
             for name, masks in sorted(events.items())]
    return "".join(line for line, _ in parts), "".join(group for _, group in parts)


def format_arm(cpu: Cpu, base: Path) -> str:
    """The events that the common table does not have already."""
    common = {name: int(code, 16) for code, name
              in re.findall(r"^event:(\S+) .*name:(\S+)", base.read_text(), re.MULTILINE)}
    own = sorted({(number(entry, "EventCode"), entry["EventName"]) for entry in cpu.entries})
    for code, name in own:
        if common.get(name, code) != code:
            raise SystemExit(f"{cpu.table}: {name} is {code:#x}, unlike the common event")
    return "".join(f"event:{code:#04x} um:zero name:{name} :\n"
                   for code, name in own if name not in common and code != ARM_CHAIN)


def count_counters(cpu: Cpu) -> int:
    lists = (entry.get("Counter", "") for entry in cpu.entries)
    return NR_COUNTERS.get(cpu.packing) or max(
        int(counters.split(",")[-1]) + 1 for counters in lists if counters[:1].isdigit())


def write_table(cpu: Cpu, tables: Path) -> None:
    base, nr_counters = BASES[cpu.packing], count_counters(cpu)
    if cpu.packing == "arm":
        events, masks = format_arm(cpu, tables / base / "events"), ""
    else:
        events, masks = format_x86(cpu, nr_counters)

    directory = tables / cpu.table
    directory.mkdir(exist_ok=True)
    (directory / "cpu").write_text(
        f"{HEADER}version:1\ntitle:{cpu.title}\npacking:{cpu.packing}\ncounters:{nr_counters}\n"
        + "".join(f"match:{match}\n" for match in cpu.matches))
    (directory / "events").write_text(f"{HEADER}include:{base}\n{events}")
    (directory / "unit_masks").write_text(f"{HEADER}include:{base}\n{masks}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pmu_events", type=Path, help="a kernel's tools/perf/pmu-events")
    parser.add_argument("tables", type=Path, help="the directory of tables to write into")
    args = parser.parse_args()
    for cpu in read_cpus(args.pmu_events):
        write_table(cpu, args.tables)


if __name__ == "__main__":
    main()
