"""Find the note to which a whole section, or a block with an id, has moved."""

import re
from contextlib import suppress
from typing import NamedTuple

from vault_lint.files.repo import GitError
from vault_lint.git.history import list_commits
from vault_lint.links.history import (
    earlier_versions,
    key_in,
    lines_of,
    positions_by_key,
    retitled_heading,
    sections_of,
)
from vault_lint.model.counting import grouped
from vault_lint.model.note import Note
from vault_lint.model.paths import heading_key, join
from vault_lint.model.text import decode, encode, line_start
from vault_lint.syntax.parse import parse
from vault_lint.vault.anchors import fragment_pieces
from vault_lint.vault.names import names_of
from vault_lint.vault.recording import memoized, note_index
from vault_lint.vault.vault import Vault

_MOST_CANDIDATES = 200  # a heading that more notes have is part of a template


class MovedSection(NamedTuple):
    path: str
    has_heading: bool  # False if the note took the heading for its name


@note_index
def _by_heading(path: str, note: Note) -> list[tuple[str, str]]:
    keys = {heading_key(heading.text) for heading in note.headings if heading.top_level}
    return [(key, path) for key in keys]


def _section_lines(vault: Vault, text: str, key: str) -> frozenset[str]:
    """The lines under the only heading with this key, subsections included."""
    sections = sections_of(vault, text)
    if len(positions := positions_by_key(vault, text).get(key, [])) != 1:
        return frozenset()
    heading = sections[positions[0]].heading
    later = (sections[position].heading for position in range(positions[0] + 1, len(sections)))
    end = next((other.start for other in later if other.level <= heading.level), len(text))
    return lines_of(text[heading.end : end])


@memoized
def _text_beside(vault: Vault, path: str, blob: str, other: str) -> str:
    """What the other note said when this version of `path` was committed."""
    if repo := vault.history():
        with suppress(OSError, GitError):
            commits = [*list_commits(repo, f"--find-object={blob}", "HEAD", folder=join(vault.prefix, path))]
            return decode(repo.blob(f"{commits[-1].id if commits else 'HEAD'}:{join(vault.prefix, other)}"))
    return ""


@memoized
def moved_section(vault: Vault, path: str, fragment: str) -> MovedSection | None:
    """The only note that has gained every line of the section which the fragment used to name."""
    if len(pieces := fragment_pieces(fragment)) != 1:
        return None
    versions = ((blob, text, key_in(vault, text, pieces[0])) for blob, text in earlier_versions(vault, path))
    blob, old_text, key = next((version for version in versions if version[2]), ("", "", None))
    if not key or not (lines := _section_lines(vault, old_text, key)):
        return None
    if retitled_heading(vault, path, pieces[0]):
        return None
    if len(headed := vault.lookup(_by_heading, key)) > _MOST_CANDIDATES:
        return None
    named = (note for note in names_of(vault).candidates(pieces[0]) if note not in headed)
    holders = [note for note in headed if lines <= _section_lines(vault, vault.text(note), key)]
    holders += [note for note in named if lines <= lines_of(vault.text(note))]
    found = [note for note in holders if note != path and vault.is_checked(note)]
    # A section that both notes had, as from a template, was deleted here and did not move.
    if len(found) != 1 or lines <= lines_of(_text_beside(vault, path, blob, found[0])):
        return None
    return MovedSection(found[0], found[0] in headed)


@note_index
def _by_block_id(path: str, note: Note) -> list[tuple[str, str]]:
    return [(name, path) for name in {block.name.lower() for block in note.blocks if not block.dead}]


def notes_with_block(vault: Vault, fragment: str) -> list[str]:
    """The checked notes that have a block with this id."""
    return sorted(filter(vault.is_checked, vault.lookup(_by_block_id, fragment.strip("#^").lower())))


def _block_lines(text: str, note: Note) -> dict[str, str]:
    """For each id that one block has, the last line of text in that block, without indentation."""
    live = (block for block in note.blocks if not block.dead)
    found = {}
    for name, (start, *others) in grouped((block.name.lower(), block.start) for block in live).items():
        while start and text[start - 1] in "^ \t\r\n":
            start -= 1
        if start and not others:
            found[name] = text[line_start(text, start) : start].strip()
    return found


@memoized
def _earlier_block_lines(vault: Vault, text: str) -> dict[str, str]:
    return _block_lines(text, parse(encode(text)))


@memoized
def _current_block_lines(vault: Vault, path: str) -> dict[str, str]:
    return _block_lines(vault.text(path), vault.note(path))


@memoized
def _ids_in(vault: Vault, text: str) -> set[str]:
    """All that is written like a block id, in lower case."""
    return set(re.findall(r"\^([a-z\d-]+)", text.lower()))


@memoized
def moved_block(vault: Vault, path: str, fragment: str) -> str | None:
    """The only note that has gained the block which the fragment used to name, with the same id and text."""
    name = fragment.strip("#^").lower()
    if name in _ids_in(vault, vault.text(path)):
        return None
    likely = ((blob, text) for blob, text in earlier_versions(vault, path) if name in _ids_in(vault, text))
    blob, old_text = next(likely, ("", ""))
    if not (line := _earlier_block_lines(vault, old_text).get(name)):
        return None
    others = notes_with_block(vault, name)
    if len(others) > _MOST_CANDIDATES:
        return None
    found = [note for note in others if _current_block_lines(vault, note).get(name) == line]
    if len(found) != 1 or name in _ids_in(vault, _text_beside(vault, path, blob, found[0])):
        return None
    return found[0]
