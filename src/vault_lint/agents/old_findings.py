"""The findings that a conversation is not responsible for. They are matched as the gate matches them."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any
from zlib import crc32

from vault_lint.agents.moves import sample
from vault_lint.agents.record import Record
from vault_lint.common.groups import grouped
from vault_lint.engine.baseline import read_baseline
from vault_lint.engine.hidden_problems import can_hide_problems, was_hidden
from vault_lint.engine.identity import Identity, subtract, tally
from vault_lint.engine.old_problems import match_old
from vault_lint.engine.workspace import Workspace
from vault_lint.files.state import encrypted_files
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Form, Link, kind_of
from vault_lint.model.text import Span, encode
from vault_lint.vault.vault import Vault

_ANY_FORM = Form("wiki")
_MAX_UNREAD_TEXT = 100_000  # a record must stay small


def _line_id(vault: Vault, diagnostic: Diagnostic) -> int:
    if not isinstance(diagnostic.at, Span):
        return 0
    lines = vault.lines(diagnostic.path)
    return crc32(encode(lines.line(lines.position(diagnostic.at.start)[0]))) & 0xFFFFFF


def minor_id(found: Identity) -> str:
    return f"{crc32(ascii(tuple(found)).encode()):08x}"


def _first_paths(record: Record) -> dict[str, str]:
    return {new: old for old, new in reversed(record.moved.items())}


def accept(record: Record, vault: Vault, diagnostics: Sequence[Diagnostic]) -> None:
    """Add the diagnostics to the record, so that they count as old from now on."""
    first_paths = _first_paths(record)
    by_path = grouped((one.path, one) for one in diagnostics)
    concerned = {*by_path, *(one.about for one in diagnostics if one.about)}
    for path in vault.reading(sorted(concerned - encrypted_files(vault.snapshot, concerned))):
        first = first_paths.get(path, path)
        if kind_of(path) and path in record.files:
            record.samples[path] = sample(vault, path)
            if can_hide_problems(note := vault.note(path)):
                record.frontmatter[first] = vault.text(path)[: note.body_start or _MAX_UNREAD_TEXT]
        for one in by_path.get(path, ()):
            about = one.about and first_paths.get(one.about, one.about)
            route = [list(one.at.steps), one.message] if isinstance(one.at, Route) else None
            target = one.link and one.link.target
            record.old.append([first, one.rule, about, one.subject, target, route, _line_id(vault, one)])


def _diagnostic(row: list[Any]) -> Diagnostic:
    """Rebuild a stored diagnostic, with only the fields that matching needs."""
    path, rule, about, subject, target, route, _ = row
    at, message = (Route(tuple(route[0])), route[1]) if route else (None, "")
    link = None if target is None else Link(target, 0, 0, 0, 0, _ANY_FORM)
    return Diagnostic(path, at, message, subject, about, "", link, rule)


def new_findings(record: Record, workspace: Workspace, found: list[Diagnostic]) -> list[Diagnostic]:
    """Return the findings that are in neither the record nor the baseline."""
    vault, moved = workspace.vault, record.moved
    blocks = {moved.get(path, path): block for path, block in record.frontmatter.items()}

    @cache
    def with_old_frontmatter(path: str) -> Vault:
        return workspace.checker.fork({path: encode(blocks[path])}).vault

    def was_in_frontmatter(one: Diagnostic, old_path: str) -> bool:
        return one.path in blocks and was_hidden(one, one.path, with_old_frontmatter(one.path), vault)

    # Only a file whose findings differ needs the closer look.
    unchanged = grouped((row[0], (row[1], row[2], row[3])) for row in record.old if row[2] not in moved)
    present = grouped((one.path, (one.rule, one.about, one.subject)) for one in found)
    suspects = {path for path, some in present.items() if path in moved or some != unchanged.get(path)}
    if not (found := [one for one in found if one.path in suspects]):
        return []
    rows = [row for row in record.old if moved.get(row[0], row[0]) in suspects]
    known = match_old(list(map(_diagnostic, rows)), found, moved, was_in_frontmatter)
    if surplus := tally(found) - known:  # perhaps the config has made one of those rules serious
        minor, first_paths = Counter(record.minor.split()), _first_paths(record)
        known.update({key: minor[minor_id(key.renamed(first_paths))] for key in surplus})
    for entry, count in read_baseline(workspace).items():
        known[entry.renamed(moved)] = max(known[entry.renamed(moved)], count)
    # Of several equal problems, blame those on lines that had none.
    mixed = {key.path for key, count in tally(found).items() if 0 < known[key] < count}
    old_lines = {(moved.get(row[0], row[0]), row[-1]) for row in rows}
    found.sort(key=lambda one: one.path in mixed and (one.path, _line_id(vault, one)) not in old_lines)
    return subtract(found, known)
