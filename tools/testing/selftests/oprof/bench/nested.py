# SPDX-License-Identifier: GPL-2.0
"""nested.py LENGTH: a loop under 20 Python frames, each of a function of its own."""

import sys
from typing import Any

FRAMES = 20


def spin(turns: int) -> None:
    for _ in range(turns):
        pass


def main() -> None:
    # The module, main() and spin() are three of them.
    names: dict[str, Any] = {'handle_step_0': spin}
    for step in range(1, FRAMES - 2):
        source = f'def handle_step_{step}(turns):\n    handle_step_{step - 1}(turns)\n'
        exec(compile(source, __file__, 'exec'), names)
    names[f'handle_step_{FRAMES - 3}'](2_000_000 * int(sys.argv[1]))


if __name__ == '__main__':
    main()
