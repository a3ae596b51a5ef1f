"""TOML frontmatter as the tree that YAML gives. tomllib has the values, and a scan finds their spans."""

import datetime
import re
import tomllib
from typing import Any

from vault_lint.model.errors import MAX_YAML_CHARACTERS, MAX_YAML_DEPTH
from vault_lint.model.hints import explain_toml_error
from vault_lint.model.text import regex
from vault_lint.syntax.yaml.tree import QUOTE_STYLES, TOO_DEEP, TOO_LONG, Node, YamlError

_GAP = regex(r"(?>[\s,]++|#[^\n]*+)*+")
_QUOTED = r""""(?>[^"\\]|\\.)*+"|'[^']*+'"""
_KEY = regex(rf"[ \t]*+([\w-]++|{_QUOTED})[ \t]*+(\.)?")
_LONG = r"""\"{3}(?>[^"\\]|\\.|"(?!""))*+"{3,5}|'{3}.*?'{3,5}"""
_BARE = r"[^\s,\]}#]++(?: \d[^\s,\]}#]*+)?"  # a space may part a date from its time
_SCALAR = regex(f"{_LONG}|{_QUOTED}|{_BARE}", re.DOTALL)


def parse_toml(text: str, offset: int = 0) -> Node:
    """The tree of the TOML, with spans shifted by `offset`. Dates become text, as in YAML."""
    if len(text) > MAX_YAML_CHARACTERS:
        raise YamlError(TOO_LONG, offset)
    try:
        root = _tree(tomllib.loads(text), offset, 0)
    except tomllib.TOMLDecodeError as error:
        line, cause = explain_toml_error(text, error)
        start = sum(len(above) + 1 for above in text.split("\n")[: max(line - 1, 0)])
        start = min(start, len(text.rstrip()))
        raise YamlError(f"it is not valid TOML: {cause}", offset + start, offset + start + 1) from None
    except (RecursionError, ValueError):
        raise YamlError("it nests too deeply, or has too long a number", offset) from None
    _Scan(text, offset).document(root)
    root.end = offset + len(text)
    return root


def _tree(value: Any, at: int, depth: int) -> Node:
    if depth > MAX_YAML_DEPTH:
        raise YamlError(TOO_DEEP, at)
    if not isinstance(value, dict | list):
        is_date = isinstance(value, datetime.date | datetime.time)
        return Node(value.isoformat() if is_date else value, at, at, "plain")
    node = Node(value, at, at, "block")
    for step in list(value) if isinstance(value, dict) else range(len(value)):
        child = node.children[step] = _tree(value[step], at, depth + 1)
        value[step] = child.value
    return node


class _Scan:
    """Gives each node its place, in text that is known to be valid."""

    def __init__(self, text: str, offset: int) -> None:
        self._text, self._offset, self._at = text, offset, 0
        self._opened: dict[int, int] = {}  # how many tables each [[list]] has so far, by its node's id

    def _next(self) -> str:
        gap = _GAP.match(self._text, self._at)
        self._at = gap.end() if gap else self._at
        return self._text[self._at : self._at + 1]

    def document(self, root: Node) -> None:
        table = root
        while sign := self._next():
            if sign != "[":
                self._pair(table)
                continue
            brackets = 1 + self._text.startswith("[[", self._at)
            start, self._at = self._at, self._at + brackets
            table = self._key(root)
            self._at += brackets
            if brackets == 2:
                self._opened[id(table)] = self._opened.get(id(table), 0) + 1
                table = self._latest(table)
            table.start, table.end = self._offset + start, self._offset + self._at

    def _latest(self, node: Node) -> Node:
        return node.children[self._opened[id(node)] - 1] if id(node) in self._opened else node

    def _key(self, node: Node) -> Node:
        while key := _KEY.match(self._text, self._at):
            name = next(iter(tomllib.loads(f"{key[1]}=0"))) if key[1][0] in QUOTE_STYLES else key[1]
            node, self._at = self._latest(node).children[name], key.end()
            if node.key is None:
                node.start, node.end = (self._offset + edge for edge in key.span(1))
                node.key = Node(name, node.start, node.end, QUOTE_STYLES.get(key[1][0], "plain"))
            if not key[2]:
                break
        return node

    def _pair(self, table: Node) -> None:
        node = self._key(table)
        self._at += 1
        self._value(node)

    def _value(self, node: Node) -> None:
        sign = self._next()
        node.start = self._offset + self._at
        if sign in "[{":
            node.style, items = "flow", iter(node.children.values())
            self._at += 1
            while self._next() not in "]}":
                if sign == "{":
                    self._pair(node)
                else:
                    self._value(next(items))
            self._at += 1
        elif scalar := _SCALAR.match(self._text, self._at):
            node.style, self._at = QUOTE_STYLES.get(sign, "plain"), scalar.end()
        node.end = self._offset + self._at
