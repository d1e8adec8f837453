#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The page of oprof diff, in Chromium."""

from pathlib import Path

import ktap
from naming import oprof
from paging import PageCase, button, element, frame
from timed_inputs import RUN, write_epochs
from viewing import MARKUP, as_json, refusal, write_stacks

# Between the two, the command, a copy's suffix and a function's arguments change.
OLD = {'app;main;load;parse.isra.0': 3000, 'app;main;sort(list);less': 6000, 'app;main;log': 200,
       'app;main;gone': 790, 'app;main;rare': 10}
NEW = {'app2;main;load;parse': 2010, 'app2;main;load;parse.part.1;parse': 1000,
       'app2;main;sort(array);less': 1500, 'app2;main;log': 400, 'app2;main;rare': 6}


def in_shares(row):
    old, new = (row[age]['percent'] for age in ('old', 'new'))
    return [f'{old:.2f}%', f'{new:.2f}%', f'{new - old:+.2f}' + '~' * row['noise']]


def in_events(row):
    new = row['new']['weight']
    return [f'{new - row["change"]:,}', f'{new:,}', f'{row["change"]:+,}' + '~' * row['noise']]


class Differences(PageCase):
    def compare(self, *arguments, link=''):
        oprof('diff', *arguments, '--html', 'page.html')
        self.browser.open(Path('page.html'), link)

    def inputs(self):
        return write_stacks(OLD, 'old'), write_stacks(NEW, 'new')

    def assert_totals_are_the_diff(self, figures, *arguments):
        rows = as_json('diff', '--total', *arguments)['rows']
        self.assertCountEqual([cells[3:] for cells in self.cells('#functions tbody')], [
            [*figures(row), f'{row["function"]} {row["image"]}'] for row in rows])

    def test_the_table_is_the_diff(self):
        self.compare(*self.inputs(), link='#view=functions')
        self.assertIn('The whole fell by 51%', self.text('warnings'))
        self.assert_totals_are_the_diff(in_shares, 'old', 'new')
        self.assertEqual([cells[:3] for cells in self.cells('#functions tbody')[:5]],
                         list(map(in_shares, as_json('diff', 'old', 'new')['rows'])))
        self.browser.type(element('compare'), 'Compare a')
        self.assert_totals_are_the_diff(in_events, '--absolute', 'old', 'new')
        self.assertEqual(self.functions()[:2], ['less', 'gone'])

    def test_a_time_against_the_rest(self):
        arguments = '--absolute', '--time', '0.2-0.3', write_epochs(RUN)
        self.compare(*arguments, link='#view=functions')
        self.assert_totals_are_the_diff(in_events, *arguments)
        self.assertEqual(self.functions()[0], 'stall')

    def colours(self):
        return dict(self.each('.frame', '[it.title, it.classList[1]]'))

    def test_colours_and_widths(self):
        self.compare(*self.inputs())
        self.assertEqual([self.colours()[name] for name in ('load', 'less', 'main')],
                         ['rose', 'fell', 'same'])
        self.compare('--absolute', 'old', 'new')
        self.assertEqual([self.colours()[name] for name in ('load', 'less', 'log')],
                         ['same', 'fell', 'rose'])
        self.assertNotIn('gone', self.colours())
        self.browser.type(element('width'), 'Widths: o')
        self.assertLessEqual({('gone', 0, 8), ('sort(..)', 40, 60)}, set(self.frames()))
        self.browser.click(frame('gone'))
        self.assertEqual(self.details()[1]['Total'],
                         {'Old': '790,000', 'New': '0', 'Change': '-790,000'})

    def test_the_table_leads_to_a_function_that_is_gone(self):
        self.compare(*self.inputs(), link='#view=functions')
        self.browser.click(button('gone'))
        self.assertEqual(self.text('name'), 'gone in [kernel]')

    def test_different_events_have_only_shares(self):
        self.compare(write_stacks({'a;f': 1}, MARKUP.replace('/', '')),
                     write_stacks({'a;f': 5}, event='faults'), link='#compare=absolute')
        self.assertEqual(self.details()[1]['Total']['Old'], '100.00%')
        self.assertEqual(self.text('summary'), '1 sample \u2192 5 samples, of different events.')
        self.assertEqual(self.text('title'), MARKUP.replace('/', '') + ' => stacks')

    def test_nothing_is_cut_off_at_400_pixels(self):
        self.browser.resize(400, 700)
        for view in 'flame', 'functions':
            self.compare('--absolute', *self.inputs(), link=f'#view={view}')
            self.assertEqual(self.cut_off(), [])

    def test_refusals(self):
        old, new = self.inputs()
        self.assertIn('would be overwritten', refusal('diff', old, new, '--html', old))
        self.assertIn('cannot create absent/x', refusal('diff', old, new, '--html', 'absent/x'))
        self.assertIn('--html does not go with', refusal('diff', old, new, '--html=-', '-b', 'cpu'))


if __name__ == '__main__':
    ktap.main()
