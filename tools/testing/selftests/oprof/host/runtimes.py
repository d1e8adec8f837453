# SPDX-License-Identifier: GPL-2.0
"""For the tests of runtimes, whose programs spend their time 3:1 in two functions."""

import collections
import os
import re
import unittest

import ktap
from naming import PROGRAMS, oprof

SOURCES = PROGRAMS / 'runtimes'
# Until it has entropy, a runtime's start is spent in the kernel.
PRELUDE = '''
export OPROF_CACHE=/out/cache
head -c 1 /dev/random >/dev/null
await() { until grep -q "$1" "$2"; do sleep 0.2; done; }
'''


def view(command, name, *options):
    return oprof(command, '-i', f'out/{name}', *options,
                 env={'OPROF_CACHE': os.path.abspath('out/cache')}).stdout


def user_stacks(name, *options):
    """The weight of each stack that was sampled in user mode, outermost first."""
    stacks = collections.Counter()
    for line in view('export', name, '--format=folded', '-o-', *options).splitlines():
        stack, weight = line.rsplit(' ', 1)
        if not stack.endswith(('_[k]', '[late]')):
            stacks[tuple(stack.split(';')[1:])] += int(weight)
    return stacks


def weight(stacks, *ending):
    return sum(each for stack, each in stacks.items() if stack[-len(ending):] == ending)


class RuntimeCase(unittest.TestCase):
    def assert_split(self, name, heavy, light, callers=()):
        stacks = user_stacks(name)
        both = weight(stacks, heavy) + weight(stacks, light)
        self.assertGreater(both, 10**9, stacks.most_common(5))
        share = 100 * weight(stacks, heavy) / both
        called = 100 * sum(weight(stacks, *callers, leaf) for leaf in (heavy, light)) / both
        named = 100 - 100 * sum(each for stack, each in stacks.items()
                                if re.search(r'\+0x|^\[', stack[-1])) / sum(stacks.values())
        ktap.comment(f'{name}: {share:.1f}% in {heavy}, {called:.1f}% under its callers, '
                     f'{named:.1f}% named')
        self.assertAlmostEqual(share, 75, delta=3)
        self.assertGreaterEqual(called, 95)
        self.assertGreaterEqual(named, 95)

    def assert_hot_line(self, name, function, *options):
        text = view('annotate', name, '-s', function, *options)
        rows = re.findall(r'^ *([\d.]+)% +\d+ +\d+ +(.*)$', text, re.MULTILINE)
        self.assertRegex(max(rows, key=lambda row: float(row[0]))[1], '(#|//) hot$', text)

    def assert_churn(self, name, output):
        self.assertRegex(output, 'shared addresses: [1-9]')
        stacks = user_stacks(name)
        for letter, other in 'ab', 'ba':
            self.assertGreater(weight(stacks, f'<string>.made_{letter}', f'churn.leaf_{letter}'),
                               10**8)
            self.assertEqual([stack for stack in stacks if f'<string>.made_{letter}' in stack and
                              f'churn.leaf_{other}' in stack], [])
        self.assertGreater(weight(stacks, 'threading.Thread.run', 'churn.in_thread_\u03bb',
                                  'churn.leaf_a'), 10**8)
        self.assertGreater(weight(stacks, 'churn.<module>', 'churn.in_child', 'churn.leaf_b'),
                           10**8)
