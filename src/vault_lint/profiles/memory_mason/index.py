"""The table in `index.md`. A language model writes it, so its format varies."""

import re
from typing import NamedTuple

from vault_lint.common.regex import regex
from vault_lint.model.paths import fold, without_md
from vault_lint.model.text import BOM
from vault_lint.profiles.text_lines import loaded_lines, split_lines
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_CELL = regex(r"(?=.)((?>\[\[[^\[\]]*+\]\]|\\.|[^|])*+)\|?")


class IndexRow(NamedTuple):
    type: str
    article: str
    summary: str
    updated: str


def bare(cell: str) -> str:
    return cell.strip("*_` ").lower()


def index_entries(text: str) -> list[IndexRow]:
    """The table's rows. Columns are matched by header where possible, and outer bars are optional."""
    entries: list[IndexRow] = []
    columns, last_row, in_table = list(IndexRow._fields), None, False
    for written, is_code in loaded_lines(split_lines(text)):
        line = "" if is_code else written.removeprefix(BOM).strip()
        cells = [cell.strip().replace("\\|", "|") for cell in _CELL.findall(line.removeprefix("|"))]
        in_table = line.startswith("|") or (in_table and len(cells) > 1)
        names = list(map(bare, cells))
        if "|" in line and not line.strip("|-: \t"):
            if "-" in line and entries and entries[-1] is last_row:
                entries.pop()  # a header in other words
            in_table = True
        elif "type" in names and "article" in names:
            columns = names
        elif in_table:
            by_name = dict(zip(columns, cells, strict=False))
            entries.append(last_row := IndexRow(*(by_name.get(name, "") for name in IndexRow._fields)))
            continue
        last_row = None
    return entries


@memoized
def indexed_sessions(vault: Vault, index: str) -> set[str]:
    """The folded names in the index's `session` rows."""
    cells = (entry.article for entry in index_entries(vault.text(index)) if bare(entry.type) == "session")
    return {without_md(name.strip()) for cell in cells for name in re.split(r"[\[\]()/|#`*]", fold(cell))}
