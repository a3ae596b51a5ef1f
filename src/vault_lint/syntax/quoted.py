"""YAML and JSON strings: how text is escaped in them, and where each character stands in the source."""

import json
import re
from collections.abc import Callable

from vault_lint.model.note import Quoting, Symbol
from vault_lint.model.plan import Edit
from vault_lint.model.text import regex
from vault_lint.syntax.yaml.tree import Node

_ESCAPE = regex(
    r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|x..|u....|U........|(?P<line_break>\r\n?|\n)[ \t]*|.)", re.DOTALL
)

_ANCHOR_AND_TAG = regex(r"(?>[&!]\S*+\s++(?>#[^\r\n]*+\s++)*+)++")
_ENDS_PLAIN_YAML = regex(r": |:$| #|\n")


def quoting_of(node: Node) -> Quoting:
    style = node.style
    return "" if style == "flow" or style == "alias" else style


def escaped(text: str, quoting: Quoting) -> str:
    """Text as it must be written inside a YAML or JSON string."""
    if quoting == "single":
        return text.replace("'", "''")
    return json.dumps(text, ensure_ascii=False)[1:-1] if quoting in ("double", "json") else text


def offsets_in_source(value: str, text: str, start: int, end: int, quoting: Quoting) -> Callable[[int], int]:
    """Map offsets in `value` to offsets in `text`, where `text[start:end]` spells it, quotes included."""
    is_quoted = quoting in ("single", "double", "json")
    end -= is_quoted
    if quoting and (before := _ANCHOR_AND_TAG.match(text, start, end + is_quoted)):
        start = before.end()
    if quoting == "block":
        start = text.find("\n", start, end) + 1 or start
    elif is_quoted:
        start = text.index("'" if quoting == "single" else '"', start) + 1
    if text.endswith(value, start, end) and (not is_quoted or end - start == len(value)):
        return (end - len(value)).__add__
    has_escapes = quoting in ("double", "json")
    offsets = []
    position = start
    for character in value:
        while position < end:
            escape = _ESCAPE.match(text, position, end) if has_escapes else None
            if escape and escape["line_break"]:
                position = escape.end()
            elif text[position] in " \t\r\n" and not character.isspace():
                position += 1  # indentation, or a line break that was folded away
            else:
                break
        offsets.append(position)
        if position < end:
            position = escape.end() if escape else position + 1 + (quoting == "single" and character == "'")
    offsets.append(position)
    return offsets.__getitem__


def offsets_of(node: Node, text: str) -> Callable[[int], int]:
    """Map offsets in the node's string to offsets in the text that it was parsed from."""
    return offsets_in_source(node.value, text, node.start, node.end, quoting_of(node))


def in_query(text: str, quote: str, quoting: Quoting) -> str | None:
    """`text` as part of a query's string, which may itself be part of a YAML or JSON string."""
    if quote:
        text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return None if quoting == "plain" and _ENDS_PLAIN_YAML.search(text) else escaped(text, quoting)


def renamed_symbol(path: str, text: str, symbol: Symbol, name: str, is_keyword: bool = False) -> Edit | None:
    """The edit to `text` that gives the symbol a new name; None if the name cannot be written there."""
    start, syntax, quote = symbol.start, symbol.syntax, ""
    is_bare = name.isidentifier()
    if syntax == "field":
        is_bare = name[:1].isalpha() and name.replace("-", "_").isidentifier() and not is_keyword
    if syntax in ('"', "'"):
        quote = syntax
    elif syntax != "text" and not is_bare:
        name = f"[{json.dumps(name, ensure_ascii=False)}]"
        if text.endswith(".", 0, start):
            start -= 1
        else:
            name = ("row" if syntax == "field" else "note") + name
    written = in_query(name, quote, symbol.quoting)
    return None if written is None else Edit(path, start, symbol.end, written)
