"""Restore the files that a journal records, however far its write got. This is safe to repeat."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.snapshot import Snapshot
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


class Rollback:
    """Finds how far one journal's write got, and takes it back. Use it under the lock."""

    def __init__(self, snapshot: Snapshot, journals: Journals, journal: Journal) -> None:
        self._top, self._repo = snapshot.top, snapshot.repo
        self._journals, self._journal = journals, journal

    # Finding out. Nothing here writes.

    def progress(self) -> Progress:
        top, journal, found = self._top, self._journal, Progress([], [], [], [], [], {})
        created = {file.path for file in journal.created}
        for file in (*journal.files, *journal.created):
            place = self._place_of(file.path)
            data = self._bytes_at(place)
            is_only_moved = file.before is None and file.path not in created
            if data is not None and digest(data) == file.after:
                found.contents[file.path] = data
                if not is_only_moved:
                    found.done.append(place)
            elif is_only_moved:
                found.changed_after_move.append(place)
            else:
                is_as_before = (
                    not os.path.lexists(top / place) if file.before is None else data == file.before
                )
                (found.undone if is_as_before else found.changed).append(place)
        for deleted in journal.deleted:
            if not os.path.lexists(top / (place := self._place_of(deleted.path))):
                found.done.append(deleted.path)
                continue
            if copy := self._copy_of(deleted):
                is_as_before = disk.have_same_bytes(copy, top / place)
            else:
                is_as_before = deleted.before is None or self._bytes_at(place) == deleted.before
            (found.undone if is_as_before else found.changed).append(place)
        self._add_moves(found)
        return found

    def _add_moves(self, found: Progress) -> None:
        top, moves, chain = self._top, self._journal.moves, self._journal.chain
        back, emptied = chain.backwards(), folders_holding(old for old, _ in moves)
        for old, new in moves:
            end = chain.end(old)
            places = chain.places(back.end(end))
            present = [place for place in places if os.path.lexists(top / place)]
            if not present:
                if new not in emptied:  # later moves can take all that a moved folder held
                    found.changed.append(end)
            elif len(present) > 1 and not disk.is_same_file(top / present[0], top / present[-1]):
                found.blocked.append(Move(present[0], present[-1]))
            elif present[-1] == places[0] or (len(present) > 1 and not _has_exact_name(top / present[-1])):
                found.undone.append(places[0])
            else:
                found.done.append(present[-1])

    def added_since(self) -> list[str]:
        """Return the files that have come into a moved folder, which moving it back would take along."""
        journal, chain = self._journal, self._journal.chain
        known = [*(file.path for file in journal.files), *journal.entries, *(journal.unread or ())]
        moved = {fold(chain.end(path)) for path in known} | {fold(file.path) for file in journal.created}
        folders = {end for old, _ in journal.moves if (self._top / (end := chain.end(old))).is_dir()}
        return [
            path
            for folder in folders
            for path in walk(self._top, folder).files
            # A version 1 journal does not list untracked attachments.
            if fold(path) not in moved
            and not is_hidden(path[len(folder) :])
            and (journal.unread is not None or kind_of(path))
        ]

    def lost_files(self) -> list[str]:
        """Return the deleted files that cannot come back, as when the trash has been emptied."""
        journal = self._journal
        blobs = {file.path: journal.staged_blob(file.path) for file in journal.deleted if file.kept == GIT}
        in_git = self._repo.blob_sizes(filter(None, blobs.values())) if self._repo and blobs else {}
        return [
            file.path
            for file in journal.deleted
            if not (file.before is not None or blobs.get(file.path) in in_git or self._copy_of(file))
            and not os.path.lexists(self._top / self._place_of(file.path))
        ]

    def prepare(self, progress: Progress) -> index.Unstaging | None:
        """Return what must change in the index. Raises VaultLintError if the rollback cannot start."""
        if progress.blocked:
            here, there = (shown_path(self._top / path) for path in progress.blocked[0])
            raise VaultLintError(
                f"{there} cannot go back to {here}, which exists again; move one of them away"
            )
        if not self._repo or self._repo.is_read_only:
            return None
        copies = {}
        for file in self._journal.deleted:
            staged = self._journals.kept(self._journal, TRASH, join(STAGED, file.path))
            copy = staged if staged.is_file() else self._copy_of(file) or self._top / file.path
            if copy.is_file():
                copies[file.path] = copy
        unstaging = index.plan_unstaging(self._repo, self._journal, progress.contents, copies)
        if unstaging.entries or unstaging.intended:
            index.refuse_if_locked(self._repo)
        return unstaging

    def _bytes_at(self, path: str) -> bytes | None:
        return None if disk.first_symlink(self._top, path) else disk.contents(self._top / path)

    def _place_of(self, path: str) -> str:
        """Return where a file is now, however many of the moves have been made."""
        places = self._journal.chain.places(path)
        return next((place for place in reversed(places) if os.path.lexists(self._top / place)), places[-1])

    def _copy_of(self, deleted: Deleted) -> Path | None:
        """Return the deleted file in the trash or the history, if it is there."""
        if deleted.kept not in (TRASH, HISTORY):
            return None
        copy = self._journals.kept(self._journal, deleted.kept, deleted.path)
        return copy if copy.is_file() else None

    # Restoring

    def clear_scratch_files(self) -> list[str]:
        """Clear away what a stopped write or undo left beside its files. Return what went to the trash.

        A file that was set aside gets its name back. One with unknown text may be an editor's save.
        """
        top, journal, trashed = self._top, self._journal, []
        known = {
            file.path: {file.after, digest(file.before or b"")} for file in (*journal.files, *journal.created)
        }
        for path in (*known, *(file.path for file in journal.deleted)):
            for place in journal.chain.places(path):
                if disk.first_symlink(top, folder_of(place)):
                    continue
                file, scratch = top / place, top / journal.scratch(path, place)
                aside = disk.aside(scratch)
                if os.path.lexists(aside) and not os.path.lexists(file):
                    disk.rename(aside, file)
                if path not in known:
                    disk.remove(scratch)  # part of a copy
                # If an editor took the name while the file was aside, it may have only appended.
                for left, versions in ((scratch, [scratch]), (aside, [aside, file])):
                    if left.is_symlink() or not left.is_file():
                        continue
                    if path in known and all(_digest_of(version) in known[path] for version in versions):
                        disk.remove(left)
                    else:
                        trashed.append(shown_path(self._journals.keep(left, journal, TRASH, place)))
        return trashed

    def restore(self, unstaging: index.Unstaging | None) -> list[str]:
        """Restore the files. Return those that another program changed or removed, which are left alone.

        Raises ChangedError, with everything as it was, if a file is saved at the moment that it is replaced.
        """
        top, repo, journal = self._top, self._repo, self._journal
        # The index comes first: working out its changes again would need the files as they were written.
        if repo and unstaging:
            index.set_entries(repo, unstaging.entries, unstaging.flags)
        try:
            self._restore_text()
        except disk.ChangedError:
            if repo and unstaging:
                index.set_entries(repo, unstaging.previous, unstaging.flags)
                index.add_as_intended(repo, unstaging.previously_intended)
            raise
        self._remove_new_folders(folders_holding(created.path for created in journal.created))
        for old, new in reversed(journal.moves):
            if os.path.lexists(top / new):
                self._remake_folder(folder_of(old))
                disk.rename(top / new, top / old)
        self._remove_new_folders(journal.folders)
        lost = self.lost_files()
        for deleted in journal.deleted:
            if not os.path.lexists(top / deleted.path) and deleted.path not in lost:
                self._restore_deleted(deleted)
        disk.sync_folders((top / path).parent for path in journal.paths())
        if repo and unstaging:
            index.add_as_intended(repo, unstaging.intended)
            if unstaging.entries:
                repo.ask("update-index", "-q", "--refresh")
        progress = self.progress()
        return [*lost, *progress.changed, *(move.new for move in progress.blocked)]

    def _restore_text(self) -> None:
        """Give edited files their old text, and remove created ones: all that are as written, or none."""
        top, journal, on_disk = self._top, self._journal, DiskNames()
        with disk.Displaced() as displaced:
            for file in (*journal.created, *journal.edited):
                place = file.path if file.before is None else self._place_of(file.path)
                if (data := self._bytes_at(place)) is None or digest(data) != file.after:
                    continue
                scratch = top / journal.scratch(file.path, place)
                if file.before is None:
                    displaced.take(top / place, scratch, partial(disk.holds, data=data))
                    continue
                disk.write_new(scratch, file.before, like=top / place)
                if file.modified is not None:
                    disk.set_modified(scratch, file.modified)
                displaced.replace(on_disk.of(top / place), scratch, data, file.before)
            displaced.release()

    def _restore_deleted(self, deleted: Deleted) -> None:
        self._remake_folder(folder_of(deleted.path))
        file, scratch = self._top / deleted.path, self._top / self._journal.scratch(deleted.path)
        if copy := self._copy_of(deleted):
            disk.move(copy, file, scratch)
            return
        if deleted.kept == GIT and self._repo:
            index.check_out(self._repo, deleted.path, self._journal.staged_blob(deleted.path), scratch)
        else:
            disk.write_new(scratch, deleted.before or b"", mode=disk.PRIVATE)
        with suppress(OSError, OverflowError):
            if deleted.created:
                disk.set_creation_time(scratch, deleted.created)
        disk.set_modified(scratch, deleted.modified)
        with suppress(PermissionError):
            scratch.chmod(deleted.mode & 0o777)
        disk.rename(scratch, file)

    def _remove_new_folders(self, folders: Iterable[str]) -> None:
        for folder in sorted(folders, reverse=True):
            if self._journal.folders.get(folder, 0) is None:
                with suppress(OSError):  # it was never made, or someone has put a file in it
                    (self._top / folder).rmdir()

    def _remake_folder(self, folder: str) -> None:
        if not (self._top / folder).is_dir():
            self._remake_folder(folder_of(folder))
            (self._top / folder).mkdir()
            if (mode := self._journal.folders.get(folder)) is not None:
                with suppress(PermissionError):
                    (self._top / folder).chmod(mode)


def _digest_of(file: Path) -> str | None:
    data = disk.contents(file)
    return None if data is None else digest(data)


def _has_exact_name(file: Path) -> bool:
    """Return whether the folder lists this very name, which shows a rename that changes only case."""
    return nfc(file.name) in map(nfc, os.listdir(file.parent))
