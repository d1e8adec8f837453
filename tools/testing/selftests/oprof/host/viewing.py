# SPDX-License-Identifier: GPL-2.0
"""For the tests of the views: profiles with known contents, and a terminal to show them on."""

import json
import os
import pty
import re
import subprocess
import termios
from pathlib import Path

from naming import oprof, run

# Kernel frames carry their own names, so these profiles need no files.
TREE = {
    'app;main;parse;alloc': 20,
    'app;main;parse': 10,
    'app;main;solve;alloc': 5,
    'app;main;solve;step;solve;step': 45,
    'cron;main;nap[sleepy]': 20,
}

MARKUP = '</script><b>'
ODD_NAMES = [MARKUP, 'a b', 'semi;colon', 'tab\there', 'new\nline', 'esc\x1b[31m', 'c1\x9b',
             'bad\udcff', 'caf\xe9', '"quote\\', '<!--<script>']


def octal(name, special='\\;#'):
    return ''.join(f'\\{ord(c):03o}' if c < ' ' or c in special else c for c in name)


def shown(name, special=''):
    """How a name should come out."""
    return octal(name, special).replace('\x9b', '\\302\\233').replace('\udcff', '\\377')


def write_text(output, kind, header, rows):
    lines = [f'# oprof {kind} version=1', *header, *rows, f'# end\trows={len(rows)}\n']
    Path(output).write_text('\n'.join(lines), errors='surrogateescape')
    return output


def write_stacks(stacks, output='stacks', header=(), event='cycles'):
    """Each sample weighs 1000. A frame that is not a marker or IMAGE+OFFSET is the kernel's."""
    total = sum(stacks.values())
    rows = []
    for stack, samples in stacks.items():
        command, *frames = stack.split(';')
        frames = [name if name[0] == '[' or '+0x' in name else name + '_[k]' for name in frames]
        rows.append(f'{";".join([command, *frames])} {samples * 1000}')
    event = f'# event\tname={event}\tsource=nmi\tcount=1000\tsamples={total}\tweight={total * 1000}'
    return write_text(output, 'stacks', [event, *header], rows)


def write_odd_names(output='odd'):
    """Each name is a command, a module and a function."""
    rows = [f'{count}\tcycles\t{octal(name)}\t[{octal(name)}]\t{octal(name)}+0x1\t{count}'
            for count, name in enumerate(ODD_NAMES, 1)]
    header = [f'# system\tcommand={octal(MARKUP)}\\033[2J', '# event\tname=cycles']
    header += [f'# image\tname=[{octal(name)}]\tkind=module' for name in ODD_NAMES]
    return write_text(output, 'profile', header, rows)


def as_json(*arguments):
    return json.loads(oprof(*arguments, '--json').stdout)


def table(text):
    return [line.split() for line in text.splitlines() if not line.startswith('#')]


def refusal(*arguments):
    done = subprocess.run([os.environ['OPROF'], *arguments], capture_output=True, text=True)
    assert done.returncode in (1, 2) and not done.stdout, done
    return done.stderr


def on_terminal(*arguments, columns=80, **env):
    """The bytes that reach a terminal of this width."""
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, columns))
    env = {'PATH': os.environ['PATH'], 'OPROF_CACHE': '', 'TERM': 'xterm', 'PAGER': 'cat',
           'LC_ALL': 'C.UTF-8', **env}
    with subprocess.Popen([os.environ['OPROF'], *arguments], stdout=slave, stderr=slave, env=env):
        os.close(slave)
        output = b''
        try:
            while True:
                output += os.read(master, 65536)
        except OSError:
            os.close(master)
    return output.decode().replace('\r\n', '\n')


def go(*arguments):
    cache = {'GOCACHE': os.path.abspath('go-cache'), 'PPROF_TMPDIR': os.getcwd()}
    return run('go', *arguments, env={**os.environ, **cache}).stdout


def pprof(*arguments):
    return go('tool', 'pprof', *arguments)


def pprof_top(*arguments):
    """The samples in all, and each function's own and total samples."""
    text = pprof('-top', '-sample_index=samples', '-nodefraction=0', *arguments)
    rows = re.findall(r'^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*)$', text, re.MULTILINE)
    return (int(re.search(r'of (\d+) total', text)[1]),
            {name: (int(own), int(total)) for own, total, name in rows})
