"""Markdown line by line, as the toolkits' own scripts read it, and edits to the list in an index note."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Heading, Link, Outcome
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, line_end, line_start, regex, without_bom
from vault_lint.vault.vault import Vault

REST_OF_LINE = regex(r"[^\r\n]*+")
# A list item continues over indented lines.
REST_OF_ITEM = regex(r"[^\r\n]*+(?>(?:\r\n?|\n)[ \t]++\S[^\r\n]*+)*+")
_LINE = regex(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_FENCE = regex(r" {0,3}(`{3,}+(?![^`]*+`)|~{3,}+)")
_COMMENT = regex(r" {0,3}<!--")
_BULLET = regex(r"\ufeff?( {0,3}(?:[-*+]|\d{1,9}[.)]) +)[*_]{0,2}")
_BREAK = regex(r"\r\n?|\n|")
_MARKUP_SOURCE = r"[\\\[\]<`$]|(?<!\S)#|%(?=%)|\^(?=[\w-]+$)"
_MARKUP = regex(_MARKUP_SOURCE)
_CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
_CODE_OR_MARKUP = regex(rf"{_CODE_SPAN}|{_MARKUP_SOURCE}")
_CODE_OR_ESCAPE = regex(rf"(?s)\\.|{_CODE_SPAN}")

Difference = tuple[Diagnostic, Fix | None]


def split_lines(text: str) -> list[str]:
    """The lines, each with its line end."""
    return _LINE.findall(text)


class Fences:
    """Tracks fenced code blocks, given a text's lines in order."""

    def __init__(self) -> None:
        self._open = ""

    def holds(self, line: str) -> bool:
        """Whether the next line is code, or one of the fences around it."""
        fence = _FENCE.match(line)
        if not self._open:
            self._open = fence[1] if fence else ""
            return bool(fence)
        if fence and fence[1].startswith(self._open) and not line[fence.end() :].strip():
            self._open = ""
        return True


def _after_frontmatter(lines: list[str]) -> Iterable[str]:
    if not lines or without_bom(lines[0]).rstrip("\r\n") != "---":
        return lines
    ends = (at for at, line in enumerate(lines) if at and line.rstrip("\r\n") in ("---", "..."))
    return lines[next(ends, len(lines)) + 1 :]


