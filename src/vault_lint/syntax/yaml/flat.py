"""A shortcut for frontmatter that can be read line by line, as Obsidian, people and YAML libraries write it.

It takes nested mappings and lists, comments, wrapped text, and one level of `[…]` or `{…}`. That is several
times faster than composing ruamel.yaml's events, and avoids importing that library in a commit. Anything
else, and every mistake, is left to the library, and a property test checks that both agree.
"""

import re
from typing import Any, NamedTuple

from vault_lint.model.errors import MAX_YAML_DEPTH
from vault_lint.model.text import regex
from vault_lint.syntax.properties import may_name_a_file
from vault_lint.syntax.yaml.tree import QUOTE_STYLES, Node, plain_value

_MAX_CHARACTERS = 50_000  # too few to hold more values than the limit allows
_KEY = r"""(?P<key>\w[\w ./-]{0,99}+(?<!\ )|"[^"\\\n]{1,99}+"|'[^'\n]{1,99}+'):"""
# Text continues on a line that is indented further than its key, or than its dash if it has no key.
_WRAP = r"\n(?P=indent)(?(dash)(?(key)\ \ ))\ ++(?=[^\n\#:])"
_LINE = regex(
    rf"""(?P<indent>\ *+)(?P<dash>-(?:\ |(?=\n)))?(?:{_KEY}(?=[\ \n]))?\ *+(?:
        (?P<scalar>
            (?:[^\n\-?:,\[\]{{}}\#&*!|>'"%@`]|-(?=\w))
                (?>[^\n\ :]++|:(?=[^\n\ ])|\ ++(?=[^\n\#:])|{_WRAP})*+
          | "(?>[^"\\\n]++|{_WRAP})*+"
          | '(?>[^'\n]++|''|{_WRAP})*+'
        )
      | (?P<flow>\[[^\n]*\]|\{{[^\n]*\}})
    )?\ *+(?:\#(?<![^\ \n]\#)[^\n]*+)?\n
    | (?P<other>.)""",
    re.VERBOSE,
)
_FLOW_ITEM = regex(
    rf"""\ *+(?:{_KEY}\ ++)?
    (?P<scalar>\w(?>[^\ ,\[\]{{}}:\#?]++|:(?=[\w/])|\ ++(?=\w))*+|"[^"\\]*+"|'[^']*+')\ *+(?:,|\Z)""",
    re.VERBOSE,
)


class Flat(NamedTuple):
    properties: dict[str, Any]
    bracketed: list[Node]  # the strings that may be links or paths
    tags: list[Node]


class _NotSimpleError(Exception):
    """Only the library can tell what the text means, or what is wrong with it."""


def read_flat(source: str, offset: int) -> Flat | None:
    """The properties, or None unless all of `source` is that simple. Line ends must be LF."""
    if len(source) > _MAX_CHARACTERS or not source.replace("\n", "").isprintable():
        return None
    flat = Flat({}, [], [])
    try:
        _read_lines(source, offset, flat)
    except _NotSimpleError:
        return None
    return flat


def _read_lines(source: str, offset: int, flat: Flat) -> None:
    # The open collections, each with its depth. A list is one deeper than a key in the same column,
    # because its dashes need not be indented.
    stack: list[tuple[int, Any]] = [(0, flat.properties)]
    empty: str | int | None = None  # the last key or index, if it has no value yet
    in_tags = False
    for line in _LINE.finditer(source):
        indent, dash, key, scalar, flow, other = line.groups()
        if not (dash or key):
            if scalar or flow or other:
                raise _NotSimpleError
            continue
        depth = 2 * len(indent) + bool(dash)
        if depth > stack[-1][0] and empty is not None and len(stack) < MAX_YAML_DEPTH - 2:
            nested: Any = [] if dash else {}
            stack[-1][1][empty] = nested
            stack.append((depth, nested))
        while depth < stack[-1][0]:
            stack.pop()
        open_depth, collection = stack[-1]
        if depth != open_depth:
            raise _NotSimpleError
        if not key:
            slot: str | int = len(collection)
            collection.append(None)
        elif dash:
            collection.append({})
            collection = collection[-1]
            stack.append((depth + 3, collection))
            slot = _name(key, collection)
        else:
            slot = _name(key, collection)
            if not depth:
                in_tags = slot.lower() == "tags"
        is_tag = in_tags and (not depth if key else len(stack) == 2)
        if scalar:
            collection[slot], empty = _scalar(line, offset, is_tag, flat), None
        elif flow:
            collection[slot], empty = _flow(line, offset, is_tag and not depth, flat), None
        else:
            collection[slot], empty = None, slot


def _name(key: str, mapping: dict[str, Any]) -> str:
    name = key[1:-1] if key[0] in QUOTE_STYLES else key
    if name in mapping:
        raise _NotSimpleError
    return name


def _flow(line: re.Match[str], offset: int, are_tags: bool, flat: Flat) -> Any:
    start, end = line.span("flow")
    is_list = line.string[start] == "["
    items: list[Any] = []
    mapping: dict[str, Any] = {}
    position = start + 1
    while position < end - 1:
        item = _FLOW_ITEM.match(line.string, position, end - 1)
        if not item or is_list == bool(item["key"]):
            raise _NotSimpleError
        if is_list:
            items.append(_scalar(item, offset, are_tags, flat))
        else:
            mapping[_name(item["key"], mapping)] = _scalar(item, offset, False, flat)
        position = item.end()
    return items if is_list else mapping


def _scalar(match: re.Match[str], offset: int, is_tag: bool, flat: Flat) -> Any:
    text = match["scalar"]
    if "\n" in text:
        text = " ".join([line.strip(" ") for line in text.split("\n")])
    if not is_tag and text[0] not in QUOTE_STYLES and "." not in text[-11:-1]:
        return plain_value(text)
    style = QUOTE_STYLES.get(text[0], "plain")
    if style == "plain":
        value = plain_value(text)
    else:
        value = text[1:-1].replace("''", "'") if style == "single" else text[1:-1]
    is_bracketed = isinstance(value, str) and (value.startswith("[") or may_name_a_file(value))
    if is_bracketed or is_tag:
        node = Node(value, offset + match.start("scalar"), offset + match.end("scalar"), style)
        if is_bracketed:
            flat.bracketed.append(node)
        if is_tag:
            flat.tags.append(node)
    return value
