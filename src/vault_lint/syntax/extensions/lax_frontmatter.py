"""Frontmatter that other readers accept and Obsidian does not. Used only where Obsidian is not a reader."""

import json
import re

from vault_lint.model.text import regex, text_start
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts

_JSON_START = regex(r'\s*+(?=\{\s*+")')


class _Lax(Extension):
    """Allows spaces after the opening line, and a quoted or bracketed value that continues unindented."""

    is_yaml_strict = False

    def __init__(self, before_opening: str = "") -> None:
        self._opening = regex(rf"{before_opening}(---|\+\+\+)[ \t]*+(?=[\r\n])")

    def prepare_frontmatter(self, text: str) -> str:
        opening = self._opening.match(text, text_start(text))
        if opening is None or opening[0] == opening[1]:
            return text
        rest = text[opening.end() :]
        if not re.match(r"\s*+(?>#.*+\s++)*+[\w\"'][^\n:=]*+[:=]", rest):
            return text  # without a key below them, the dashes are a horizontal rule
        return text[: opening.start()] + opening[1].ljust(len(opening[0]), "\n") + rest


class _Json(Extension):
    """Hugo also takes a JSON object for frontmatter. It is skipped, so that its lists are not wikilinks."""

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        if not (start := _JSON_START.match(text, text_start(text))):
            return text
        try:
            end = json.JSONDecoder().raw_decode(text, start.end())[1]
        except (ValueError, RecursionError):
            return text
        return "\n" * end + text[end:]


EXTENSION, AFTER_BLANK_LINES, JSON = _Lax(), _Lax(r"\s*+"), _Json()
