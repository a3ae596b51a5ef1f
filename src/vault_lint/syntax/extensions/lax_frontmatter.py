"""Frontmatter that other readers accept and Obsidian does not. Used only where Obsidian is not a reader."""

import json
import re

from vault_lint.model.text import regex
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts

_JSON_START = regex(r'\ufeff?\s*+(?=\{\s*+")')


class _Lax(Extension):
    """Allows spaces after the opening line, and a quoted or bracketed value that continues unindented."""

    is_yaml_strict = False

    def __init__(self, before_opening: str = "") -> None:
        self._opening = regex(rf"(\ufeff?){before_opening}(---|\+\+\+)[ \t]*+(?=[\r\n])")

    def prepare_frontmatter(self, text: str) -> str:
        opening = self._opening.match(text)
        if opening is None or opening[0] == opening[1] + opening[2]:
            return text
        prepared = (opening[1] + opening[2]).ljust(opening.end(), "\n") + text[opening.end() :]
        # Without a key below them, the dashes are a horizontal rule.
        return (
            prepared if re.match(r"\s*+(?>#.*+\s++)*+[\w\"'][^\n:=]*+[:=]", text[opening.end() :]) else text
        )


class _Json(Extension):
    """Hugo also takes a JSON object for frontmatter. It is skipped, so that its lists are not wikilinks."""

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        if not (start := _JSON_START.match(text)):
            return text
        try:
            end = json.JSONDecoder().raw_decode(text, start.end())[1]
        except (ValueError, RecursionError):
            return text
        return "\n" * end + text[end:]


EXTENSION, AFTER_BLANK_LINES, JSON = _Lax(), _Lax(r"\s*+"), _Json()