def loaded_lines(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line outside frontmatter and block comments, and whether it is code.

    Frontmatter or a comment that is never closed hides the rest.
    """
    fences, in_comment = Fences(), False
    for line in _after_frontmatter(lines):
        bare = without_bom(line)
        if not in_comment and fences.holds(bare):
            yield line, True
        elif in_comment or _COMMENT.match(bare):
            in_comment = "-->" not in line
        else:
            yield line, False


def end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    """Where a match at `start` ends; `start` if there is none."""
    found = pattern.match(text, start)
    return found.end() if found else start


# The list items of an index note, and edits that add or remove whole lines of it.


class Item(NamedTuple):
    """A list item that starts with a link."""

    link: Link
    outcome: Outcome
    bullet: str  # with its indentation and the space after it
    start: int
    line_end: int  # of its first line, before the line break
    end: int  # of its last line, before the line break
    heading: Heading | None

    @property
    def span(self) -> Span:
        return Span(self.link.start, self.link.end)


def as_text(text: str, before: str = "") -> str:
    """Escape one line so that it cannot form a link, HTML, a tag or a comment. Its code spans are kept.

    `before` is the Markdown that precedes the text in its paragraph.
    """
    # An unpaired backtick before the text would pair with a span's first one, and expose the code.
    keeps_code = "`" not in _CODE_OR_ESCAPE.sub("", before)

    def escaped(match: re.Match[str]) -> str:
        code = match["code"]
        if code and keeps_code and not code.lstrip().startswith(("=", "$=")):  # Dataview would run those
            return match[0]
        return _MARKUP.sub(r"\\\g<0>", match[0]) if code else "\\" + match[0]

    return _CODE_OR_MARKUP.sub(escaped, text)


class IndexNote:
    def __init__(self, vault: Vault, path: str) -> None:
        self.path, self.text, self.note = path, vault.text(path), vault.note(path)
        self.headings = [heading for heading in self.note.headings if heading.top_level]
        self.outcomes = [pair for pair in vault.outcomes(path) if pair[0].form.place == "body"]
        self.items = list(self._items())
        self._link_starts = sorted(link.start for link in self.note.links)

    def _items(self) -> Iterator[Item]:
        text, starts = self.text, [heading.start for heading in self.headings]
        for link, outcome in self.outcomes:
            start = line_start(text, link.start)
            if not link.form.embed and (bullet := _BULLET.fullmatch(text, start, link.start)):
                ends = (end_of(rest, text, link.end) for rest in (REST_OF_LINE, REST_OF_ITEM))
                above = bisect_left(starts, start)
                heading = self.headings[above - 1] if above else None
                yield Item(link, outcome, bullet[1], bullet.start(1), next(ends), next(ends), heading)

    def links_in(self, start: int, end: int) -> tuple[tuple[str, int], ...]:
        """The links in this range, as the `retargets` of a fix that replaces it."""
        starts = self._link_starts
        return tuple((self.path, at) for at in starts[bisect_left(starts, start) : bisect_left(starts, end)])

    def _insert(self, offset: int, lines: Iterable[str]) -> Edit:
        return Edit(self.path, offset, offset, "".join(line_end(self.text) + line for line in lines))

    def after_item(self, item: Item, entries: Iterable[str]) -> Edit:
        return self._insert(item.end, (item.bullet + entry for entry in entries))

    def under_heading(self, heading: Heading, bullet: str, entries: Iterable[str]) -> Edit:
        """Add the entries below a heading that has no items yet."""
        end = end_of(REST_OF_LINE, self.text, heading.end)
        if "#" not in self.text[line_start(self.text, heading.start) : heading.start]:  # it is underlined
            end = end_of(REST_OF_LINE, self.text, end_of(_BREAK, self.text, end))
        following = end_of(_BREAK, self.text, end)
        is_tight = bool(self.text[following : end_of(REST_OF_LINE, self.text, following)].strip())
        lines = ["", *(bullet + entry for entry in entries)]
        return self._insert(end, [*lines, ""] if is_tight else lines)

    def new_sections(self, sections: dict[str, list[str]], bullet: str) -> Edit:
        """Append the sections, each under its heading line."""
        lines = [
            line
            for heading, entries in sections.items()
            for line in ("", heading, "", *(bullet + entry for entry in entries))
        ]
        if not without_bom(self.text).strip():
            text = "".join(line + line_end(self.text) for line in lines[1:])
            return Edit(self.path, len(self.text), len(self.text), text)
        return self._insert(end_of(REST_OF_LINE, self.text, len(self.text.rstrip())), lines)

    def without(self, item: Item) -> Edit:
        """Remove the item's lines."""
        return Edit(self.path, item.start, end_of(_BREAK, self.text, item.end), "")

    def dead_items(self) -> Iterator[Difference]:
        """Report the items that link to no note. It may be renamed or unwritten, so the fix is unsafe."""
        for item in self.items:
            if item.outcome.trouble == "missing":
                name = item.link.path
                message = f'this lists "{name}", which does not exist; correct or remove the line'
                retargets = self.links_in(item.start, item.end)
                fix = Fix("", f'remove the line of "{name}"', (self.without(item),), "unsafe", (), retargets)
                yield Diagnostic(self.path, item.span, message, f"dead {name}"), fix


def merge_insertions(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """Merge the insertions that are at the same place, in the order given."""
    texts: dict[tuple[str, int, int], str] = {}
    for path, start, end, text in edits:
        texts[path, start, end] = texts.get((path, start, end), "") + text
    return tuple(sorted(Edit(*place, text) for place, text in texts.items()))
