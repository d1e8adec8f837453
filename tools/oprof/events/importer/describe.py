#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Copies the imported tables, adding the vendors' descriptions from pmu-events JSON.

Names and numbers stay those of the tables, whichever kernel the JSON is from.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from import_tables import PLAIN
from pmu_events import read_cpus


def describe_lines(path: Path, texts: dict[str, str]) -> Iterator[str]:
    group = ""
    for line in path.read_text().splitlines():
        name = ""
        if event := re.fullmatch(r"event:.* name:(\S+) :", line):
            name = event[1].lower()
        elif header := re.match(r"name:(\S+)", line):
            group = header[1]
        elif entry := re.fullmatch(r"\t\S+ extra:\S* (\S+)", line):
            name = group if entry[1] == PLAIN else f"{group}.{entry[1]}"
        text = texts.get(name, texts.get(name.removesuffix("_pebs"), ""))
        yield f"{line} {' '.join(text.split())}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pmu_events", type=Path, help="a kernel's tools/perf/pmu-events")
    parser.add_argument("tables", type=Path, help="the directory of tables")
    parser.add_argument("output", type=Path, help="the directory for the copies")
    args = parser.parse_args()

    for cpu in read_cpus(args.pmu_events):
        texts = {entry["EventName"].lower():
                 entry.get("BriefDescription", entry.get("PublicDescription", ""))
                 for entry in cpu.entries}
        for name in ("events", "unit_masks"):
            source, copy = args.tables / cpu.table / name, args.output / cpu.table / name
            if source.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text("".join(describe_lines(source, texts)), encoding="utf-8")


if __name__ == "__main__":
    main()
