"""A property's value as a message quotes it, and what else its writer may have meant by it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from vault_lint.model.dates import iso_spelling

# Without quotes, 007 would lose its zeros, and a long number its last digits.
_NUMBER_OR_BOOLEAN = r"-?(?!.{17})(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?|true|True|TRUE|false|False|FALSE"


def respellings(typed: Any) -> Iterator[Any]:
    """The text itself, and the number, boolean or ISO date that it clearly means."""
    from vault_lint.syntax.yaml.tree import plain_value

    if isinstance(typed, str):
        yield typed
        if re.fullmatch(_NUMBER_OR_BOOLEAN, typed):
            yield plain_value(typed)
        if date := iso_spelling(typed):
            yield date


def is_single_item(typed: str) -> bool:
    """Whether the text is clearly one list item, unlike `a, b` or `-a -b`."""
    if re.fullmatch(r"\[\[[^\[\]]++\]\]", typed):
        return True
    return bool(typed.strip()) and not re.search(r"[,;\n]|\A[-\[]|\]\].*\[\[", typed)


def shown(value: Any) -> str:
    """A property's value as a message quotes it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    if isinstance(value, str):
        return f"'{value}'" if len(value) <= 60 else f"'{value[:57]}…'"
    return "empty" if value is None else json.dumps(value)
