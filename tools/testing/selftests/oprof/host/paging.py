# SPDX-License-Identifier: GPL-2.0
"""For the tests of the page: a browser, and what it shows."""

import tempfile
from pathlib import Path

from browser import TAB, Browser
from naming import Case, oprof


def element(name):
    return f'//*[@id="{name}"]'


def frame(name):
    return f'{element("frames")}/*[@title="{name}"]'


def button(text):
    return f'//button[text()="{text}"]'


class PageCase(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(tempfile.mkdtemp(dir=cls.top))
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        self.browser.resize(1000, 600)

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def open(self, *arguments, link=''):
        oprof('export', *arguments, '-o', 'page.html')
        self.browser.open(Path('page.html'), link)

    def text(self, name):
        return self.browser.text(element(name))

    def each(self, selector, expression):
        return self.browser.evaluate(
            f'return [...document.querySelectorAll(arguments[0])].map(it => {expression})',
            selector)

    def functions(self):
        return self.each('#functions td button', 'it.textContent')

    def cells(self, selector):
        return self.each(f'{selector} tr', '[...it.cells].map(cell => cell.textContent)')

    def details(self):
        """The frame's name, and its figures by row and column."""
        (_, *titles), *rows = self.cells('#figures')
        return self.text('name'), {label: dict(zip(titles, cells)) for label, *cells in rows}

    def frames(self, selector='.frame'):
        """Each one's name, and its left edge and width in percent."""
        graph = self.browser.box(element('graph'))
        boxes = self.each(selector, '[it.title, it.getBoundingClientRect()]')
        return sorted((name, round(100 * (box['x'] - graph['x']) / graph['width']),
                       round(100 * box['width'] / graph['width'])) for name, box in boxes)

    def cut_off(self):
        return self.browser.evaluate('''
            return [...document.querySelectorAll('body *:not(.frame, #name *)')].filter(it => {
                const {right, bottom} = it.getBoundingClientRect();
                return right > innerWidth || bottom > innerHeight ||
                    it.scrollWidth > it.clientWidth + 1;
            }).map(it => it.outerHTML)''')

    def focused(self):
        return self.browser.evaluate(
            'return document.activeElement.id || document.activeElement.textContent')

    def tab_to(self, name):
        for _ in range(40):
            self.browser.press(TAB)
            if self.focused() == name:
                return
        self.fail(f'Tab does not reach {name}')
