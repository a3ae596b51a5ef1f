"""Add to a JSON file without changing a byte of what it has."""

import json
import re
from collections.abc import Sequence
from typing import Any

from vault_lint.model.text import line_end

_BETWEEN = re.compile(r"[\ufeff\s,:]*")
_decode = json.JSONDecoder().raw_decode


def _next_token(text: str, offset: int) -> int:
    return gap.end() if (gap := _BETWEEN.match(text, offset)) else offset


def _member(text: str, start: int, key: str) -> int | None:
    """Return where the key's value starts, in the object at `start`. Of duplicate keys, the last counts."""
    found, offset = None, _next_token(text, start + 1)
    while text[offset] != "}":
        name, offset = _decode(text, offset)
        offset = _next_token(text, offset)
        found = offset if name == key else found
        offset = _next_token(text, _decode(text, offset)[1])
    return found


def with_addition(text: str, keys: Sequence[str], value: Any) -> str:
    """Return the text with `value` added at `keys`. If a list is there, `value`'s items are appended.

    The text must be JSON. Raises ValueError if something else is in the way.
    """
    start = _next_token(text, 0)
    for depth, key in enumerate(keys):
        if text[start] != "{":
            raise ValueError(key)
        if (inner := _member(text, start, key)) is None:
            for outer in reversed(keys[depth:]):
                value = {outer: value}
            return _append(text, start, depth, value)
        start = inner
    if text[start] != "[":
        raise ValueError(keys[-1])
    return _append(text, start, len(keys), value)


def _append(text: str, start: int, depth: int, members: Any) -> str:
    """Put the members at the end of the object or list at `start`."""
    close = _decode(text, start)[1] - 1
    end = len(text[:close].rstrip())
    unit = indented[1] if (indented := re.search(r"\n([ \t]+)\S", text)) else "  "
    lines = json.dumps(members, indent=unit).split("\n")[1:-1]
    added = "," * (end > start + 1) + "".join(f"\n{unit * depth}{line}" for line in lines)
    if "\n" not in text[end:close]:
        added += "\n" + unit * depth
    return text[:end] + added.replace("\n", line_end(text)) + text[end:]
