# SPDX-License-Identifier: GPL-2.0
"""KTAP for tests written with unittest: end the file with ktap.main()."""

import unittest


class Result(unittest.TestResult):
    def startTest(self, test):
        super().startTest(test)
        self.problems = []
        self.directive = ''

    def stopTest(self, test):
        super().stopTest(test)
        for problem in self.problems:
            comment(problem)
        name = test.id().removeprefix('__main__.')
        verdict = 'not ok' if self.problems else 'ok'
        print(f'{verdict} {self.testsRun} {name}{self.directive}', flush=True)

    def addError(self, test, err):
        super().addError(test, err)
        if isinstance(test, unittest.TestCase):
            self.problems.append(self.errors[-1][1])
        else:
            # From setUpClass() or the like. The exit status will tell.
            comment(self.errors[-1][1])

    def addFailure(self, test, err):
        super().addFailure(test, err)
        self.problems.append(self.failures[-1][1])

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        if err:
            self.problems.append(f'{subtest}\n{self._exc_info_to_string(err, test)}')

    def addSkip(self, test, reason):
        super().addSkip(test, reason)
        if isinstance(test, unittest.TestCase):
            self.directive = f' # SKIP {reason}'
        else:
            self.testsRun += 1
            print(f'ok {self.testsRun} {test} # SKIP {reason}')


class Runner:
    def run(self, suite):
        result = Result()
        print('KTAP version 1')
        suite(result)
        print(f'1..{result.testsRun}')
        return result


def comment(text):
    for line in text.splitlines():
        print('#', line)


def main():
    unittest.main(testRunner=Runner())
