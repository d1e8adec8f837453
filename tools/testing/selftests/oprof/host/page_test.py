#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The page of oprof export, in Chromium."""

import random
import re
from pathlib import Path

import ktap
from browser import DOWN, ENTER, ESCAPE, LEFT, RIGHT, SHIFT, UP
from naming import oprof
from paging import PageCase, button, element, frame
from timed_inputs import RUN, WAITS, write_epochs
from viewing import MARKUP, ODD_NAMES, TREE, as_json, shown, write_odd_names, write_stacks


def share(part, whole):
    return f'{100 * part / whole:.2f}%'


def figures(amount, whole):
    return [share(amount['weight'], whole), f'{amount["samples"]:,}', f'{amount["weight"]:,}']


def channels(colour):
    return [int(value) for value in re.findall(r'\d+', colour)[:3]]


def contrast(*colours):
    """As WCAG defines it."""
    dark, light = sorted(
        sum(part * ((value / 255 + 0.055) / 1.055) ** 2.4
            for part, value in zip((0.2126, 0.7152, 0.0722), channels(colour)))
        for colour in colours)
    return (light + 0.05) / (dark + 0.05)


class Page(PageCase):
    def report(self, *arguments):
        """The event's amount, and the rows by function."""
        report = as_json('report', '-i', 'buffer', '--total', *arguments)
        return report['events'][0], {row['function']: row for row in report['rows']
                                     if row['image'] != '[unknown]'}

    def assert_table_is_the_report(self, path, *arguments):
        report = as_json('report', '-i', path, '--total', *arguments)
        event = report['events'][0]
        self.assertCountEqual(self.cells('#functions tbody'), [
            [*figures(row['self'][0], event['weight']), *figures(row['total'][0], event['weight']),
             f'{row["function"]} {row["image"]}'] for row in report['rows']])
        self.assertIn(f'{event["samples"]:,} samples, {event["weight"]:,} events',
                      self.text('summary'))

    def test_the_table_is_the_report(self):
        self.open('-i', write_epochs(RUN), link='#view=functions')
        self.assert_table_is_the_report('buffer')
        self.assertEqual(self.functions()[:2], ['step', 'do_idle'])
        self.browser.click(button('Total'))
        self.assertEqual(self.functions()[:2], ['main', 'work'])
        self.open('-i', 'buffer', '--under', 'solve', '--time', '0.1-', link='#view=functions')
        self.assert_table_is_the_report('buffer', '--under', 'solve', '--time', '0.1-')

    def test_ties_are_rounded_as_in_the_report(self):
        self.open('-i', write_stacks({'a;f': 1, 'a;g': 3, 'a;h': 796}), link='#view=functions')
        self.assertEqual([row[0] for row in self.cells('#functions tbody')],
                         re.findall(r'^ *(\S+%)', oprof('report', '-i', 'stacks').stdout, re.M))
        self.assertIn('0.12%', self.text('functions'))

    def test_a_range_is_the_report_of_that_time(self):
        for time in '0.1-0.3', '0.14-0.26', '0.21-0.22', '0.2-', '-0.1':
            with self.subTest(time):
                self.open('-i', write_epochs(RUN), link=f'#view=functions&time={time}')
                self.assert_table_is_the_report('buffer', f'--time={time}')

    def test_frames_have_the_figures_of_the_report(self):
        self.open('-i', write_epochs(RUN))
        event, rows = self.report()
        for name in 'main', 'parse', 'work', 'stall', 'do_idle':
            self.browser.click(frame(name))
            title, shown_rows = self.details()
            self.assertEqual(title, f'{name} in [kernel]')
            for label, cells in shown_rows.items():
                self.assertEqual([cells['Share'], cells['Samples'], cells['Events']],
                                 figures(rows[name][label.lower()][0], event['weight']))
            self.assertEqual(list(shown_rows), ['Total', 'Self'])
            self.browser.press(ESCAPE)

    def test_inverted_has_the_callers_of_the_report(self):
        self.open('-i', write_epochs(RUN), link='#view=functions')
        event, rows = self.report('--callers', 'alloc')
        self.browser.click(button('alloc'))
        self.assertEqual(self.details()[1]['Self']['Share'],
                         share(rows['alloc']['self'][0]['weight'], event['weight']))
        callers = {}
        for key in DOWN, RIGHT, RIGHT:
            self.browser.press(key)
            name, shown_rows = self.details()
            callers[name.split()[0]] = shown_rows['This path']['Share']
        self.assertEqual(callers, {
            row['function']: share(row['total'][0]['weight'], event['weight'])
            for row in rows['alloc']['callers']})
        self.assertEqual(shown_rows['Anywhere']['Share'],
                         share(self.report()[1]['work']['total'][0]['weight'], event['weight']))

    def test_the_legend_has_totals_and_every_colour(self):
        self.open('-i', write_epochs(RUN))
        whole, user, kernel, busy, late = (self.report(*flags)[0]['weight'] for flags in (
            [], ['--user'], ['--kernel', '--no-idle'], ['--no-idle'], ['--command', '[late]']))
        self.assertEqual(self.each('.key', 'it.textContent'), [
            f'user {share(user, whole)}', f'kernel {share(kernel, whole)}',
            f'idle {share(whole - busy, whole)}', f'late {share(late, whole)}',
            'command or thread', 'search match'])
        self.assertEqual(self.each('.frame.idle', 'it.textContent'), ['[idle]'])
        self.assertEqual(self.each('.frame.user', 'it.title'), ['[unknown]'])

    def test_threads_are_apart_only_on_request(self):
        self.open('-i', write_epochs(RUN))
        self.assertCountEqual(self.each('.frame.task', 'it.title'),
                              ['all', 'app', 'swapper', '[late]'])
        self.open('-i', 'buffer', '--threads')
        self.browser.click(frame('[tid:5/6]'))
        self.assertEqual(self.details()[1]['Total']['Events'],
                         f'{self.report("--tid", "6")[0]["weight"]:,}')

    def test_waits_have_their_own_colours_and_times(self):
        self.open('-i', write_epochs(RUN), '-i', write_epochs(WAITS, 'waits', 'off-cpu'))
        self.browser.type(element('event'), 'off')
        self.assertEqual(self.each('.key', 'it.textContent')[:2],
                         ['blocked 92.50%', 'waiting for a CPU 7.50%'])
        self.assertEqual(len({self.browser.style(frame(name), 'background-color')
                              for name in ('read', 'read [blocked]', 'main [runnable]', 'app')}), 4)
        self.browser.click(frame('read'))
        self.assertEqual(self.details()[1]['Total']['Time'], '60.00 ms')

    def test_click_to_zoom(self):
        self.open('-i', write_stacks(TREE))
        whole = self.frames()
        self.assertLessEqual({('all', 0, 100), ('app', 0, 80), ('parse', 0, 30), ('solve', 30, 50),
                              ('step', 35, 45), ('nap', 80, 20)}, set(whole))
        self.browser.click(frame('parse'))
        self.assertEqual(self.frames(), [('all', 0, 100), ('alloc', 0, 67), ('app', 0, 100),
                                         ('main', 0, 100), ('parse', 0, 100)])
        self.assertEqual(self.details()[1]['Self'], {
            'Share': '10.00%', 'Of zoom': '33.33%', 'Samples': '10', 'Events': '10,000'})
        self.browser.click(element('reset'))
        self.assertEqual(self.frames(), whole)

    def test_a_zoomed_frame_stays_under_the_pointer_and_warnings_in_sight(self):
        deep = ';'.join(f'f{level}' for level in range(60))
        write_stacks({f'a;{deep}': 5000, f'a;{deep.replace("f40", "g").partition(";f43")[0]}': 5000,
                      f'a;{deep.replace("f40", "g;narrow")};{deep}': 1, 'a;[truncated];h': 900})
        for view, name in ('flame', 'g'), ('inverted', 'f42'):
            self.open('-i', 'stacks', link=f'#view={view}')
            self.assertIn('Cut short', self.text('warnings'))
            self.each(f'.frame[title={name}]', 'it.scrollIntoView({block: "center"})')
            before = self.each(f'.frame[title={name}]', 'it.getBoundingClientRect()')[-1]
            point = before['x'] + 5, before['y'] + 5
            self.browser.drag(point, point)
            self.assertEqual(self.browser.evaluate(
                'const {title, style} = document.elementFromPoint(...arguments);'
                'return [title, style.width]', *point), [name, '100%'])
            self.assertTrue(0 < self.each('#warnings', 'it.getBoundingClientRect().y')[0] < 100)

    def test_search(self):
        self.open('-i', write_stacks({**TREE, 'app;main;operator()(int': 25}))
        for text, status, names in [
                ('SOLV', '2 frames: 40.00% of all', {'solve'}),
                ('^(nap|alloc)$', '3 frames: 36.00% of all (regular expression)', {'nap', 'alloc'}),
                ('[sleepy]', '1 frame: 16.00% of all', {'nap'}),
                ('r()(', '1 frame: 20.00% of all', {'operator()(int'}),
                ('absent', 'No match', set()),
                ('a(b', 'No match (not a valid regular expression)', set())]:
            self.browser.type(element('search'), ESCAPE + text)
            self.assertEqual(self.each('#search', 'it.value'), [text])
            self.assertEqual(self.text('matched'), status)
            self.assertEqual(set(self.each('.frame.match', 'it.title')), names)
        self.browser.press(ESCAPE + 'alloc')
        self.browser.click(frame('parse'))
        self.assertEqual(self.text('matched'), '1 frame: 66.67% of the zoom, 16.00% of all')
        self.browser.click(button('Functions'))
        self.assertEqual(self.text('matched'), '1 function: 20.00% of all')

    def test_stepping_goes_from_the_widest_match(self):
        self.open('-i', write_stacks(TREE))
        self.browser.press('/alloc')
        for held, position, total in ('', 1, '20'), ('', 2, '5'), (SHIFT, 1, '20'):
            self.browser.press(ENTER, held)
            self.assertEqual(self.text('matched'), f'{position} of 2 frames: 25.00% of all')
            self.assertEqual(self.details()[1]['Total']['Samples'], total)

    def state(self):
        return (self.frames(), self.frames('.frame.match'), self.details(), self.text('matched'),
                self.text('summary'), self.each('input', 'it.value'))

    def test_links_and_the_history_restore_zoom_search_and_range(self):
        self.open('-i', write_epochs(RUN, length=100123456))
        strip = self.browser.box(element('strip'))
        points = [(strip['x'] + part * strip['width'], strip['y'] + 9) for part in (0.6, 0.3)]
        states = [self.state()]
        for step in (lambda: self.browser.drag(*points), lambda: self.browser.press('/step'),
                     lambda: self.browser.click(frame('main'))):
            step()
            self.assertNotIn(self.state(), states)
            states.append(self.state())
        self.assertEqual(states[-1][-1], ['0.1', '0.3', 'step'])
        link = self.browser.ask('GET', '/url')
        for state in reversed(states[:-1]):
            self.browser.post('/back')
            self.assertEqual(self.state(), state)
        self.browser.visit(link)
        self.assertEqual(self.state(), states[-1])

    def test_a_damaged_link_shows_the_whole(self):
        self.open('-i', write_epochs(RUN))
        whole = self.state()
        self.open('-i', 'buffer', link='#zoom=x.y&view=v&event=e&time=9-..&sort=s&__proto__=%')
        self.assertEqual(self.state(), whole)

    def test_the_keyboard_alone_at_both_widths(self):
        write_epochs(RUN)
        for width in 1000, 400:
            self.browser.resize(width, 700)
            self.open('-i', 'buffer')
            self.tab_to('strip')
            self.browser.press(RIGHT * 2)
            self.browser.press(RIGHT, SHIFT)
            self.assertEqual(self.each('#time input', 'it.value'), ['0.1', '0.3'])
            self.tab_to('cursor')
            self.browser.press(UP * 2 + RIGHT + UP + LEFT + DOWN + ENTER)
            self.assertEqual((self.text('name'), self.focused()), ('work in [kernel]', 'cursor'))
            self.assertEqual(self.browser.style(element('cursor'), 'outline-style'), 'solid')
            self.assertEqual({name for name, *_ in self.frames('.frame:not(.outer)')},
                             {'work', 'alloc', 'stall'})
            self.tab_to('Functions')
            self.browser.press(ENTER)
            self.tab_to('Function')
            self.browser.press(ENTER)
            self.assertEqual(self.focused(), 'Function')
            self.assert_table_is_the_report('buffer', '--time', '0.1-0.3')
            self.tab_to('main')
            self.browser.press(ENTER)
            self.assertEqual((self.each('.frame.match', 'it.title'), self.focused()),
                             (['main'], 'cursor'))

    def test_the_keyboard_reaches_a_frame_too_narrow_to_draw(self):
        self.open('-i', write_stacks({'a;f': 100000, 'a;g;h': 1}))
        self.assertNotIn('g', self.each('.frame', 'it.title'))
        self.tab_to('cursor')
        self.browser.press(UP * 2 + RIGHT)
        self.assertGreaterEqual(self.browser.box(element('cursor'))['width'], 3)
        self.browser.press(ENTER)
        self.assertIn(('h', 0, 100), self.frames())

    def test_a_run_of_narrow_frames_is_not_a_gap(self):
        self.open('-i', write_stacks({'a;f': 3000, **{f'a;g{i}': 1 for i in range(1000)}}))
        self.assertEqual(self.frames('.filler'), [('', 75, 25)])

    def test_nothing_is_cut_off_at_400_pixels(self):
        name = 'very_long_' * 30
        self.browser.resize(400, 700)
        write_epochs([{f'app;main;{name}': (12345678, 1234567890123)}, {'app;main': (1, 1)}])
        for view in 'flame', 'inverted', 'functions':
            self.open('-i', 'buffer', link=f'#view={view}&search=long')
            self.browser.press('/' + ENTER)
            self.assertEqual(self.cut_off(), [])
            self.assertRegex(self.browser.text('//body'), r'100\.00%.* 12,345,678\b')
            self.assertIn(name, self.text('functions' if view == 'functions' else 'name'))

    def test_contrast_in_every_palette(self):
        self.open('-i', write_epochs(RUN), link='#search=alloc')
        self.browser.click(frame('app'))
        self.addCleanup(self.browser.devtools, 'Emulation.setEmulatedMedia', features=[])
        for name, value in [('forced-colors', 'none'), ('forced-colors', 'active'),
                            ('prefers-color-scheme', 'dark')]:
            self.browser.devtools('Emulation.setEmulatedMedia',
                                  features=[{'name': name, 'value': value}])
            styles = self.each('.frame, .key', '["color", "backgroundColor", "opacity"].map('
                                               'name => getComputedStyle(it)[name])')
            self.assertGreater(min(contrast(*style[:2]) for style in styles), 7)
            self.assertEqual({style[2] for style in styles}, {'1'})
            for function, is_warm in ('[unknown]', True), ('stall', False):
                red, _, blue = channels(self.browser.style(frame(function), 'background-color'))
                self.assertEqual((red > blue, red < blue), (is_warm, not is_warm))

    def test_markup_stays_text(self):
        names = list(map(shown, ODD_NAMES))
        self.open('-i', write_odd_names())
        self.assertEqual(self.text('title'), MARKUP + '\\033[2J')
        self.assertCountEqual(self.each('.frame.kernel', 'it.title'), names)
        self.browser.press('/' + MARKUP + ENTER)
        self.assertEqual(self.text('name'), MARKUP)
        self.assertEqual(self.each('h1 *, .frame *, #name b *', 'it.tagName'), [])
        self.open('-i', 'odd', link='#view=functions')
        self.assertCountEqual(self.functions(), names)

    def test_100000_stacks(self):
        choose = random.Random(1)
        stacks, paths = {}, [['app']]
        while len(stacks) < 100000:
            path = choose.choice(paths)[:choose.randrange(15, 40)]
            path += [f'f{choose.randrange(5000)}' for _ in range(choose.randrange(1, 9))]
            paths.append(path)
            stacks[';'.join(path)] = choose.randrange(1, 9)
        self.browser.devtools('Performance.enable', timeDomain='threadTicks')
        self.open('-i', write_stacks(stacks))
        wall = self.browser.post('/execute/async', args=[], script='''
            requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))''')
        cpu = next(metric['value'] for metric in self.browser.devtools('Performance.getMetrics')[
            'metrics'] if metric['name'] == 'TaskDuration')
        ktap.comment(f'{Path("page.html").stat().st_size / 1e6:.1f} MB were drawn after '
                     f'{wall / 1000:.2f} s, of which the main thread ran for {cpu:.2f} s')
        self.browser.click(button('Functions'))
        report = as_json('report', '-i', 'stacks', '--total', '--sort', 'self', '-n', '1')
        row, whole = report['rows'][0], report['events'][0]['weight']
        self.assertEqual(self.cells('#functions tbody')[0][:6],
                         figures(row['self'][0], whole) + figures(row['total'][0], whole))
        self.browser.click(element('more'))
        self.assertEqual(len(self.cells('#functions tbody')), 400)


if __name__ == '__main__':
    ktap.main()
