# SPDX-License-Identifier: GPL-2.0
"""wide.py ROUNDS: a fixed amount of work that reaches much of the interpreter."""

import ast
import collections
import decimal
import json
import marshal
import re
import sys
import textwrap
import zlib


def one_round(source: str) -> None:
    tree = ast.parse(source)
    zlib.decompress(zlib.compress(marshal.dumps(compile(tree, 'source', 'exec'))))
    words = collections.Counter(re.findall(r'\w+', ast.unparse(tree)))
    rows = [{'word': word.title(), 'share': count / len(words)} for word, count in words.items()]
    rows = sorted(json.loads(json.dumps(rows)), key=lambda row: (row['share'], row['word']))
    textwrap.wrap(' '.join(f'{row["word"]}={row["share"]:.3f}' for row in rows))
    str(sum(decimal.Decimal(count).sqrt() for count in words.values()))
    str(3 ** 5000 // 7 ** 1000)


def main() -> None:
    with open(textwrap.__file__, encoding='utf-8') as file:
        source = file.read()
    for _ in range(2 * int(sys.argv[1])):
        one_round(source)


if __name__ == '__main__':
    main()
