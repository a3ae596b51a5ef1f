"""Restore the files that a journal records, however far its write got. This is safe to repeat."""

import filecmp
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.snapshot import Snapshot, read_file
from vault_lint.files.walk import walk
from vault_lint.git.path_spelling import DiskNames
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, folder_of, folders_holding, is_hidden, join, nfc
from vault_lint.model.plan import Move
from vault_lint.workspace.workspace import shown_path
from vault_lint.write import disk, index
from vault_lint.write.journal import GIT, HISTORY, TRASH, Deleted, Journal, Journals, digest
from vault_lint.write.keeping import STAGED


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


def _place_of(top: Path, journal: Journal, path: str) -> str:
    """Return where a file is now, however many of the moves have been made."""
    places = journal.chain.places(path)
    return next((place for place in reversed(places) if os.path.lexists(top / place)), places[-1])


def _copy_of(journals: Journals, journal: Journal, deleted: Deleted) -> Path | None:
    """Return the deleted file in the trash or the history, if it is there."""
    if (
        deleted.kept in (TRASH, HISTORY)
        and (copy := journals.kept(journal, deleted.kept, deleted.path)).is_file()
    ):
        return copy
    return None


def find_progress(top: Path, journal: Journal, journals: Journals) -> Progress:
    found = Progress([], [], [], [], [], {})
    created = {file.path for file in journal.created}

    for file in (*journal.files, *journal.created):
        place = _place_of(top, journal, file.path)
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
        if not os.path.lexists(top / (place := _place_of(top, journal, deleted.path))):
            found.done.append(deleted.path)
            continue
        if copy := _copy_of(journals, journal, deleted):
            filecmp.clear_cache()
            is_as_before = filecmp.cmp(copy, top / place, shallow=False)
        else:
            is_as_before = deleted.before is None or bytes_at(top, place) == deleted.before
        (found.undone if is_as_before else found.changed).append(place)
    _add_moves(top, journal, found)
    return found


def _add_moves(top: Path, journal: Journal, found: Progress) -> None:
    chain = journal.chain
    back, emptied = chain.backwards(), folders_holding(old for old, _ in journal.moves)
    for old, new in journal.moves:
        end = chain.places(old)[-1]
        places = chain.places(back.places(end)[-1])
        present = [place for place in places if os.path.lexists(top / place)]
        if not present:
            if new not in emptied:  # later moves can take all that a moved folder held
                found.changed.append(end)
        elif len(present) > 1 and not is_same_file(top / present[0], top / present[-1]):
            found.blocked.append(Move(present[0], present[-1]))
        elif present[-1] == places[0] or (len(present) > 1 and not _has_exact_name(top / present[-1])):
            found.undone.append(places[0])
        else:
            found.done.append(present[-1])


def added_since(top: Path, journal: Journal) -> list[str]:
    """Return the files that have come into a moved folder since, which moving it back would take along."""
    chain = journal.chain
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


def is_same_file(file: Path, other: Path) -> bool:
    return os.path.samestat(file.lstat(), other.lstat())


def _has_exact_name(file: Path) -> bool:
    """Return whether the folder lists this very name, which shows a rename that changes only case."""
    return nfc(file.name) in map(nfc, os.listdir(file.parent))


def lost_files(snapshot: Snapshot, journal: Journal, journals: Journals) -> list[str]:
    """Return the deleted files that cannot come back, as when the trash has been emptied."""
    blobs = {
        file.path: index.blob_of(journal.entries.get(file.path, []))
        for file in journal.deleted
        if file.kept == GIT
    }
    in_git = snapshot.repo.blob_sizes(filter(None, blobs.values())) if snapshot.repo and blobs else {}
    return [
        file.path
        for file in journal.deleted
        if not (
            file.before is not None or blobs.get(file.path) in in_git or _copy_of(journals, journal, file)
        )
        and not os.path.lexists(snapshot.top / _place_of(snapshot.top, journal, file.path))
    ]


def check_rollback(
    snapshot: Snapshot, journal: Journal, journals: Journals, progress: Progress
) -> index.Unstaging | None:
    """Return what must change in the index. Raises VaultLintError if the rollback cannot start."""
    for old, new in progress.blocked[:1]:
        here, there = (shown_path(snapshot.top / path) for path in (old, new))
        raise VaultLintError(f"{there} cannot go back to {here}, which exists again; move one of them away")
    if not snapshot.repo:
        return None
    copies = {}
    for file in journal.deleted:
        staged = journals.kept(journal, TRASH, join(STAGED, file.path))
        copies[file.path] = (
            staged if staged.is_file() else _copy_of(journals, journal, file) or snapshot.top / file.path
        )
    unstaging = index.plan_unstaging(
        snapshot.repo,
        journal,
        progress.contents,
        {path: copy for path, copy in copies.items() if copy.is_file()},
    )
    if unstaging.entries or unstaging.intended:
        index.refuse_if_locked(snapshot.repo)
    return unstaging


