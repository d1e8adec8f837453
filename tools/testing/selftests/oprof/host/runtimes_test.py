#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
#
# Debian's JVM, Node and CPython, with no flag from the user.
# Guests: x86

import os
import re
import shutil
from pathlib import Path

import ktap
from naming import build, in_guest, run
from runtimes import PRELUDE, SOURCES, RuntimeCase, user_stacks, view, weight

SCRIPT = PRELUDE + '''
PATH=/usr/lib/jvm/default-java/bin:$PATH
litter() { ls -A . /tmp | grep -v hsperfdata || true; }
# contained COMMAND...: it becomes process 1 of its namespaces, and $pid here.
contained()
{
    : >/out/ready
    unshare --pid --fork --mount-proc sh -c 'mount -t tmpfs none /tmp; exec "$@"' sh \\
        setpriv --reuid=1234 --regid=1234 --clear-groups "$@" >/out/ready &
    await ready /out/ready
    read -r pid </proc/$!/task/$!/children || true
}
litter >/out/before

oprof record -g -o /out/python -- python3 -S app.py 10
oprof record -g -o /out/churn -- python3 -S churn.py 3 >/out/churn.said
oprof record -g --no-python -o /out/no-python -- python3 -S app.py 1
setpriv --bounding-set=-sys_ptrace oprof record -g -o /out/no-ptrace -- python3 -S app.py 1 \\
    2>/out/no-ptrace.said
oprof unwind-table -o tables /usr/bin/python3
setpriv --bounding-set=-sys_ptrace cat tables >/dev/oprofile/unwind_tables
cat /dev/oprofile/error_log /dev/oprofile/unwind_tables >/out/by-echo
echo clear >/dev/oprofile/unwind_tables
rm tables

oprof record -g -o /out/node -- node app.js 6 >/out/node.said
# Left to itself, the JVM inlines the two in some runs and not in others. Without -Xbatch it
# does so in the background, which on a busy host can take longer than the run.
oprof record -g -o /out/java -- java -Xbatch -XX:CompileCommand=quiet \\
    -XX:CompileCommand=exclude,shop.App::main \\
    -XX:CompileCommand=inline,shop.App::heavy -XX:CompileCommand=inline,shop.App::light \\
    shop.App 6 >/out/java.said
oprof record -g --runtime-setup=none -o /out/none -- node app.js 1
oprof record -g --runtime-setup=all -o /out/all -- sh -c 'node app.js 3; java shop.App 3'
litter >/out/after

printf '#!/bin/sh\\necho "$@"\\n' >node
chmod +x node
oprof record -o /out/namesake -- ./node one >/out/namesake.said
mount -t tmpfs -o noexec none /tmp
oprof record -o /out/noexec -- java -Xint -version 2>/out/noexec.said
umount /tmp

contained python3 -S app.py 600
oprof record -g -p $pid -d 4 -o /out/running-python
oprof record --attach -p $pid -d 1 -o /out/nothing 2>/out/no-jvm.said && exit 1
kill -9 $pid
wait

contained java shop.App 600
oprof record -p $pid -d 1 -o /out/passive
ls -A /proc/$pid/root/tmp >/out/passive.tmp
oprof record --attach -p $pid -d 1 -o /out/first-attach
oprof record -g --attach -p $pid -d 4 -o /out/running-java
kill -9 $pid
wait
cp /out/ready /out/running-java.said

oprof record -g -o /out/reuse -- ./reuse
'''


def said(name):
    return Path('out', name).read_text()


def setUpModule():
    for name in 'app.py', 'churn.py', 'app.js':
        shutil.copy(SOURCES / name, '.')
    run('/usr/lib/jvm/default-java/bin/javac', '-g', '-d', '.', SOURCES / 'App.java')
    shutil.copy(SOURCES / 'App.java', 'shop')
    build('reuse', SOURCES / 'reuse.c', '-D_GNU_SOURCE',
          f'-I{os.environ["OPROF_TOP"]}/tools/oprof')
    in_guest(SCRIPT, ['app.py', 'churn.py', 'app.js', 'shop', 'reuse'], HOSTFS=1, MEM=2048)


