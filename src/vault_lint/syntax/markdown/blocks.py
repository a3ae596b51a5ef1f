"""Block structure as markdown-it-py finds it, flattened into leaves."""

import re
from collections.abc import Callable
from functools import cache
from typing import cast, get_args

from markdown_it import MarkdownIt, rules_block
from markdown_it.ruler import Ruler
from markdown_it.rules_block import StateBlock

from vault_lint.model.errors import MAX_BLOCK_DEPTH
from vault_lint.model.text import regex
from vault_lint.syntax.markdown.leaves import (
    ATX_HEADING,
    DEFINITION,
    DELIMITER_ROW,
    FENCE_OPENING,
    IN_LIST_ITEM,
    LIST_MARKER,
    Leaf,
    LeafKind,
)

# Leaf rules for markdown-it-py: Obsidian's own blocks, and CommonMark's where Obsidian departs from it.
#
# Each pushes a token whose type is a `LeafKind` and whose `map` holds source offsets rather than
# lines. Only while a rule runs does the parser know where a line's content starts inside its containers.

BlockRule = Callable[[StateBlock, int, int, bool], bool]

_HEADING = regex(ATX_HEADING)
_FENCE = regex(FENCE_OPENING)
_STARTS_BLOCK = regex(rf"{LIST_MARKER}(?:[ \t]|$)|{ATX_HEADING}|{FENCE_OPENING}|>")
_BULLET = regex(r"[-*+] {1,4}[^ \t]")
_UNDERLINE = regex(r"=+|-+")
_DELIMITER_ROW = regex(DELIMITER_ROW)
_FOOTNOTE = regex(r"\[\^([^\s\]]++)\]:[ \t]*+")
_CALLOUT_LIKE = regex(r"\\?\[!(?!\[)|!\[\w+\](?![(\[])")
_LEAF_KINDS = frozenset(get_args(LeafKind))


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _match(pattern: re.Pattern[str], state: StateBlock, line: int) -> re.Match[str] | None:
    if state.is_code_block(line):
        return None
    return pattern.match(state.src, _start(state, line), state.eMarks[line])


def _mark(state: StateBlock, kind: LeafKind, start: int, end: int) -> None:
    state.push(kind, "", 0).map = [start, end]


def _take(state: StateBlock, kind: LeafKind, first: int, stop: int) -> bool:
    _mark(state, kind, _start(state, first), state.eMarks[stop - 1])
    state.line = stop
    return True


def _leaves_container(state: StateBlock, line: int) -> bool:
    return state.sCount[line] < state.blkIndent and not state.isEmpty(line)


def _interrupts(state: StateBlock, line: int, end: int) -> bool:
    parent, state.parentType = state.parentType, "paragraph"
    found = any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("paragraph"))
    state.parentType = parent
    return found


