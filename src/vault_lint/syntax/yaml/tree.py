"""YAML 1.2 as JSON-shaped values, with a span for each key and value."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from vault_lint.model.diagnostic import Route
from vault_lint.model.errors import MAX_YAML_CHARACTERS, MAX_YAML_DEPTH
from vault_lint.model.text import Span, regex

NodeStyle = Literal["plain", "single", "double", "block", "flow", "alias"]

NO_KEY = "this line is not a 'key: value' pair; it needs a colon and a space"
TAB_INDENTS = "a tab indents this line; YAML allows only spaces"
TAB_ALONE = "this blank line contains a tab; remove it"
GLUED_COMMENT = "a comment needs a space before its #"
UNDER_INDENTED = "this line continues the value above; indent it further than its key"
TOO_LONG = f"it is over the limit of {MAX_YAML_CHARACTERS:,} characters"
TOO_DEEP = f"it nests over the limit of {MAX_YAML_DEPTH} levels"
QUOTE_STYLES: dict[str, NodeStyle] = {'"': "double", "'": "single"}

_CONSTANTS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = regex(
    r"""(?P<int>[-+]?[0-9]{1,300})|(?P<based>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,300})
    |(?P<float>[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?)
    |(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))""",
    re.VERBOSE,
)


class YamlError(Exception):
    def __init__(self, message: str, start: int, end: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.span = Span(start, start if end is None else end)


class Node:
    """A value and where it stands. A collection's `children` are keyed as its value is."""

    __slots__ = ("children", "end", "key", "size", "start", "style", "value")

    def __init__(self, value: Any, start: int, end: int, style: NodeStyle) -> None:
        self.value = value
        self.start = start
        self.end = end
        self.style = style
        self.children: dict[str | int, Node] = {}
        self.key: Node | None = None  # set on the values of a mapping
        self.size = 1

    def find(self, steps: Iterable[str | int]) -> "Node | None":
        node = self
        for step in steps:
            if step not in node.children:
                return None
            node = node.children[step]
        return node

    def span_of(self, route: Route) -> Span | None:
        """The nearest place to the route that exists; None for the root, which is the whole block."""
        node = self
        for step in route.steps:
            if step not in node.children:
                break
            node = node.children[step]
        if node is self:
            return None
        # An empty value has no place of its own, and a block collection starts below its key.
        if node.key and (route.at_key or node.start == node.end):
            node = node.key
        return Span(node.start, node.end)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()


class Repeat(NamedTuple):
    """The values of a key that one mapping has twice."""

    first: Node
    again: Node


def plain_value(text: str) -> Any:
    """What an unquoted scalar means under YAML 1.2's core schema."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    number = text[0] in "+-.0123456789" and _NUMBER.fullmatch(text)
    if not number:
        return text
    if number.lastgroup in ("int", "based"):
        return int(text, 10 if number["int"] else 0)
    return float(text.replace(".", "") if number["special"] else text)


def same_value(first: Any, other: Any) -> bool:
    """Equality that tells `true` from 1, and finds .nan equal to itself."""
    return json.dumps(first, sort_keys=True) == json.dumps(other, sort_keys=True)
