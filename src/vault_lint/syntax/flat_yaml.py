"""A shortcut for frontmatter as Obsidian writes it: one-line values, and lists of them.

It takes a fifth of the time of composing ruamel.yaml's events, and spares a commit that library's
import. Anything else is left to the library, and a property test holds the two equal.
"""

import re
from typing import Any, NamedTuple

from vault_lint.syntax.yaml_tree import Node, NodeStyle, plain_value

_MAX_CHARACTERS = 10_000
_QUOTED = r"""(?:"[^"\\\n]*+"|'[^'\n]*+')"""
_SCALAR = rf"\w(?>[^\n :]++|:(?=[^\n ])|\ ++(?=[^\n\#:]))*+|{_QUOTED}"
_FLOW_SCALAR = rf"\w[\w./-]*+(?>\ ++[\w./-]++)*+|{_QUOTED}"
_ITEM_TAIL = rf"-(?:\ ++(?:{_SCALAR}))?\ *+\n"
_ENTRY = re.compile(
    rf"""(?P<key>[^\W\d][\w -]{{0,99}}+(?<!\ )):(?:
        \ ++(?P<scalar>{_SCALAR})
      | \ ++\[(?P<flow>(?>(?:{_FLOW_SCALAR})(?:,\ *+(?!\])|(?=\])))*+)\]
      | \ *+\n(?P<block>(?P<indent>\ *+){_ITEM_TAIL}(?>(?P=indent){_ITEM_TAIL})*+)
      |
    )(?(block)|\ *+\n)\n*+""",
    re.VERBOSE,
)
_ITEMS = {"flow": re.compile(f"({_FLOW_SCALAR})"), "block": re.compile(r"- *+([^\n]*(?<! )|)")}
_QUOTE_STYLES: dict[str, NodeStyle] = {'"': "double", "'": "single"}


class Flat(NamedTuple):
    properties: dict[str, Any]
    bracketed: list[Node]  # the strings that may be links
    tags: list[Node]


def read_flat(source: str, offset: int) -> Flat | None:
    """None unless all of `source` is that simple. Line ends must be LF."""
    if len(source) > _MAX_CHARACTERS or not source.replace("\n", "").isprintable():
        return None
    flat = Flat({}, [], [])
    position = 0
    while position < len(source):
        entry = _ENTRY.match(source, position)
        if not entry or entry["key"] in flat.properties:
            return None
        key, shape, position = entry["key"], entry.lastgroup, entry.end()
        if shape == "key":
            flat.properties[key] = None
        elif shape == "scalar":
            flat.properties[key] = _value(flat, key, entry[shape], offset + entry.start(shape))
        else:
            assert shape
            items = _ITEMS[shape].finditer(source, *entry.span(shape))
            flat.properties[key] = [_value(flat, key, item[1], offset + item.start(1)) for item in items]
    return flat


def _value(flat: Flat, key: str, written: str, start: int) -> Any:
    style = _QUOTE_STYLES.get(written[:1], "plain")
    value = plain_value(written) if style == "plain" else written[1:-1]
    if style != "plain" and value.startswith("["):
        flat.bracketed.append(Node(value, start, start + len(written), style))
    if value and key.lower() == "tags":
        flat.tags.append(Node(value, start, start + len(written), style))
    return value
