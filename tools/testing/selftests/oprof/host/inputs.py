# SPDX-License-Identifier: GPL-2.0
"""For the tests that write recordings of their own."""

import struct
import zlib

MAGIC = b"\x89oprof\r\n"


def chunk(kind, *values):
    """A chunk as the manual describes it: numbers, strings and raw bytes."""
    payload = b""
    for value in values:
        if isinstance(value, int):
            while value >= 0x80:
                payload += bytes([value & 0x7f | 0x80])
                value >>= 7
            payload += bytes([value])
        else:
            payload += value.encode() + b"\0" if isinstance(value, str) else value
    body = b"\xf7oc" + struct.pack("<BI", kind, len(payload)) + payload
    return struct.pack("<I", zlib.crc32(body)) + body
