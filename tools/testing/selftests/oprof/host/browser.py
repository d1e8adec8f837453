# SPDX-License-Identifier: GPL-2.0
"""Headless Chromium, driven through ChromeDriver's WebDriver protocol."""

import http.client
import json
import os
import re
import shutil
import subprocess

TAB, ENTER, SHIFT, ESCAPE = '\ue004\ue007\ue008\ue00c'
LEFT, UP, RIGHT, DOWN = '\ue012\ue013\ue014\ue015'
FLAGS = ['headless', 'disable-gpu', 'disable-quic', 'no-first-run', 'disable-sync',
         'disable-background-networking', 'disable-component-update']


class Browser:
    def __init__(self, folder, size='1000,600'):
        self.driver = subprocess.Popen(['chromedriver', '--port=0'], stdout=subprocess.PIPE,
                                       text=True)
        started = (re.search(r'successfully on port (\d+)', line) for line in self.driver.stdout)
        port = int(next(filter(None, started))[1])
        self.connection = http.client.HTTPConnection('localhost', port)
        self.session = '/session'

        flags = [*FLAGS, f'window-size={size}', f'user-data-dir={folder}']
        if os.geteuid() == 0:
            flags.append('no-sandbox')
        wanted = {'goog:loggingPrefs': {'browser': 'SEVERE'},
                  'goog:chromeOptions': {'binary': shutil.which('chromium'), 'args': flags}}
        try:
            self.session += '/' + self.post('', capabilities={'alwaysMatch': wanted})['sessionId']
        except BaseException:
            self.driver.terminate()
            raise

    def ask(self, method, path, body=None):
        self.connection.request(method, self.session + path, body)
        response = self.connection.getresponse()
        value = json.load(response)['value']
        assert response.status == 200, value
        return value

    def post(self, path, **parameters):
        return self.ask('POST', path, json.dumps(parameters))

    def close(self):
        self.ask('DELETE', '')
        self.driver.terminate()
        self.driver.communicate()

    def open(self, path, fragment=''):
        self.visit(path.absolute().as_uri() + fragment)

    def visit(self, url):
        """Loads it anew, even if only its fragment differs."""
        self.post('/url', url='about:blank')
        self.post('/url', url=url)

    def devtools(self, command, **parameters):
        return self.post('/goog/cdp/execute', cmd=command, params=parameters)

    def resize(self, width, height):
        self.devtools('Emulation.setDeviceMetricsOverride', width=width, height=height,
                      deviceScaleFactor=1, mobile=False)

    def press(self, keys, held=''):
        """Sends them to whatever has the focus."""
        steps = [*(('keyDown', key) for key in held),
                 *((kind, key) for key in keys for kind in ('keyDown', 'keyUp')),
                 *(('keyUp', key) for key in held)]
        self.post('/actions', actions=[{'type': 'key', 'id': 'keys', 'actions': [
            {'type': kind, 'value': key} for kind, key in steps]}])

    def drag(self, start, end):
        start, end = ({'type': 'pointerMove', 'x': round(x), 'y': round(y), 'duration': 0}
                      for x, y in (start, end))
        self.post('/actions', actions=[{'type': 'pointer', 'id': 'mouse', 'actions': [
            start, {'type': 'pointerDown', 'button': 0}, end, {'type': 'pointerUp', 'button': 0}]}])

    def box(self, xpath):
        return self.ask('GET', self.find(xpath) + '/rect')

    def errors(self):
        return self.post('/se/log', type='browser')

    def evaluate(self, script, *arguments):
        return self.post('/execute/sync', script=script, args=arguments)

    def find(self, xpath):
        return '/element/' + self.post('/element', using='xpath', value=xpath).popitem()[1]

    def click(self, xpath):
        self.post(self.find(xpath) + '/click')

    def type(self, xpath, text):
        self.post(self.find(xpath) + '/value', text=text)

    def text(self, xpath):
        return self.ask('GET', self.find(xpath) + '/text')

    def style(self, xpath, name):
        return self.ask('GET', f'{self.find(xpath)}/css/{name}')
