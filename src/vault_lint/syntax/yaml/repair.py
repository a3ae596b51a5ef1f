"""Name what is wrong with invalid frontmatter, and repair it where the parser confirms the result.

A parser stops at the first mistake, often a line after it. `_MistakeFinder` judges each line by its
indentation and shape instead. It may be wrong, so its result is parsed before it is offered.
"""

import re
from itertools import accumulate
from typing import Any, NamedTuple

from vault_lint.model.diagnostic import Safety
from vault_lint.model.errors import MAX_REPAIRED_CHARACTERS
from vault_lint.model.text import Lines, indent_of, regex
from vault_lint.syntax.yaml import parse_yaml
from vault_lint.syntax.yaml.quoting import QUOTED, Reading, is_valid_value, quoted, read_invalid_value
from vault_lint.syntax.yaml.tree import (
    NO_KEY,
    TAB_ALONE,
    TAB_INDENTS,
    UNDER_INDENTED,
    Node,
    Repeat,
    YamlError,
    same_value,
)

_TAB_WIDTHS = (2, 4, 8)
_COMMENT = regex(r"(?<!\S)#")
_LINE = regex(r"([^\r\n]*+)(\r\n?|\n)")
_DASHES = regex(r" *+(?>-(?:[ \t]++|\Z))*+")
_PLAIN_KEY = r"""[^\s"'\[{#](?>[^:#]|:(?![ \t]|\Z)|(?<![ \t])#)*+"""
_KEY = regex(rf"(?P<key>(?:{QUOTED.pattern})[ \t]*+|{_PLAIN_KEY}):(?:[ \t]++|\Z)")
_NAME = r"[^\W\d][\w-]*+"
_ENTRY = regex(rf"\s*+(?:-(?:\s|\Z)|(?:{_NAME}(?: {_NAME})?|{QUOTED.pattern}):(?:\s|\Z))")
_GLUED_VALUE = regex(rf"(?P<key>{_NAME})(?::(?P<odd_space>[^\S \t])|:(?![\s:]|//|\\|\Z))")
_GLUED_ITEM = regex(r"-(?=[^\s-])")
# Before anything else the dash may be part of the value, as in -5, -.5, -$3 and ->.
_ITEM_WITHOUT_SIGN = regex(r"""-(?!inf\b)(?:[^\W\d_]|["'\[#@])""")
_HEADER = regex(r"[|>][-+0-9]{0,2}(?:[ \t]++#.*|[ \t]*+)")
_PROPERTIES = regex(r"(?>(?:&[\w-]++|!!\w++)(?:[ \t]++|\Z))*+")
_ALIAS = regex(r"\*([\w-]++)(?=[\s,\]}]|\Z)")
_FLOW_TOKEN = regex(rf"(?<![^\s\[{{,:])(?:{QUOTED.pattern})|(?<!\S)#.*|[\[\]{{}}]")
_CLOSES = {'"': regex(r'(?>[^"\\]++|\\.)*+"'), "'": regex(r"(?>[^']++|'')*+'")}
_USUAL_KEY = regex(
    r"(?:title|tags?|alias(?:es)?|date|created|updated|modified|author|status|type|description|summary|name"
    r"|source|url|category|draft|publish|id)\b",
    re.IGNORECASE,
)
_LONGEST_VALUE = 200  # lines that are searched for a closing quote or bracket
_NO_BREAK_SPACE = "this line has a no-break space; type an ordinary space"


class Repair(NamedTuple):
    source: str
    changed_lines: int
    properties: dict[str, Any]
    safety: Safety


def first_mistake(source: str, offset: int, error: YamlError) -> YamlError:
    """The mistake that led to the parser's error, or that error if none is found at or above it."""
    if len(source) > MAX_REPAIRED_CHARACTERS or "limit of" in error.message:
        return error
    mistakes, lines = _MistakeFinder(source).mistakes, Lines(source)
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
    repairs = [repair for width in widths if (repair := _confirmed(source, _MistakeFinder(source, width)))]
    if repairs and all(same_value(repair.properties, repairs[0].properties) for repair in repairs):
        return repairs[0]
    return None


