# SPDX-License-Identifier: GPL-2.0
"""churn.py SECONDS: code objects of one shape come and go. Each calls the one of its own letter."""
import os
import random
import sys
import threading
import time


def leaf_a():
    sum(range(3000))


def leaf_b():
    sum(range(3000))


def churn(end):
    addresses = {'a': set(), 'b': set()}
    while time.monotonic() < end:
        for letter in random.choices('ab', k=8):
            names = {}
            exec(f'def made_{letter}():\n    leaf_{letter}()\n', globals(), names)
            made = names.popitem()[1]
            addresses[letter].add(id(made.__code__))
            made()
            del made
    return len(addresses['a'] & addresses['b'])


def in_thread_λ(end):
    while time.monotonic() < end:
        leaf_a()


def in_child(end):
    while time.monotonic() < end:
        leaf_b()
    os._exit(0)


seconds = float(sys.argv[1])
print('shared addresses:', churn(time.monotonic() + seconds), flush=True)
thread = threading.Thread(target=in_thread_λ, args=[time.monotonic() + seconds / 4])
thread.start()
thread.join()
if not os.fork():
    in_child(time.monotonic() + seconds / 4)
os.wait()
