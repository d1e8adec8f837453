# SPDX-License-Identifier: GPL-2.0
"""A stand-in for Grafana Pyroscope on the loopback interface, with that server's default limits."""

import collections
import gzip
import json
import os
import re
import ssl
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from viewing import pprof

PUSH = '/push.v1.PusherService/Push'
QUERY = '/querier.v1.QuerierService/SelectMergeProfile'
CPU_TIME = 'process_cpu:cpu:nanoseconds:cpu:nanoseconds'
# The burst is below the limit of 4 MiB for a profile, and is checked first.
BURST, SAMPLES_MAX, LABELS_MAX, NAME_MAX, VALUE_MAX = 2 << 20, 16000, 30, 1024, 2048
OLDEST_MS, NEWEST_MS = 3600 * 1000, 600 * 1000

Profile = collections.namedtuple('Profile', 'labels tenant ms size stacks path')


def fields(message):
    """A protocol buffer's numbers and byte strings, as lists by field."""
    found, at = collections.defaultdict(list), 0

    def varint():
        nonlocal at
        value = shift = 0
        while True:
            value |= (message[at] & 0x7f) << shift
            at, shift = at + 1, shift + 7
            if message[at - 1] < 0x80:
                return value

    while at < len(message):
        key, value = varint(), varint()
        assert key & 7 in (0, 2), key
        if key & 7:
            value, at = message[at:at + value], at + value
        found[key >> 3].append(value)
    return found


def save(profile):
    with tempfile.NamedTemporaryFile(dir='.', suffix='.pb', delete=False) as file:
        file.write(profile)
    return os.path.abspath(file.name)


def decode(path):
    """Nanoseconds by "OUTER;INNER", as Go's pprof reads them."""
    text = pprof('-raw', '-symbolize=none', path)
    samples, _, locations = text.partition('\nLocations\n')
    assert 'PeriodType: cpu nanoseconds' in samples and 'cpu/nanoseconds' in samples, samples
    names = dict(re.findall(r'^ *(\d+): 0x\w+ (?:M=\d+ )?(.*?) \S*:\d+\S* s=', locations, re.M))
    stacks = collections.Counter()
    for weight, frames in re.findall(r'^[ \d]*?(\d+): ([\d ]+)$', samples, re.M):
        stacks[';'.join(names[frame] for frame in reversed(frames.split()))] += int(weight)
    return stacks


class Refusal(Exception):
    """Its arguments are the status and the message."""


def require(condition, message, status=400):
    if not condition:
        raise Refusal(status, message)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, status, body=b'', kind='application/proto', retry_after=None):
        self.send_response(status)
        self.send_header('Content-Type', kind)
        self.send_header('Content-Length', str(len(body)))
        if retry_after:
            self.send_header('Retry-After', retry_after)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers['Content-Length']))
        server.requests += 1
        script = server.script.pop(0) if server.script else None
        try:
            require(self.path in (PUSH, QUERY), 'no such route', 404)
            require(self.headers['Authorization'] == server.authorization, 'who?', 401)
            require(self.headers['Content-Type'] == 'application/proto', 'what?', 415)
            if self.path == QUERY:
                self.answer(200, server.select(fields(body)))
            elif isinstance(script, tuple):
                self.answer(*script)
            else:
                for series in fields(body)[1]:
                    server.take(fields(series), self.headers['X-Scope-OrgID'])
                if not script or script():
                    self.answer(200)
        except Refusal as refusal:
            status, message = refusal.args
            code = {400: 'invalid_argument', 429: 'resource_exhausted'}.get(status, 'unknown')
            self.answer(status, json.dumps({'code': code, 'message': message}).encode(),
                        'application/json')


class StandIn(HTTPServer):
    """
    It has its port at once, but refuses connections until start(). Each request uses up an entry
    of the script: None; the arguments of Handler.answer(); or a function to call once the profile
    is stored, which says whether to answer.
    """

    def __init__(self, certificate=None, key=None):
        super().__init__(('127.0.0.1', 0), Handler, bind_and_activate=False)
        self.server_bind()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f'http{"s" * bool(certificate)}://127.0.0.1:{self.server_port}'
        self.profiles, self.script, self.series = [], [], set()
        self.requests, self.series_max, self.authorization = 0, 5000, None

    def start(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def take(self, series, tenant):
        pairs = [(pair[1][0].decode(), pair[2][0].decode()) for pair in map(fields, series[1])]
        labels = dict(pairs)
        require(len(labels) == len(pairs) <= LABELS_MAX, 'too many labels, or one twice')
        require(labels.get('__name__') and labels.get('service_name'), 'a label is missing')
        for name, value in pairs:
            require(re.fullmatch(r'[a-zA-Z_]\w*', name, re.ASCII) and len(name) <= NAME_MAX and
                    len(value.encode()) <= VALUE_MAX, f'invalid label {name}')

        for sample in map(fields, series[2]):
            plain = gzip.decompress(sample[1][0])
            require(len(plain) <= BURST, 'push rate limit exceeded', 429)
            profile = fields(plain)
            require(len(profile[2]) <= SAMPLES_MAX, 'exceeds the samples count limit')
            ms = profile[9][0] // 10**6
            require(-OLDEST_MS < ms - time.time() * 1000 < NEWEST_MS, 'outside of ingestion window')
            # The labels of samples make series too.
            strings = profile[6]
            keys = {frozenset(pairs + [(strings[label[1][0]], strings[label[2][0]])
                                       for label in map(fields, fields(entry)[3])])
                    for entry in profile[2]}
            require(len(self.series | keys) <= self.series_max,
                    'Maximum active series limit exceeded', 429)
            self.series |= keys
            path = save(plain)
            self.profiles.append(Profile(labels, tenant, ms, len(plain), decode(path), path))

    def distinct(self):
        """What queries see: of profiles with the same labels and millisecond, only one."""
        return list({(frozenset(p.labels.items()), p.ms): p for p in self.profiles}.values())

    def select(self, query):
        require(query[1][0].decode() == CPU_TIME, 'no such profile type')
        wanted = set(re.findall(r'(\w+)="([^"]*)"', query[2][0].decode()))
        paths = [p.path for p in self.distinct()
                 if wanted <= set(p.labels.items()) and query[3][0] <= p.ms <= query[4][0]]
        if not paths:
            return b''
        merged = save(b'')
        pprof('-proto', '-symbolize=none', '-output', merged, *paths)
        with gzip.open(merged) as file:
            return file.read()
