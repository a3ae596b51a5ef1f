"""Users' text in Markdown, where it must not become markup in Obsidian or on GitHub."""

import re
from collections.abc import Iterable, Sequence

from vault_lint.reports.terminal import printable

_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&\#$^]
    | (?<![^\W_])_ | _(?![^\W_])      # an underscore inside a word is not emphasis
    | %(?=%) | (?<=%)% | =(?==) | (?<==)=   # Obsidian's comments and highlights
    | :(?=//) | (?<=www)\.            # bare URLs
    | \A[-+=]                         # lists and heading underlines
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"\A(\d{1,9})([.)](?: |\Z))")


def escape(text: str) -> str:
    """Return one line that renders as `text`, in prose, a heading, a list item or a table cell."""
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def table_row(cells: Iterable[str]) -> str:
    """Join cells that are Markdown already."""
    return f"| {' | '.join(cells)} |"


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """Return a table's lines. Every cell is plain text, and is escaped here."""
    lines = [table_row(map(escape, header)), "|" + "---|" * len(header)]
    return lines + [table_row(map(escape, row)) for row in rows]