def _confirmed(source: str, finder: "_MistakeFinder") -> Repair | None:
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


# Reading line by line


class _Mistake(NamedTuple):
    line: int  # from 0
    from_end: int  # characters from the mistake to the end of its line; earlier repairs do not change this
    message: str
    safety: Safety | None  # of its repair, if it has one
    entry_line: int  # where the key or item that it belongs to starts


class _Entry(NamedTuple):
    """A line with a key or a dash."""

    line: int
    column: int  # of its key, or else of its last dash
    is_item: bool  # it has no key
    is_open: bool  # its value starts below


def _is_blank(line: str) -> bool:
    return not line.strip(" \t")


def _is_filler(line: str) -> bool:
    """Whether the line is blank or only a comment."""
    return line.lstrip(" \t")[:1] in ("", "#")


class _MistakeFinder:
    """Finds `mistakes`, and repairs `lines` as it reads them. It never adds or removes a line."""

    def __init__(self, source: str, tab_width: int = 2) -> None:
        pairs = _LINE.findall(source)
        self.lines: list[str] = [line for line, _ in pairs]
        self.line_ends: list[str] = [end for _, end in pairs]
        self.mistakes: list[_Mistake] = []
        self.values: dict[tuple[int, int], Any] = {}  # what each repaired value means, by line and column
        self.entries = 0  # keys and dashes, which the parser must find too
        self._tab = " " * tab_width
        self._anchors = set(re.findall(r"(?:[:-] +|[\[,] *)&([\w-]+)(?=\s)", source))
        self._anchors &= set(re.findall(r"\*([\w-]+)", source))  # those in use
        self._open: list[_Entry] = []  # the last entry, and those that it is inside
        self._start = number = 0
        while number < len(self.lines):
            self._start = number
            number = self._read_line(number)

    def _report(
        self, number: int, column: int, message: str, repaired: str | None, safety: Safety = "safe"
    ) -> None:
        from_end = len(self.lines[number]) - column
        self.mistakes.append(
            _Mistake(number, from_end, message, None if repaired is None else safety, self._start)
        )
        if repaired is not None:
            self.lines[number] = repaired

    def _spaced(self, line: str) -> str:
        """The line with its indentation turned into spaces."""
        text = line.lstrip()
        return re.sub(r"[^ ]", " ", line[: len(line) - len(text)].replace("\t", self._tab)) + text

    def _respace(self, number: int, repaired: str) -> None:
        line = self.lines[number]
        if repaired != line:
            column = indent_of(line)
            self._report(number, column, TAB_INDENTS if line[column] == "\t" else _NO_BREAK_SPACE, repaired)

    def _next_text(self, number: int) -> str:
        """The next line that is neither blank nor a comment."""
        below = (self.lines[later] for later in range(number + 1, len(self.lines)))
        return self._spaced(next((line for line in below if not _is_filler(line)), ""))

    def _read_line(self, number: int) -> int:
        """Read one line, and any that continue its value. Returns the number of the next line to read."""
        line = self.lines[number]
        last = self._open[-1] if self._open else None
        if _is_blank(line) and line[:1] == "\t" and last == _Entry(number - 1, 0, False, True):
            below = self._next_text(number)
            if below[:1] not in ("", " ", "-"):
                self._report(number, 0, TAB_ALONE, "")
        if _is_filler(line) or line.rstrip() == "...":
            return number + 1
        if not (last and indent_of(line) > last.column) or _ENTRY.match(line) or line.lstrip()[:1] == "-":
            self._respace(number, self._spaced(line))
        if _is_filler(self.lines[number]):
            return number + 1
        self._space_after_dash(number)
        line = self.lines[number]
        dashes = _DASHES.match(line)
        assert dashes
        start, indent = dashes.end(), indent_of(line)
        is_below_key = bool(last and last.is_open and indent > last.column)
        if start == indent and not is_below_key:
            self._space_after_colon(number, start)
            line = self.lines[number]
        key = _KEY.match(line, start)
        if key and start > indent and self._is_unclear_item(number, key):
            message = "this item contains ': '; put all of it in quotes, or only what follows its key"
            self._report(number, start, message, None)
            return number + 1
        if not key and start == indent:
            if last and is_below_key:
                self._open[-1] = last._replace(is_open=False)
                return self._read_value(number, len(line) - len(line.lstrip(" \t")), last.column)
            self._report(number, start, NO_KEY, None)
            return number + 1
        if key and key["key"][0] in "@`%":
            repaired = line[:start] + quoted(key["key"].rstrip()) + line[key.end("key") :]
            self._report(
                number, start, f"a key cannot start with {line[start]!r}; put it in quotes", repaired
            )
            line, key = repaired, _KEY.match(repaired, start)
        properties = _PROPERTIES.match(line, key.end() if key else start)
        assert properties
        # In "&more: text", nothing refers to the anchor, so it is text too.
        is_text = properties[0][:1] == "&" and properties[0].split()[0][1:] not in self._anchors
        is_text = is_text and not is_valid_value(line[properties.end() :])
        value_start = properties.start() if is_text else properties.end()
        self._enter(number, dashes[0], start if key else None, is_open=_is_filler(line[value_start:]))
        entry = self._open[-1]
        return number + 1 if entry.is_open else self._read_value(number, value_start, entry.column)

    def _enter(self, number: int, dashes: str, key_column: int | None, *, is_open: bool) -> None:
        entries = [_Entry(number, dash.start(), True, True) for dash in re.finditer("-", dashes)]
        if key_column is not None:
            entries.append(_Entry(number, key_column, False, True))
        first, opened = entries[0], self._open
        above = opened[-1] if opened else None
        while opened and (opened[-1].column, opened[-1].is_item) > (first.column, first.is_item):
            opened.pop()
        if opened and (opened[-1].column, opened[-1].is_item) == (first.column, first.is_item):
            opened.pop()
        elif above and not (opened and opened[-1] is above and above.is_open):
            if first.is_item and opened and opened[-1] is above and not above.is_item:
                message = "this item follows a key that has a value already; make that value an item too"
            else:
                message = "this line is indented differently from the lines around it; line them up"
            self._report(number, first.column, message, None)
        opened += [*entries[:-1], entries[-1]._replace(is_open=is_open)]
        self.entries += len(entries)

    def _is_unclear_item(self, number: int, key: re.Match[str]) -> bool:
        """Whether the item may be all text, as `- Kilns: a primer: part 2` may, but not `- title: A: b`."""
        below, value = self._next_text(number), key.string[key.end() :]
        if re.fullmatch(r"[a-z_][\w-]*", key["key"]) or (
            indent_of(below) == key.start() and _KEY.match(below, key.start())
        ):
            return False
        return key["key"][0] in "@`%*" or (value[:1].isalnum() and not is_valid_value(value))

    def _space_after_dash(self, number: int) -> None:
        """Repair `-item`, where a list is allowed."""
        line = self.lines[number]
        column = indent_of(line)
        if not _GLUED_ITEM.match(line, column) or not self._open:
            return
        last, below = self._open[-1], self._next_text(number)
        is_in_list = any(entry.is_item and entry.column == column for entry in self._open)
        has_siblings = is_in_list or (indent_of(below) == column and below[column : column + 1] == "-")
        starts_list = last.is_open and (column == last.column or (column > last.column and has_siblings))
        if is_in_list or starts_list:
            is_sure = _ITEM_WITHOUT_SIGN.match(line, column)
            repaired = f"{line[:column]}- {line[column + 1 :]}"
            message = "a list item needs a space after its dash"
            self._report(number, column, message, repaired, "safe" if is_sure else "unsafe")

    def _space_after_colon(self, number: int, column: int) -> None:
        """Repair `key:value`, where a key is required."""
        line = self.lines[number]
        glued = _GLUED_VALUE.match(line, column)
        if glued and (glued["odd_space"] or not _KEY.match(line, column)):
            message = _NO_BREAK_SPACE if glued["odd_space"] else "a key needs a space after its colon"
            self._report(
                number, glued.end("key"), message, f"{line[: glued.end('key')]}: {line[glued.end() :]}"
            )

    def _read_value(self, number: int, start: int, column: int) -> int:
        """Read the value at `start`, whose further lines belong right of `column`. Returns the next line."""
        written = self.lines[number][start:]
        if _HEADER.fullmatch(written):
            return self._read_block_text(number + 1, column)
        if last := self._closing_line(number, written, column):
            for later in range(number + 1, last + 1):
                line = self.lines[later]
                is_exempt = written[0] in "[{" and (
                    _is_filler(line) or (later == last and line[column : column + 1] in ("]", "}"))
                )
                if indent_of(line) <= column and line.strip(" ") and not is_exempt:
                    may_be_entry = written[0] in _CLOSES and _ENTRY.match(line)
                    self._move_right(later, column + 2, "unsafe" if may_be_entry else "safe")
            return last + 1
        last = self._read_wrapped(number, start, column) if written[0] not in "\"'[{" else number
        rest = [line.strip(" \t") for line in self.lines[number + 1 : last + 1]]
        if not is_valid_value(self._without_aliases(written)):
            reading = read_invalid_value(written)
        elif any(re.search(r":(?:[ \t]|\Z)", line.partition(" #")[0]) for line in rest):
            reading = Reading("the value contains ': ' on a later line; put all of it in quotes", written)
        else:
            return last + 1
        if rest:
            self._quote_lines(number, last, start, reading)
            return last + 1
        repaired = reading.text and self.lines[number][:start] + reading.text
        self._report(number, start, reading.message, repaired, reading.safety)
        self.values[number, start] = reading.value
        return number + 1

    def _without_aliases(self, written: str) -> str:
        """The value with its known aliases as plain words, so that it can be parsed without their anchors."""
        if written[0] not in "*[{":
            return written
        return _ALIAS.sub(lambda alias: alias[1] if alias[1] in self._anchors else alias[0], written)

    def _quote_lines(self, first: int, last: int, start: int, reading: Reading) -> None:
        """Quote a value of several lines. YAML joins them in the same way with and without quotes."""
        lines = [self.lines[first][start:], *self.lines[first + 1 : last + 1]]
        if (
            reading.text is None
            or lines[0][0] in "|>"
            or any(_ENTRY.match(line) or " #" in line for line in lines[1:])
            or " #" in lines[0]
        ):
            self._report(first, start, reading.message, None)
            return
        typed = "\n".join(lines).rstrip(" \t")
        repaired = (self.lines[first][:start] + quoted(typed)).split("\n")
        self._report(first, start, reading.message, repaired[0], reading.safety)
        self.lines[first : last + 1] = repaired
        joined = "\n".join(line.strip(" \t") for line in lines)
        self.values[first, start] = re.sub("\n+", lambda ends: ends[0][1:] or " ", joined)

    def _move_right(self, number: int, indent: int, safety: Safety) -> None:
        line = self.lines[number]
        message = TAB_INDENTS if line.lstrip(" ")[0] == "\t" else UNDER_INDENTED
        self._report(number, indent_of(line), message, " " * indent + line.lstrip(" \t"), safety)

    def _closing_line(self, number: int, written: str, column: int) -> int | None:
        """The later line that closes the value's quote or bracket, if it is open and there is one."""
        closes = _CLOSES.get(written[0])
        if written[0] not in "\"'[{" or (
            closes and (closes.match(written, 1) or written.rstrip()[1:].endswith(written[0]))
        ):
            return None
        depth = 0
        for later in range(number, min(number + _LONGEST_VALUE, len(self.lines))):
            line = self.lines[later] if later > number else written
            if closes:
                if later > number and (end := closes.match(line)):
                    return later if re.fullmatch(r"[ \t]*+|[ \t]++#.*", line[end.end() :]) else None
                continue
            if later > number and written[0] == "[" and indent_of(line) <= column and _ENTRY.match(line):
                return None
            depth += sum((token in "[{") - (token in "]}") for token in _FLOW_TOKEN.findall(line))
            if depth <= 0:
                return later if later > number else None
        return None

    def _read_wrapped(self, number: int, start: int, column: int) -> int:
        """Read unquoted text that may continue on later lines. Returns the number of its last line."""
        last, is_tabbed = number, any(mistake.line == number for mistake in self.mistakes[-2:])
        for later in range(number + 1, len(self.lines)):
            line, above = self.lines[later], self.lines[last][start if last == number else 0 :]
            if _is_blank(line):
                continue
            if _is_filler(line) or " #" in above:
                break
            has_odd_indent = self._spaced(line) != line
            if _ENTRY.match(line) and (is_tabbed or has_odd_indent or line.lstrip()[0] != "-"):
                break
            if indent_of(line) <= column:
                text = line.lstrip()
                if (
                    _KEY.match(text)
                    or _GLUED_VALUE.match(text)
                    or not re.match(r"[\w(\"“]|\[\[", text)
                    or later > last + 1
                ):
                    break
                is_prose = len(above.split()) > 1 and (
                    above.rstrip()[-1] == "," or len(f"{above} {text}".split()) > 3
                )
                if not has_odd_indent and (
                    not is_prose or re.match(rf"{_NAME}(?: ?[=：;]| (?:[\d\[]\S*|true|false)\Z)", text)
                ):
                    break
                self._move_right(later, column + 2, "unsafe" if _USUAL_KEY.match(text) else "safe")
            last = later
        return last

    def _block_indents(self, line: str, column: int) -> tuple[str, str]:
        """The indentation of the first line below `|` or `>`, as it is written and as it should be."""
        if indent_of(line) > column:
            return " " * indent_of(line), " " * indent_of(line)
        written = line[: len(line) - len(line.lstrip(" \t"))]
        return written, " " * max(indent_of(self._spaced(line)), column + 2)

    def _read_block_text(self, first: int, column: int) -> int:
        """Read the lines below `|` or `>`. Returns the number of the line after them."""
        lead = None
        for number in range(first, len(self.lines)):
            line = self.lines[number]
            if _is_blank(line):
                if "\t" in line and indent_of(line) < (len(lead[1]) if lead else column + 1):
                    self._report(number, indent_of(line), TAB_INDENTS, "")
                continue
            is_inside = indent_of(self._spaced(line)) > column
            if not is_inside and (
                re.match(r" *+(?:[-#]|\.\.\.)", line)
                or _KEY.match(line.lstrip())
                or _GLUED_VALUE.match(line.lstrip())
                or (lead and _is_blank(self.lines[number - 1]))
            ):
                return number
            if lead is None:
                lead = self._block_indents(line, column)
            if lead[0] != lead[1] and line.startswith(lead[0]):
                message = TAB_INDENTS if "\t" in lead[0] else UNDER_INDENTED
                self._report(number, indent_of(line), message, lead[1] + line[len(lead[0]) :])
            elif indent_of(line) < len(lead[1]):
                if _is_filler(line):
                    return number
                may_be_entry = _ENTRY.match(line) or (not is_inside and _USUAL_KEY.match(line.lstrip()))
                self._move_right(number, len(lead[1]), "unsafe" if may_be_entry else "safe")
        return len(self.lines)
