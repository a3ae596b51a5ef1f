"""Markdown line by line, as the toolkits' own scripts read it."""

import re
from collections.abc import Iterable, Iterator

from vault_lint.common.regex import regex
from vault_lint.model.text import BOM

REST_OF_LINE = regex(r"[^\r\n]*+")
# A list item continues over indented lines.
REST_OF_ITEM = regex(r"[^\r\n]*+(?>(?:\r\n?|\n)[ \t]++\S[^\r\n]*+)*+")
_LINE = regex(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_FENCE = regex(r" {0,3}(`{3,}+(?![^`]*+`)|~{3,}+)")
_COMMENT = regex(r" {0,3}<!--")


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
    if not lines or lines[0].removeprefix(BOM).rstrip("\r\n") != "---":
        return lines
    ends = (at for at, line in enumerate(lines) if at and line.rstrip("\r\n") in ("---", "..."))
    return lines[next(ends, len(lines)) + 1 :]


def loaded_lines(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line outside frontmatter and block comments, and whether it is code.

    Frontmatter or a comment that is never closed hides the rest.
    """
    fences, in_comment = Fences(), False
    for line in _after_frontmatter(lines):
        bare = line.removeprefix(BOM)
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