def _with_offsets(rule: BlockRule, kind: LeafKind) -> BlockRule:
    """One of markdown-it-py's own leaf rules, reporting offsets."""

    def wrapped(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        if not rule(state, line, end, silent):
            return False
        if not silent:
            state.tokens.pop()
            _take(state, kind, line, state.line)
        return True

    return wrapped


_indented_code = _with_offsets(rules_block.code, "indented")
html = _with_offsets(rules_block.html_block, "html")


def _continues_list(state: StateBlock, line: int) -> bool:
    """To Obsidian, an item or a fence right below an item belongs to the list, however it is indented."""
    if state.listIndent < 0 or state.isEmpty(line - 1):
        return False
    pattern = _STARTS_BLOCK if state.is_code_block(line) else _BULLET
    return bool(pattern.match(state.src, _start(state, line), state.eMarks[line]))


def _resumes_list(state: StateBlock, line: int) -> bool:
    """Whether the line is an item right below a deeper one, where CommonMark has ended the list."""
    if not state.tokens or not state.tokens[-1].type.endswith("_list_close") or state.isEmpty(line - 1):
        return False
    return bool(_BULLET.match(state.src, _start(state, line), state.eMarks[line]))


def indented_code(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if state.is_code_block(line) and (
        (_continues_list(state, line) and state.tokens[-1].type != "list_item_open")
        or _resumes_list(state, line)
    ):
        state.sCount[line] = state.blkIndent
    return _indented_code(state, line, end, silent)


def container(rule: BlockRule) -> BlockRule:
    """Bound a container's depth. markdown-it-py's own bound would drop the rest of the note."""

    def bounded(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        if silent:
            return rule(state, line, end, True)
        if state.env["depth"] >= MAX_BLOCK_DEPTH:
            if rule(state, line, end, True):
                _mark(state, "too-deep", _start(state, line), _start(state, line))
            return False
        state.env["depth"] += 1
        matched = rule(state, line, end, False)
        state.env["depth"] -= 1
        return matched

    return bounded


def lazy_line_budget(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """End quotes early in a note that makes each one rescan the same unmarked lines: that is quadratic."""
    if not silent:
        return False
    state.env["lazy_lines"] += 1
    return bool(state.env["lazy_lines"] > 1000 + 2 * len(state.bMarks))


def fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A code fence.

    Unlike in CommonMark, a closed one keeps lines that are indented less than its list item.
    """
    opening = _match(_FENCE, state, line)
    if not opening or silent:
        return bool(opening)
    marker, stop, outdented = opening[0], line + 1, 0
    is_in_list = state.listIndent >= 0  # there it may be over-indented, and its closer with it
    while stop < end:
        text = state.src[_start(state, stop) : state.eMarks[stop]]
        if _leaves_container(state, stop):
            if text.startswith(marker):
                return _take(state, "code", line, stop)
            outdented = outdented or stop
            if state.isEmpty(stop - 1) or _STARTS_BLOCK.match(text):
                break
        stop += 1
        if (
            text.startswith(marker)
            and not text.rstrip(" \t").strip(marker[0])
            and (
                not state.is_code_block(stop - 1)
                or (is_in_list and state.tShift[stop - 1] <= state.tShift[line])
            )
        ):
            return _take(state, "code", line, stop)
    return _take(state, "code", line, outdented or stop)


def _delimited(marker: str, kind: LeafKind) -> BlockRule:
    """A block that opens on a line with nothing but `marker` of its character, and runs to the next."""
    opening = re.compile(rf"{re.escape(marker)}[^{marker[0]}]*+$")

    def rule(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        opened = _match(opening, state, line)
        if not opened or silent:
            return bool(opened)
        stop = line + 1
        while stop < end and not (_leaves_container(state, stop) and state.isEmpty(stop - 1)):
            closer = state.src.find(marker, _start(state, stop), state.eMarks[stop])
            if closer >= 0:
                _mark(state, kind, opened.start(), closer + 2)
                if closer + 2 < state.eMarks[stop]:
                    _mark(state, "paragraph", closer + 2, state.eMarks[stop])
                state.line = stop + 1
                return True
            stop += 1
        return _take(state, kind, line, stop)

    return rule


comment = _delimited("%%", "comment")
math = _delimited("$$", "code")


def callout_title(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    opening = state.tokens[-1] if state.tokens else None
    if opening is None or opening.type != "blockquote_open" or not opening.map or opening.map[0] != line:
        return False
    return bool(_match(_CALLOUT_LIKE, state, line)) and _take(state, "callout", line, line + 1)


def footnote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A container like a list item, whose later paragraphs are indented by four."""
    label = _match(_FOOTNOTE, state, line)
    if not label or silent:
        return bool(label)
    state.push("footnote_open", "", 1).map = lines = [line, line]
    _mark(state, "footnote", *label.span(1))
    saved = state.tShift[line], state.sCount[line], state.blkIndent
    state.blkIndent += 4
    state.tShift[line], state.sCount[line] = label.end() - state.bMarks[line], state.blkIndent
    state.md.block.tokenize(state, line, end)
    state.tShift[line], state.sCount[line], state.blkIndent = saved
    lines[1] = state.line = max(state.line, line + 1)
    state.push("footnote_close", "", -1)
    return True


def definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A link reference definition. It may run over as many lines as a paragraph would."""
    start = _start(state, line)
    found = None if state.is_code_block(line) else DEFINITION.match(state.src, start)
    if not found:
        return False
    stop = _paragraph_end(state, line, min(state.lineMax, line + 1 + found[0].count("\n")))
    if not (found := DEFINITION.match(state.src, start, state.eMarks[stop - 1])):
        return False
    return _take(state, "definition", line, line + 1 + found[0].count("\n"))


def heading(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return bool(_match(_HEADING, state, line)) and (silent or _take(state, "heading", line, line + 1))


def underlined_heading(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A setext heading. Obsidian needs a single line of text, and no space around the underline."""
    below = line + 1
    if below >= end or state.sCount[below] != state.blkIndent:
        return False
    if not _UNDERLINE.fullmatch(state.src, _start(state, below), state.eMarks[below]):
        return False
    return _take(state, "underlined", line, below + 1)


def table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A table, in whole rows. markdown-it-py's own rule would cut `[[a|b]]` and drop surplus cells."""

    def text(of: int) -> str:
        return state.src[_start(state, of) : state.eMarks[of]]

    below = line + 1
    if below >= end or state.sCount[below] < state.blkIndent:
        return False
    if not (_DELIMITER_ROW.fullmatch(delimiter := text(below)) and "|" in delimiter and "-" in delimiter):
        return False
    if "|" not in text(line):
        return False
    leading_pipe = text(line).startswith("|")
    _take(state, "row", line, below)
    stop = below + 1
    while stop < end and not _leaves_container(state, stop) and "|" in (row := text(stop)):
        if row.startswith("|") != leading_pipe or (not leading_pipe and _interrupts(state, stop, end)):
            break
        _take(state, "row", stop, stop + 1)
        stop += 1
    state.line = stop
    return True


def paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return _take(state, "paragraph", line, _paragraph_end(state, line, state.lineMax))


def _paragraph_end(state: StateBlock, line: int, limit: int) -> int:
    stop = line + 1
    while stop < limit and not state.isEmpty(stop):
        indent = state.sCount[stop]
        if indent < 0:
            if state.src.startswith(("    ", "\t"), state.bMarks[stop]):
                break  # Obsidian takes an indented line under a quote for code
        elif _continues_list(state, stop) or (
            indent - state.blkIndent <= 3 and _interrupts(state, stop, state.lineMax)
        ):
            break
        stop += 1
    return stop


@cache
def _parser() -> MarkdownIt:
    # A list level is two tokens deep. Our own bound must be the one that is met.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_BLOCK_DEPTH + 8})
    interrupts = ["paragraph", "blockquote"]
    interrupts_lists = [*interrupts, "list"]
    parser.block.ruler = Ruler()
    for name, rule, ends in (
        ("code", indented_code, []),
        ("callout", callout_title, []),
        ("fence", fence, interrupts_lists),
        ("comment", comment, interrupts_lists),
        ("math", math, interrupts_lists),
        ("blockquote", container(rules_block.blockquote), interrupts_lists),
        ("hr", rules_block.hr, interrupts_lists),
        ("list", container(rules_block.list_block), interrupts),
        ("footnote", container(footnote), interrupts),
        ("definition", definition, []),
        ("html_block", html, interrupts),
        ("heading", heading, interrupts),
        ("table", table, []),
        ("lheading", underlined_heading, []),
        ("paragraph", paragraph, []),
        ("lazy", lazy_line_budget, ["blockquote"]),
    ):
        parser.block.ruler.push(name, rule, {"alt": ends})
    return parser


def parse_region(text: str, start: int, end: int) -> tuple[list[Leaf], int]:
    """The leaves of `text[start:end]`, and where the line of its last top-level block or item starts."""
    state = StateBlock(text[start:end], _parser(), {"depth": 0, "lazy_lines": 0}, [])
    state.md.block.tokenize(state, 0, state.lineMax)
    leaves: list[Leaf] = []
    open_items = owner = 0
    last_block = start
    for token in state.tokens:
        if token.type == "list_item_close":
            open_items -= 1
        if token.map is None:
            continue
        first, last = token.map
        if token.type in _LEAF_KINDS:
            if token.level == 0:
                owner = start + last
                line_start = state.src.rfind("\n", 0, first) + 1
                if not state.src[line_start:first].strip():  # not the rest of a closing line
                    last_block = start + line_start
            kind = cast(LeafKind, token.type)
            leaves.append(
                Leaf(
                    kind, start + first, start + last, IN_LIST_ITEM if open_items else owner, token.level > 0
                )
            )
            continue
        is_item = token.type == "list_item_open"
        open_items += is_item
        if token.level == is_item:
            owner = start + state.eMarks[last - 1]
            last_block = start + state.bMarks[first]
    return _join_tables(leaves), last_block


def _join_tables(leaves: list[Leaf]) -> list[Leaf]:
    """Give the rows of a top-level table one owner, since the table has one block id."""
    for index in range(len(leaves) - 2, -1, -1):
        row, below = leaves[index], leaves[index + 1]
        if (
            row.kind == below.kind == "row"
            and not (row.nested or below.nested)
            and below.start - row.end == 1
        ):
            leaves[index] = row._replace(owner=below.owner)
    return leaves
