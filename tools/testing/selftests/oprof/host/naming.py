# SPDX-License-Identifier: GPL-2.0
"""For the tests of symbols: programs built in many ways, and profiles of them."""

import collections
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / 'programs'
SPLIT = [PROGRAMS / 'split.c', PROGRAMS / 'split_quarter.c']
GUEST = os.environ.get('GUEST', '')
DEBIAN_ARCH, GUEST_TOOLS = {
    'arm': ('armhf', 'arm-linux-gnueabihf-'),
    'arm64': ('arm64', 'aarch64-linux-gnu-'),
    'i386': ('i386', 'i686-linux-gnu-'),
    'mips': ('mipsel', 'mipsel-linux-gnu-'),
}.get(GUEST.split('-')[0], ('amd64', ''))

Row = collections.namedtuple('Row', 'share samples image function')

os.environ['OPROF_CACHE'] = ''
os.environ.pop('DEBUGINFOD_URLS', None)


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True,
                          errors='surrogateescape', text=True, **options)
    assert done.returncode == 0, f'{command} failed:\n{done.stdout}{done.stderr}'
    return done


def oprof(*arguments, env=None):
    return run(os.environ['OPROF'], *arguments, env={**os.environ, **(env or {})})


def build(output, *arguments, compiler='gcc'):
    output = Path(output).absolute()
    output.parent.mkdir(parents=True, exist_ok=True)
    run(compiler, '-O2', '-g', '-o', output, *arguments)
    return output


def build_with_unwinder(name, *libraries):
    top = Path(os.environ['OPROF_TOP'])
    tool, driver = top / 'tools/oprof', top / 'drivers/oprof'
    Path('include/linux').mkdir(parents=True)
    Path('include/linux/oprof.h').symlink_to(top / 'include/uapi/linux/oprof.h')
    return build(name, PROGRAMS / f'{name}.c', tool / 'unwind/unwind.c',
                 *(tool / f'util/{name}.c' for name in ('alloc', 'error', 'escape')),
                 *(driver / f'sample/unwind/{name}.c' for name in ('frameless', 'machine')),
                 '-D_GNU_SOURCE', f'-I{tool}', f'-iquote{driver}', '-Iinclude', *libraries)


def debian_root(*packages):
    """Those packages of the guest's architecture, and what they need, unpacked."""
    return Path(run('bash', '-c', '. "$OPROF_TOP/scripts/lib.sh"; debian_root bookworm "$@"',
                    'debian_root', DEBIAN_ARCH, *packages).stdout.strip())


def prepare_for_guest():
    """Installs the guest's toolchain."""
    run(Path(os.environ['OPROF_TOP']) / 'scripts/setup.sh', GUEST.split('-')[0])


def split_debug(program, debug_file, link=True, tools=''):
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    run(tools + 'objcopy', '--only-keep-debug', program, debug_file)
    run(tools + 'objcopy', '--strip-all', *[f'--add-gnu-debuglink={debug_file}'] * link, program)


def build_id(path):
    found = re.search(r'Build ID: (\w+)', run('readelf', '-n', path).stdout)
    return found[1] if found else ''


def file_offset(path, address):
    for line in run('readelf', '-lW', path).stdout.splitlines():
        if line.split()[:1] == ['LOAD']:
            offset, start, _, size = (int(word, 16) for word in line.split()[1:5])
            if start <= address < start + size:
                return address - start + offset
    raise AssertionError(f'{address:#x} is not in {path}')


def extent(path, name):
    """A symbol's range of addresses, according to binutils."""
    for line in run('readelf', '-sW', path).stdout.splitlines():
        words = line.split()
        if words[7:8] == [name]:
            return range(int(words[1], 16), int(words[1], 16) + int(words[2], 0))
    raise AssertionError(f'{path} has no {name}')


def offset_of(path, name):
    return file_offset(path, extent(path, name).start)


def escaped(name):
    return re.sub(r'[\x00-\x1f\\;#]', lambda found: f'\\{ord(found[0]):03o}', str(name))


def identity(path):
    status = os.stat(path)
    seconds, nanoseconds = divmod(status.st_mtime_ns, 10**9)
    return (f'kind=file\tsize={status.st_size}\tmtime={seconds}.{nanoseconds:09}'
            f'\tbuild_id={build_id(path)}')


def write_profile(image, places, fields=None, release='0', output='profile'):
    """What the driver would show. The Nth place has N samples, unless it maps to a count."""
    if not isinstance(places, dict):
        places = {place: count for count, place in enumerate(places, 1)}
    lines = ['# oprof profile version=1', f'# system\trelease={release}',
             f'# event\tname=cycles\tsource=nmi\tsamples={sum(places.values())}',
             f'# image\tname={escaped(image)}\t{fields or identity(image)}']
    for place, count in places.items():
        place = place if isinstance(place, str) else hex(place)
        lines.append(f'{count}\tcycles\ttest\t{escaped(image)}\t{place}\t{count * 1000}')
    lines.append(f'# end\trows={len(places)}\n')
    Path(output).write_text('\n'.join(lines), errors='surrogateescape')


class Report:
    def __init__(self, *arguments, env=None):
        done = oprof('report', *(arguments or ['-i', 'profile']), env=env)
        self.text, self.warnings = done.stdout, done.stderr
        rows = re.findall(r'^ *([\d.]+)% +(\d+) +(\S+) +(.*)$', self.text, re.MULTILINE)
        self.rows = [Row(float(share), int(samples), *names) for share, samples, *names in rows]
        self.samples = {row.function: row.samples for row in self.rows}
        self.shares = {row.function: row.share for row in self.rows}


class Case(unittest.TestCase):
    """Each test gets an empty working directory."""
    top = os.getcwd()

    def setUp(self):
        os.chdir(tempfile.mkdtemp(dir=self.top))


def in_guest(script, files, **settings):
    """Runs a script in this test's guest. Its /out becomes ./out."""
    Path('script').write_text('set -e\n' + script)
    settings.update(SCRIPT=Path('script').absolute(), OUT=Path('out').absolute(), GUEST=GUEST,
                    FILES=' '.join(str(Path(file).absolute()) for file in files))
    return run('make', '-s', '-C', os.environ['OPROF_TOP'], 'vm',
               *(f'{name}={value}' for name, value in settings.items())).stdout
