"""Compare a journal with the disk: how much of its write is there, and what else has changed its files."""

import os
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.snapshot import read_file
from vault_lint.files.walk import walk
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, folders_holding, is_hidden, nfc
from vault_lint.model.plan import Move
from vault_lint.write import disk
from vault_lint.write.journal import Journal, digest
from vault_lint.write.move_chain import MoveChain


class Progress(NamedTuple):
    done: list[str]  # as the write left them
    undone: list[str]  # as they were before it
    changed: list[str]  # neither: something else has edited, replaced or removed them
    changed_after_move: list[str]  # the same, of notes whose text the write did not change
    blocked: list[Move]  # moves whose old name is taken again
    contents: dict[str, bytes]  # of the files whose bytes are as written, by their paths before any move


def bytes_at(top: Path, path: str) -> bytes | None:
    if disk.first_symlink(top, path) or not (top / path).is_file():
        return None
    return read_file(str(top / path))


def find_progress(top: Path, journal: Journal) -> Progress:
    found, chain = Progress([], [], [], [], [], {}), MoveChain(journal.moves)
    created = {file.path for file in journal.created}

    def place_of(path: str) -> str:
        places = chain.places(path)
        return next((place for place in reversed(places) if os.path.lexists(top / place)), places[-1])

    for file in (*journal.files, *journal.created):
        place = place_of(file.path)
        data = bytes_at(top, place)
        is_as_written = data is not None and digest(data) == file.after
        if data is not None and is_as_written:
            found.contents[file.path] = data
        if file.path in created:
            is_as_before = not os.path.lexists(top / place)
        elif file.before is not None:
            is_as_before = data == file.before
        else:
            if not is_as_written:
                found.changed_after_move.append(place)
            continue
        (found.done if is_as_written else found.undone if is_as_before else found.changed).append(place)
    for deleted in journal.deleted:
        if not os.path.lexists(top / (place := place_of(deleted.path))):
            found.done.append(deleted.path)
        else:
            (found.undone if bytes_at(top, place) == deleted.before else found.changed).append(place)
    _add_moves(top, journal, chain, found)
    return found


def _add_moves(top: Path, journal: Journal, chain: MoveChain, found: Progress) -> None:
    back, emptied = chain.backwards(), folders_holding(old for old, _ in journal.moves)
    for old, new in journal.moves:
        end = chain.places(old)[-1]
        places = chain.places(back.places(end)[-1])
        present = [place for place in places if os.path.lexists(top / place)]
        if not present:
            if new not in emptied:  # later moves can take all that a moved folder held
                found.changed.append(end)
        elif len(present) > 1 and not _is_same_file(top / present[0], top / present[-1]):
            found.blocked.append(Move(present[0], present[-1]))
        elif present[-1] == places[0] or (len(present) > 1 and not _has_exact_name(top / present[-1])):
            found.undone.append(places[0])
        else:
            found.done.append(present[-1])


def added_since(top: Path, journal: Journal) -> list[str]:
    """Return the files that have come into a moved folder since, which moving it back would take along."""
    chain = MoveChain(journal.moves)
    known = [*(file.path for file in journal.files), *journal.entries, *(journal.unread or ())]
    moved = {fold(chain.places(path)[-1]) for path in known} | {fold(file.path) for file in journal.created}
    folders = {end for old, _ in journal.moves if (top / (end := chain.places(old)[-1])).is_dir()}
    return [
        path
        for folder in folders
        for path in walk(top, folder).files
        # A version 1 journal does not list untracked attachments.
        if fold(path) not in moved
        and not is_hidden(path[len(folder) :])
        and (journal.unread is not None or kind_of(path))
    ]


def _is_same_file(one: Path, other: Path) -> bool:
    return os.path.samestat(one.lstat(), other.lstat())


def _has_exact_name(file: Path) -> bool:
    """Return whether the folder lists this very name, which shows a rename that changes only case."""
    return nfc(file.name) in map(nfc, os.listdir(file.parent))
