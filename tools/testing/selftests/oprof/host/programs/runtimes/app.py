# SPDX-License-Identifier: GPL-2.0
"""app.py SECONDS: three quarters of the time in heavy(), and the rest in Shop.light()."""
import sys
import time


def heavy(x, turns):
    for i in range(turns):
        x = (x * x + (x >> 7) + (i & 255)) & 0xfff  # hot
    return x


class Shop:
    def light(x, turns):
        for i in range(turns):
            x = (x * x + (x >> 7) + (i & 255)) & 0xfff
        return x


def work(x, turns):
    # By way of C, which enters the interpreter again.
    return max(map(Shop.light, [heavy(x, 3 * turns)], [turns]))


def main(seconds):
    print('ready', flush=True)
    x, end = 1, time.monotonic() + seconds
    while time.monotonic() < end:
        x = work(x, 5000)
    print('done')


main(float(sys.argv[1]))