def roll_back(
    snapshot: Snapshot, journal: Journal, journals: Journals, unstaging: index.Unstaging | None
) -> list[str]:
    """Restore the files. Return those that another program changed or removed, which are left alone.

    Raises ChangedError, with everything as it was, if a file is saved at the moment that it is replaced.
    """
    top, repo = snapshot.top, snapshot.repo
    # The index comes first: working out its changes again would need the files as they were written.
    if repo and unstaging:
        index.set_entries(repo, unstaging.entries, unstaging.flags)
    try:
        _restore_text(top, journal)
    except disk.ChangedError:
        if repo and unstaging:
            index.set_entries(repo, unstaging.previous, unstaging.flags)
            index.add_as_intended(repo, unstaging.previously_intended)
        raise
    _remove_new_folders(top, journal, folders_holding(created.path for created in journal.created))
    for old, new in reversed(journal.moves):
        if os.path.lexists(top / new):
            _remake_folder(top, journal, folder_of(old))
            disk.rename(top / new, top / old)
    _remove_new_folders(top, journal, journal.folders)
    lost = lost_files(snapshot, journal, journals)
    for deleted in journal.deleted:
        if not os.path.lexists(top / deleted.path) and deleted.path not in lost:
            _restore_deleted(snapshot, journal, journals, deleted)
    disk.sync_folders((top / path).parent for path in journal.paths())
    if repo and unstaging:
        index.add_as_intended(repo, unstaging.intended)
        if unstaging.entries:
            repo.ask("update-index", "-q", "--refresh")
    progress = find_progress(top, journal, journals)
    return [*lost, *progress.changed, *(move.new for move in progress.blocked)]


def _restore_text(top: Path, journal: Journal) -> None:
    """Give the edited files their old text, and remove the created ones: all that are as written, or none."""
    displaced, on_disk = disk.Displaced(), DiskNames()
    created = {file.path for file in journal.created}
    try:
        for file in (*journal.created, *(file for file in journal.files if file.before is not None)):
            place = file.path if file.path in created else _place_of(top, journal, file.path)
            if (data := bytes_at(top, place)) is None or digest(data) != file.after:
                continue
            scratch = top / journal.scratch(file.path, place)
            if file.before is None:
                displaced.take(top / place, scratch, partial(disk.holds, data=data))
                continue
            disk.write_new(scratch, file.before, like=top / place)
            if file.modified is not None:
                disk.set_modified(scratch, file.modified)
            displaced.replace(on_disk.of(top / place), scratch, data, file.before)
        displaced.check()
    except OSError:
        displaced.put_back()
        raise
    displaced.release()


def _restore_deleted(snapshot: Snapshot, journal: Journal, journals: Journals, deleted: Deleted) -> None:
    top = snapshot.top
    _remake_folder(top, journal, folder_of(deleted.path))
    scratch = top / journal.scratch(deleted.path)
    if copy := _copy_of(journals, journal, deleted):
        disk.move(copy, top / deleted.path, scratch)
        return
    if deleted.kept == GIT and snapshot.repo:
        index.check_out(snapshot.repo, deleted.path, index.blob_of(journal.entries[deleted.path]), scratch)
    else:
        disk.write_new(scratch, deleted.before or b"", mode=disk.PRIVATE)
    with suppress(OSError, OverflowError):
        if deleted.created:
            disk.set_creation_time(scratch, deleted.created)
    disk.set_modified(scratch, deleted.modified)
    with suppress(PermissionError):
        scratch.chmod(deleted.mode & 0o777)
    disk.rename(scratch, top / deleted.path)


def _remove_new_folders(top: Path, journal: Journal, folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):
        if journal.folders.get(folder, 0) is None:
            with suppress(OSError):  # it was never made, or someone has put a file in it
                (top / folder).rmdir()


def _remake_folder(top: Path, journal: Journal, folder: str) -> None:
    if not (top / folder).is_dir():
        _remake_folder(top, journal, folder_of(folder))
        (top / folder).mkdir()
        if (mode := journal.folders.get(folder)) is not None:
            with suppress(PermissionError):
                (top / folder).chmod(mode)
