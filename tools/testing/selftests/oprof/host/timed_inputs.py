# SPDX-License-Identifier: GPL-2.0
"""Copies of "buffer" with epochs and threads, for the tests of the exports."""

import struct
from pathlib import Path

MS = 1000000
HEADER, EVENT, IMAGE, SYMBOL, SAMPLES, EPOCH = 1, 2, 3, 4, 5, 10
IDLE = 1
# Each one's name and kind. A frame that is not a name here is a function of the kernel.
IMAGES = [('[kernel]', 1), ('[blocked]', 0), ('[runnable]', 0), ('[late]', 0), ('[unknown]', 0)]

# The samples differ in weight, so that shares of samples would be wrong.
RUN = [
    {'app 5;main;parse;alloc': (20, 31000), 'app 5;main;parse': (10, 7000),
     'app 6;work;[unknown]': (3, 9000), 'swapper;do_idle': (8, 8000)},
    {'app 5;main;solve;alloc': (5, 2500), 'app 5;main;solve;step;solve;step': (45, 50000),
     'app 6;work;alloc': (7, 12000)},
    {'app 5;main;solve;step': (9, 13000), 'app 6;work;stall': (30, 45000), 'app 6;work': (1, 1)},
    {'app 5;main;parse': (2, 3000), 'swapper;do_idle': (40, 41000), '[late];[late]': (1, 700)},
]
WAITS = [
    {'app 5;main;read;[blocked]': (1, 60 * MS), 'app 5;main;[runnable]': (3, 15 * MS),
     'app 6;work;lock;[blocked]': (2, 90 * MS)},
    {'app 5;main;poll;[blocked]': (1, 35 * MS)},
]


def record(kind, layout, *values, name=None):
    body = struct.pack('=' + layout, *values) + (name.encode() + b'\0' if name else b'')
    body += bytes(-len(body) % 8)
    return struct.pack('=II', kind, 8 + len(body)) + body


def write_epochs(epochs, output='buffer', event='cycles', length=100 * MS):
    """Each epoch maps "COMMAND[ TID];OUTER;INNER" to samples and weight. The pid is 5."""
    records = [record(HEADER, 'II', 0x6f70726f, 1), record(EVENT, 'II160s', 0, 0, event.encode())]
    frames = {}
    for number, (name, kind) in enumerate(IMAGES):
        records.append(record(IMAGE, 'HB69x', number, kind, name=name))
        frames[name] = number << 48

    def frame(name):
        if name not in frames:
            records.append(record(SYMBOL, 'II', len(frames), 16, name=name))
            frames[name] = len(frames) << 24
        return frames[name]

    for number, stacks in enumerate(epochs):
        for stack, amount in stacks.items():
            task, *names = stack.split(';')
            command, _, tid = task.partition(' ')
            flags = IDLE if command == 'swapper' else 0
            records.append(record(SAMPLES, f'QQ16sHBBIII{len(names)}Q', *amount, command.encode(),
                                  0, flags, len(names), 0, 5 if tid else 0, int(tid or 0),
                                  *map(frame, reversed(names))))
        records.append(record(EPOCH, 'QQq', (number + 1) * length, (number + 2) * length, 10 ** 18))
    Path(output).write_bytes(b''.join(records))
    return output