class Python(RuntimeCase):
    def test_launched(self):
        self.assert_split('python', 'app.heavy', 'app.Shop.light', ['app.main', 'app.work'])
        self.assert_hot_line('python', 'app.heavy', '-d.')

    def test_running_in_its_own_namespaces(self):
        self.assert_split('running-python', 'app.heavy', 'app.Shop.light',
                          ['app.main', 'app.work'])

    def test_native_frames_are_in_their_places(self):
        stacks = user_stacks('python', '--runtime-frames=show')
        stack = max((each for each in stacks if 'app.Shop.light' in each), key=stacks.get)
        self.assertRegex(';'.join(stack),
                         r'^_start;.*;app.<module>;app.main;app.work;_PyEval_EvalFrameDefault;'
                         r'.*;app.Shop.light;_PyEval_EvalFrameDefault')

    def test_code_that_comes_and_goes_threads_and_children(self):
        self.assert_churn('churn', said('churn.said'))

    def test_it_can_be_declined_and_needs_its_capability(self):
        for name in 'no-python', 'no-ptrace':
            self.assertIn('_PyEval_EvalFrameDefault', view('report', name))
            self.assertNotIn('[python]', view('report', name))
        self.assertIn('needs CAP_SYS_PTRACE', said('no-ptrace.said'))
        self.assertIn('needs CAP_SYS_PTRACE', said('by-echo'))
        self.assertNotIn('python=1', said('by-echo'))


class Node(RuntimeCase):
    def test_launched(self):
        self.assert_split('node', 'app.heavy', 'app.light', ['app.main', 'app.work'])
        self.assert_hot_line('node', 'app.heavy', '-d.')

    def test_tiers_can_be_kept_apart(self):
        self.assertRegex(view('report', 'node', '--tiers'), r':\*heavy /test/app.js:3')

    def test_its_own_frames_can_be_hidden(self):
        for options, is_there in ([], True), (['--runtime-frames=hide'], False):
            stacks = user_stacks('node', *options)
            stack = max(stacks, key=stacks.get)
            self.assertEqual(any('node::' in frame for frame in stack), is_there, stack)


class Java(RuntimeCase):
    def test_launched_and_inlined(self):
        self.assert_split('java', 'shop.App.heavy', 'shop.App.light', ['shop.App.work'])
        self.assertRegex(view('annotate', 'java', 'shop.App.heavy'), 'heavy.*inlined at App.java')
        self.assert_hot_line('java', 'shop.App.heavy')

    def test_attached_in_its_own_namespaces(self):
        self.assert_split('running-java', 'shop.App.heavy', 'shop.App.light')
        self.assertIn('-XX:+PreserveFramePointer', view('report', 'running-java'))
        self.assertEqual(said('running-java.said'), 'ready\n')

    def test_without_attach_it_is_left_alone(self):
        self.assertIn('--attach', view('report', 'passive'))
        self.assertRegex(said('passive.tmp'), r'\A(hsperfdata\w*\n)?\Z')

    def test_only_a_jvm_is_attached_to(self):
        self.assertIn('it is no JVM', said('no-jvm.said'))


class Setup(RuntimeCase):
    def test_output_is_untouched_and_nothing_is_left(self):
        self.assertEqual((said('node.said'), said('java.said')), ('done\n', 'ready\ndone\n'))
        self.assertEqual(said('after'), said('before'))

    def test_none_and_all(self):
        self.assertNotIn('app.heavy', view('report', 'none'))
        for name in 'app.heavy', 'shop.App.heavy':
            self.assertGreater(weight(user_stacks('all'), name), 5 * 10**8)

    def test_a_program_always_starts(self):
        self.assertEqual(said('namesake.said'), 'one\n')
        self.assertRegex(said('noexec.said'), '(?s)cannot load our agent.*openjdk version')


class OneAddress(RuntimeCase):
    def test_no_name_is_wrong(self):
        stacks = user_stacks('reuse')
        for name in 'first', 'second', 'steady', 'moved':
            leaves = {stack[-1] for stack in stacks if stack[-2:-1] == (f'call_{name}',)}
            self.assertTrue(leaves)
            if name in ('first', 'second'):
                leaves = {name if re.search(r'\[ambiguous\]$', leaf) else leaf for leaf in leaves}
            self.assertEqual(leaves, {name})


ktap.main()
