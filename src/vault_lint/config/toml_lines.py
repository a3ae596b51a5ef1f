"""Find a key's line in valid TOML.

tomllib keeps no positions, so this searches for the shortest start of the text that has the key.
"""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

Steps = tuple[str | int, ...]

_TOKEN = re.compile(
    r'''"""(?>[^"\\]|\\.|"(?!""))*+"{3,5} | '{3}.*?'{3,5} | "(?>[^"\\]|\\.)*+" | '[^']*+'
    | \#[^\n]*+ | [\[\]{}\n]''',
    re.VERBOSE | re.DOTALL,
)


def line_of(text: str, steps: Steps) -> int:
    """The line on which the key, table or list item at `steps` starts."""
    text += "\n"
    cuts = list(_cuts(text))
    index = bisect_left(cuts, True, key=lambda cut: _has(tomllib.loads(text[: cut[0]] + cut[1]), steps))
    return text.count("\n", 0, cuts[index - 1][0]) + 1 if index else 1


def _cuts(text: str) -> Iterator[tuple[int, str]]:
    """The end of each line that ends outside a string, with the brackets that would close it there."""
    closers = ""
    for token in _TOKEN.finditer(text):
        if token[0] == "\n":
            yield token.end(), closers
        elif token[0] in ("[", "{"):
            closers = ("]" if token[0] == "[" else "}") + closers
        elif token[0] in ("]", "}"):
            closers = closers[1:]


def _has(value: Any, steps: Steps) -> bool:
    try:
        for step in steps:
            value = value[step]
    except LookupError:
        return False
    return True
