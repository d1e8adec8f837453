#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What each kind of input loads as: whole, damaged, newer, and as people save it.

The files in fixtures/v1 came from release 1.0 on an emulated arm64 board. Never
change them: every later release must read them.
"""

import hashlib
import os
import struct
import subprocess
import unittest
from pathlib import Path

import ktap
from inputs import MAGIC, chunk

FIXTURES = Path(os.environ["OPROF_SELFTESTS"]) / "host/fixtures/v1"
SHOW = Path(os.environ["OPROF_WORKLOADS"]) / "show_recording"


def show(*paths):
    return subprocess.run([SHOW, *paths], capture_output=True, text=True, timeout=120)


def show_bytes(data):
    Path("input").write_bytes(data)
    return show("input")


def show_recording(data):
    Path("data").mkdir(exist_ok=True)
    Path("data/samples").write_bytes(data)
    return show("data")


def stacks(result):
    return [line.split("\t")[1:] for line in result.stdout.splitlines()
            if line.startswith("stack\t")]


def total(result):
    return sum(int(row[0]) for row in stacks(result))


def fingerprint(result):
    """The number of stacks, their samples, their weight and a digest of them all."""
    lines = sorted(line for line in result.stdout.splitlines() if line.startswith("stack\t"))
    weight = sum(int(row[1]) for row in stacks(result))
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    return f"stacks\t{len(lines)}\t{total(result)}\t{weight}\t{digest}"


def by_the_manual(version=1, extra=b""):
    return b"".join([
        MAGIC, chunk(1, version),
        chunk(2, "machine", "mips", "from_the_future", "x"),
        chunk(3, 0, "name", "cycles", "count", "1000"),
        chunk(4, "sample_stored", "10"),
        extra,
        chunk(5, 0, "/bin/a", 3, 5000, 200, 7, 0, 0, 2, b"\xab\xcd",
              "[kernel]", 1, 0, 0, 0, 0, 0, 0),
        chunk(6, 0, "schedule", 96),
        chunk(7, 0, 0, 0x101, 0, 0x201, 3, 0, 9),
        chunk(8, 0, "a", 0, 8, 0, 41, 42),
        chunk(9, 0, 0, 0, 1, 1),
        chunk(10, 0, 1, 1, 4, 2 * 3 + 1, 3000, 0, 1, 2 * 2),
        chunk(11, 1, 2 * 5 + 1, 77),
        chunk(12),
    ])


MANUAL_STACKS = [
    ["3", "3000", "cycles", "a", "8", "41", "42", "0",
     "/bin/a+0x100;/bin/a+0x200;[kernel]:schedule+0x8"],
    ["7", "2077", "cycles", "a", "8", "41", "42", "0", "/bin/a+0x200"],
]


def record(kind, payload):
    payload += bytes(-len(payload) % 8)
    return struct.pack("=II", kind, 8 + len(payload)) + payload


def image_record(number, name):
    return record(3, struct.pack("=HBB68x", number, 3, 0) + name + b"\0")


def samples_record(count, *frames, event=0):
    key = struct.pack("=16sHBB12x", b"a", event, 0, len(frames))
    return record(5, struct.pack("=QQ", count, count) + key +
                  struct.pack(f"={len(frames)}Q", *frames))


STREAM_START = (record(1, struct.pack("=II", 0x6f70726f, 1)) +
                record(2, struct.pack("=II160s", 0, 0, b"cycles")) + image_record(7, b"/old"))


class Inputs(unittest.TestCase):
    def assert_clean(self, result):
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def assert_says(self, result, status, words):
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(words, result.stderr)

    def test_version_1_fixtures_open_whole(self):
        for name in ("recording", "profile", "stacks", "buffer", "snapshots"):
            with self.subTest(name):
                result = show(FIXTURES / name)
                self.assert_clean(result)
                expected = (FIXTURES / f"{name}.expected").read_text().splitlines()
                found = result.stdout.splitlines() + [fingerprint(result)]
                self.assertEqual(set(expected) - set(found), set())

    def test_the_manual_describes_the_format(self):
        result = show_recording(by_the_manual())
        self.assert_clean(result)
        self.assertEqual(stacks(result), MANUAL_STACKS)
        for line in ("system\tmachine\tmips", "event\tcycles.count\t1000",
                     "stat\tsample_stored\t10", "image\t/bin/a\t3\t5000\tabcd"):
            self.assertIn(line, result.stdout.splitlines())

    def test_inputs_of_different_kinds_add_up(self):
        paths = [FIXTURES / name for name in ("recording", "profile", "buffer")]
        self.assertEqual(total(show(*paths)), sum(total(show(path)) for path in paths))

    def test_a_newer_recording_gives_what_is_known(self):
        result = show_recording(by_the_manual(2, chunk(99, "news")))
        self.assert_says(result, 0, "version 2")
        self.assertEqual(stacks(result), MANUAL_STACKS)

    def test_a_damaged_recording_names_the_cause(self):
        whole = by_the_manual()
        place = whole.index(b"schedule")
        for data, status, words, saved in (
            (b"", 1, "is empty", 0),
            (whole[:5], 1, "truncated", 0),
            (whole[:-15], 0, "truncated", 5),
            (whole[:-12], 0, "unfinished", 10),
            (whole[:place] + b"X" + whole[place + 1:], 0, "corrupted", 10),
            (b"X" + whole[1:], 0, "corrupted", 10),
            (whole + bytes(4096), 0, "corrupted", 10),
            (bytes(4096), 1, "not a recording", 0),
        ):
            with self.subTest(words=words, size=len(data)):
                result = show_recording(data)
                self.assert_says(result, status, words)
                self.assertEqual(total(result), saved)
                self.assertNotIn("Xchedule", result.stdout)

    def test_what_is_no_input(self):
        Path("bare").mkdir()
        self.assert_says(show("bare"), 1, "not a recording")
        self.assert_says(show("absent"), 1, "No such file")
        self.assert_says(show("oprof.data"), 1, "oprof record")
        self.assert_says(show_bytes(b"PERFILE2" + bytes(99)), 1, "neither a recording")
        with open("huge", "wb") as huge:
            huge.truncate(2 << 30)
        self.assert_says(show("huge"), 1, "limit")

    def test_false_chunk_starts_cost_bounded_time(self):
        start = bytes(4) + b"\xf7oc" + struct.pack("<BI", 7, 1 << 20)
        self.assert_says(show_recording(MAGIC + start * 400000), 1, "nothing in it")

    def test_text_reads_the_same_however_it_was_saved(self):
        for name in ("profile", "stacks"):
            text = (FIXTURES / name).read_bytes()
            clean = show_bytes(text).stdout
            for how, data in {
                "serial terminal": b"/ # cat profile\r\n" + text.replace(b"\n", b"\r\n") + b"/ # ",
                "two terminals": text.replace(b"\n", b"\r\r\n"),
                "carriage returns alone": text.replace(b"\n", b"\r"),
                "a prompt that starts with #": b"# cat profile\n" + text + b"# ls\nbin\n",
                "bracketed paste": b"# cat profile\r\n\x1b[?2004l\r" + text,
                "byte order mark": b"\xef\xbb\xbf" + text,
                "no last newline": text.rstrip(b"\n"),
                "blank lines": text.replace(b"\n", b"\n\n"),
                "trailing blanks": text.replace(b"\n", b"  \n"),
            }.items():
                with self.subTest(name=name, how=how):
                    result = show_bytes(data)
                    self.assert_clean(result)
                    self.assertEqual(result.stdout, clean)

    def test_damaged_text_names_the_cause(self):
        text = (FIXTURES / "profile").read_bytes()
        lines = text.splitlines(keepends=True)
        whole = total(show_bytes(text))
        last_row = int(lines[-2].split(b"\t")[0])
        for data, status, words, saved in (
            (b"".join(lines[:-1])[:-2], 0, "truncated", whole - last_row),
            (b"".join(lines[:-2] + lines[-1:]), 0, "should have", whole - last_row),
            (b"".join(lines[:-2] + [b"[ 12.3] eth0: link up\n"] + lines[-2:]), 0,
             f"line {len(lines) - 1} is not a row", whole),
            (text.replace(b"version=1", b"version=2"), 0, "version 2", whole),
            (text + text, 0, "only the first", whole),
            (text.expandtabs(), 1, "lost its tabs", 0),
            (b"".join(line if line.startswith(b"#") else line.replace(b"\t", b",")
                      for line in lines), 1, "no rows", 0),
            (b"".join(lines[:2]), 1, "truncated", 0),
        ):
            with self.subTest(words):
                result = show_bytes(data)
                self.assert_says(result, status, words)
                self.assertEqual(total(result), saved)

    def test_text_that_does_not_add_up(self):
        profile, folded = ((FIXTURES / name).read_bytes() for name in ("profile", "stacks"))
        for data, words in (
            (profile.replace(b"\t2000000\t", b"\t20000\t", 1), "a weight of 608000000"),
            (profile.replace(b"\n1\tcycles", b"\n11\tcycles", 1), "110 samples of cycles"),
            (folded.replace(b" 2000000\n", b" 20000\n", 1), "a weight of 608000000"),
            (profile.replace(b"\t/opt/demo/loop\t", b"\t/opt/dem/loop\t", 1), "'# image' line"),
        ):
            with self.subTest(words):
                self.assert_says(show_bytes(data), 0, words)

    def test_a_false_start_is_passed_over(self):
        text, other = ((FIXTURES / name).read_bytes() for name in ("profile", "stacks"))
        clean = show_bytes(text).stdout
        for start in (text[:-300] + b"^C\n# cat profile\n", text[:-303], other[:-300],
                      b"$ grep '# oprof profile version=1' log\n"):
            result = show_bytes(start + text)
            self.assert_says(result, 0, "false start")
            self.assertEqual(result.stdout, clean)
        self.assertEqual(stacks(show_bytes(text[:-900] + b"\n" + text[:-300])),
                         stacks(show_bytes(text[:-300])))

    def test_a_repeated_chunk_counts_once(self):
        whole = by_the_manual()
        at = len(MAGIC)
        while at < len(whole):
            end = at + 12 + struct.unpack_from("<I", whole, at + 8)[0]
            for data in whole[:end] + whole[at:], whole + whole[at:end]:
                result = show_recording(data)
                self.assertEqual(stacks(result), MANUAL_STACKS)
                self.assertEqual("repeated" in result.stderr, 5 <= whole[at + 7] <= 11)
            at = end

    def test_the_totals_tell_a_steady_load_from_a_repeat(self):
        counts, end = chunk(11, 1, 2 * 5 + 1, 77), chunk(12)
        steady = by_the_manual()[:-len(end)] + chunk(4, "sample_stored", "15") + counts + end
        self.assert_clean(show_recording(steady))
        self.assertEqual(total(show_recording(steady)), 15)
        self.assert_says(show_recording(by_the_manual().replace(counts, b"")), 0,
                         "should have 10 samples, but has 5")

    def test_a_reused_image_number_applies_from_there_on(self):
        frame = 7 << 48 | 0x10
        result = show_bytes(STREAM_START + samples_record(1, frame) + record(99, b"news") +
                            image_record(7, b"/new") + samples_record(2, frame) +
                            samples_record(4, 8 << 48 | 0x10))
        self.assert_clean(result)
        self.assertEqual([(row[0], row[-1]) for row in stacks(result)],
                         [("1", "/old+0x10"), ("2", "/new+0x10"), ("4", "[unknown]")])

    def test_a_damaged_stream_gives_what_came_before(self):
        good = STREAM_START + samples_record(3, 7 << 48)
        for tail, words in (
            (samples_record(1, 0)[:-1], "truncated"),
            (bytes(8), "impossible length"),
            (samples_record(1), "malformed"),
            (samples_record(1, 0, event=5), "never named"),
            (record(3, b"x" * 80), "malformed"),
        ):
            with self.subTest(words):
                result = show_bytes(good + tail)
                self.assert_says(result, 0, words)
                self.assertEqual(total(result), 3)


ktap.main()
