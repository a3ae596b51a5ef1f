"""Name what is wrong with invalid frontmatter, and repair it where the parser confirms the result."""

import re
from itertools import accumulate
from typing import Any, NamedTuple

from vault_lint.model.diagnostic import Safety
from vault_lint.model.errors import MAX_REPAIRED_CHARACTERS
from vault_lint.model.text import Lines, regex
from vault_lint.syntax.yaml import parse_yaml
from vault_lint.syntax.yaml.mistakes import MistakeFinder
from vault_lint.syntax.yaml.tree import Node, Repeat, YamlError, same_value

_TAB_WIDTHS = (2, 4, 8)
_COMMENT = regex(r"(?<!\S)#")


class Repair(NamedTuple):
    source: str
    changed_lines: int
    properties: dict[str, Any]
    safety: Safety


def first_mistake(source: str, offset: int, error: YamlError) -> YamlError:
    """The mistake that led to the parser's error, or that error if none is found at or above it."""
    if len(source) > MAX_REPAIRED_CHARACTERS or "limit of" in error.message:
        return error
    mistakes, lines = MistakeFinder(source).mistakes, Lines(source)
    if not mistakes or mistakes[0].entry_line >= lines.position(error.span.start - offset)[0]:
        return error
    line = lines.span(mistakes[0].line + 1)
    start = offset + max(line.end - mistakes[0].from_end, line.start)
    return YamlError(mistakes[0].message, start, start + 1)


def made_valid(source: str) -> Repair | None:
    """The repaired block, or the block as it is if it is valid."""
    root = _mapping([source], None)
    return Repair(source, 0, root.value, "safe") if root else repair_yaml(source)


def repair_yaml(source: str) -> Repair | None:
    """The repaired block. None if a mistake has no repair, or if the result depends on a tab's width.

    A block with a template's statements is not YAML until they have run, so it has no repair.
    """
    if len(source) > MAX_REPAIRED_CHARACTERS or "<%" in source or "{%" in source:
        return None
    widths = _TAB_WIDTHS if "\t" in source else _TAB_WIDTHS[:1]
    repairs = [repair for width in widths if (repair := _confirmed(source, MistakeFinder(source, width)))]
    if repairs and all(same_value(repair.properties, repairs[0].properties) for repair in repairs):
        return repairs[0]
    return None


def _confirmed(source: str, finder: MistakeFinder) -> Repair | None:
    """The finder's repair, if it parses and keeps every key, item and repaired value that was typed."""
    safeties = {mistake.safety for mistake in finder.mistakes}
    lines = [line + end for line, end in zip(finder.lines, finder.line_ends, strict=True)]
    repeats: list[Repeat] = []
    root = None if None in safeties else _mapping(lines, repeats)
    if root is None or not all(same_value(first.value, again.value) for first, again in repeats):
        return None
    nodes = [node for top in (root, *(again for _, again in repeats)) for node in top.walk()]
    if finder.entries != len(repeats) + sum(len(node.children) for node in nodes if node.style == "block"):
        return None
    starts = [0, *accumulate(map(len, lines))]
    found = {node.start: node.value for node in nodes if node.end > node.start}
    if not all(
        same_value(found.get(starts[line] + column), value) for (line, column), value in finder.values.items()
    ):
        return None
    if repeats:
        _remove_repeats(lines, repeats)
        if (left := _mapping(lines, None)) is None or not same_value(left.value, root.value):
            return None
    typed = re.findall(r"[^\r\n]*+(?:\r\n?|\n)", source)
    changed = sum(old != new for old, new in zip(typed, lines, strict=True))
    return Repair("".join(lines), changed, root.value, "unsafe" if "unsafe" in safeties else "safe")


def _mapping(lines: list[str], repeats: list[Repeat] | None) -> Node | None:
    try:
        root = parse_yaml("".join(lines), strict=True, repeats=repeats)
    except YamlError:
        return None
    return root if root and isinstance(root.value, dict) else None


def _remove_repeats(lines: list[str], repeats: list[Repeat]) -> None:
    """Remove the repeated keys. Their comments stay, each on a line of its own."""
    source = "".join(lines)
    places = Lines(source)
    for _, again in repeats:
        assert again.key
        parts = (part for node in again.walk() for part in (node.key, node))
        scalars = [part for part in parts if part and not part.children and part.end > part.start]
        end = max(again.end if again.style == "flow" else 0, *(node.end for node in scalars))
        (first, column), (last, _) = places.position(again.key.start), places.position(end - 1)
        for number in range(first, last + 1):
            span, line = places.span(number), lines[number - 1]
            marks = (mark.start() for mark in _COMMENT.finditer(source, *span))
            comment = next(
                (at for at in marks if not any(node.start <= at < node.end for node in scalars)), None
            )
            lines[number - 1] = (
                "" if comment is None or not line else " " * (column - 1) + line[comment - span.start :]
            )
