"""Find a note's leaves, asking markdown-it-py only about regions where context could change the answer.

One pattern recognises the blocks that can mean only one thing: unindented headings, fences,
comments, rules, and the tables, quotes, paragraphs and lists whose lines and neighbours are as plain.
A property test checks that the result equals `leaves_of_whole`.
"""

import re

from vault_lint.model.text import regex
from vault_lint.syntax.facts import new_tuple
from vault_lint.syntax.markdown.leaves import (
    ATX_HEADING,
    DELIMITER_ROW,
    FENCE_OPENING,
    IN_LIST_ITEM,
    LIST_MARKER,
    Leaf,
)

# A line that opens no block but a paragraph, and interrupts none.
_PLAIN_LINE = r"""(?:
    [^\s\#>\-+*_=`~$%<\[|:0-9]
  | %%(?=[^%\n]*+%)
  | \[(?=\[|[^\]\n\\]*+\][^:])
  | [*_]{1,3}[^\s*_]
  | \#[^\s\#]
  | `[^`\n]
  | [0-9]++(?![.)])
  | \$[0-9]
  | <https?:
  | <(?:span|a|b|i|em|img|sub|sup|kbd|mark)(?>\ [a-z-]++="[^"\n]*+")*+>[ \t]*+\S
)[^\n]*+"""
# What stands before each line of a list: a marker, or only indentation if the item continues.
_LIST_PREFIX = rf"(?:\n?{LIST_MARKER}|\n[ \t]{{1,15}}+[-*+])\ {{1,4}}+|\n[ \t]*+"
_ITEM = regex(rf"{LIST_MARKER} ++([^\n]*+(?>\n(?![ \t]*+{LIST_MARKER} )[^\n]*+)*+)")
_ROW = regex(r"[^\n]++")
_QUOTED = regex(r"> (?:(?P<callout>\[![^\n]*+)|(?P<paragraph>[^\n]++(?>\n> [^\n]++)*+))")
_BEFORE_BLANK_LINE = r"(?=\Z|\n[ \t]*+(?:\n|\Z))"
_COMMENT_OPENING = r"%%[^%\n]*+\n"
_INTERRUPTION = rf"{ATX_HEADING}|<!--|{_COMMENT_OPENING}|{FENCE_OPENING}|[-*+]\ {{1,4}}+\*{{0,3}}+[^\s\-*|:]"
_PARAGRAPH_END = rf"(?=\Z|\n(?:[ \t]*+(?:\n|\Z)|{_INTERRUPTION}))"
# Blank lines, rules, and comments that suppress nothing: no fact can come of them, so they need no leaf.
_SILENCE = rf"""(?>
    [ \t]*+\n
  | ---++\n
  | <!(?=--(?!\s*+vault-lint))(?>[^-]++|-(?!->))*+-->\n
  | %%(?![ \t]*+vault-lint)[^%\n\[\#<^]*+%%[ ]*+\n(?=\n|{ATX_HEADING})
)*+"""
_PLAIN_BLOCK = regex(
    rf"""{_SILENCE}(?:
        (?P<paragraph>(?>\n?{_PLAIN_LINE})++){_PARAGRAPH_END}
      | (?P<heading>{ATX_HEADING})
      | (?P<list>(?>(?:{_LIST_PREFIX}){_PLAIN_LINE})+)
            (?=[ \t\n]*+\Z|\n(?:(?>[ \t]*+\n)++\S|{_INTERRUPTION}|[0-9]{{1,9}}[.)]\ ))
      | (?P<html><!(?=--)(?>[^-]++|-(?!->))*+-->[^\n]*+)
      | (?P<comment>{_COMMENT_OPENING}(?>[^%]++|%(?!%))*+%%)(?![^\n])
      | (?P<fence>{FENCE_OPENING})
      | (?P<table>\|[^\n]*+\n(?=\|[^\n-]*+-){DELIMITER_ROW}(?>\n\|[^\n]*+)*+){_BEFORE_BLANK_LINE}
      | (?P<quote>(?=>)(?>>\ \[![^\n]*+)?(?>\n?>\ (?!\\?\[!|!\[){_PLAIN_LINE}|\n>\ ?(?![^\n]))*+)
            {_BEFORE_BLANK_LINE}
      | (?P<rest>)
    )""",
    re.VERBOSE,
)
# After a blank line, an unindented line is inside no list, quote or paragraph.
_FRESH_LINE = regex(r"\n[ \t]*+\n(\S[^\n]*+)")
_FENCE_CLOSING = regex(r"\n {0,3}(`{3,}+|~{3,}+)[ \t]*+(?![^\n])")


def leaves_of_whole(text: str, start: int) -> list[Leaf]:
    from vault_lint.syntax.markdown.blocks import parse_region

    return parse_region(text, start, len(text))[0]


def find_leaves(text: str, position: int) -> list[Leaf]:
    """The leaves from `position` on. Line ends must be LF."""
    leaves: list[Leaf] = []
    size = len(text)
    while position < size:
        block = _PLAIN_BLOCK.match(text, position)
        assert block and block.lastgroup
        kind = block.lastgroup
        start, end = block.span(kind)
        if kind == "list":
            for item in _ITEM.finditer(text, start, end):
                leaves.append(new_tuple(Leaf, ("paragraph", *item.span(1), IN_LIST_ITEM, True)))
        elif kind == "table":
            header, _, *rows = _ROW.finditer(text, start, end)
            leaves.append(Leaf("row", *header.span(), header.end()))
            leaves += [new_tuple(Leaf, ("row", *row.span(), end, False)) for row in rows]
        elif kind == "quote":
            for part in _QUOTED.finditer(text, start, end):
                leaves.append(new_tuple(Leaf, (part.lastgroup, part.start() + 2, part.end(), end, True)))
        elif kind == "rest":
            end = _ask_parser(text, start, leaves) - 1 if start < size else size
        else:
            if kind == "fence":
                kind, end = "code", _fence_end(text, block[kind], end)
            leaves.append(new_tuple(Leaf, (kind, start, end, end, False)))
        position = end + 1
    return leaves


def _fence_end(text: str, marker: str, position: int) -> int:
    for closing in _FENCE_CLOSING.finditer(text, position):
        if closing[1].startswith(marker):
            return closing.end()
    return len(text)


def _ask_parser(text: str, start: int, leaves: list[Leaf]) -> int:
    """Parse up to a line that proves to open a top-level block, and return where that line starts."""
    from vault_lint.syntax.markdown.blocks import parse_region

    search_from = start
    while fresh := _FRESH_LINE.search(text, search_from):
        found, last_block = parse_region(text, start, fresh.end())
        if last_block == fresh.start(1):
            leaves.extend(leaf for leaf in found if leaf.start < last_block)
            return last_block
        # A fence or a comment is still open. Doubling the region keeps the work linear.
        search_from = 2 * fresh.end() - start
    leaves.extend(parse_region(text, start, len(text))[0])
    return len(text)
