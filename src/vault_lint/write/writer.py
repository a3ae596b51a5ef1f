"""The steps of a write on disk and in the index: edit, delete, move, create."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from vault_lint.engine.workspace import shown_path
from vault_lint.files.snapshot import Snapshot, read_file
from vault_lint.git.path_spelling import DiskNames
from vault_lint.model.errors import VaultLintError
from vault_lint.model.plan import Move
from vault_lint.write import disk, index
from vault_lint.write.journal import Journal
from vault_lint.write.move_chain import MoveChain
from vault_lint.write.stage import Change


def refuse_symlink(top: Path, path: str) -> None:
    if link := disk.first_symlink(top, path):
        raise VaultLintError(f"{shown_path(link)} is a symlink, and nothing is written through one")


def check_unchanged(top: Path, change: Change) -> None:
    name = shown_path(top / change.old)
    refuse_symlink(top, change.old)
    if not os.path.lexists(top / change.old):
        raise VaultLintError(f"{name} is not on disk: it was removed, or a sparse checkout leaves it out")
    if read_file(str(top / change.old)) != change.before:
        raise VaultLintError(f"{name} has changed since it was read; run the command again")


def _check_free(top: Path, path: str) -> None:
    refuse_symlink(top, path)
    if os.path.lexists(top / path):
        raise VaultLintError(f"{shown_path(top / path)} exists, and nothing is ever overwritten")


class Writer:
    """Records each step that it takes, so that a rollback leaves other programs' changes alone."""

    def __init__(self, snapshot: Snapshot, journal: Journal, stop_if_asked: Callable[[], None]) -> None:
        self._top, self._repo = snapshot.top, snapshot.repo
        self._journal, self._stop_if_asked = journal, stop_if_asked
        self._written: set[str] = set()
        self._moved: list[Move] = []

    def so_far(self) -> Journal:
        journal, written = self._journal, self._written
        return replace(
            journal,
            files=[file if file.path in written else file._replace(before=None) for file in journal.files],
            moves=self._moved,
            created=[file for file in journal.created if file.path in written],
            deleted=[file for file in journal.deleted if file.path in written],
        )

    def edit(self, changes: list[Change]) -> None:
        """Prepare every file before replacing any, so that a full disk leaves nothing to undo."""
        top, edited = self._top, {}
        for change in changes:
            self._stop_if_asked()
            check_unchanged(top, change)
            if change.is_edited:
                file, scratch = top / change.old, top / self._journal.scratch(change.old)
                if not file.stat().st_mode & stat.S_IWUSR or not os.access(file, os.W_OK):
                    raise VaultLintError(f"{shown_path(file)} is read-only")
                with _errors_naming(file):
                    disk.write_new(scratch, change.after or b"", like=file)
                edited[scratch] = change
        on_disk = DiskNames()
        for scratch, change in edited.items():
            self._stop_if_asked()
            check_unchanged(top, change)
            disk.replace(scratch, on_disk.of(top / change.old), change.before)
            self._written.add(change.old)
        disk.sync_folders(scratch.parent for scratch in edited)

    def delete(self, changes: list[Change]) -> None:
        for change in changes:
            self._stop_if_asked()
            check_unchanged(self._top, change)
            disk.remove(self._top / change.old, change.before)
            self._written.add(change.old)
        if self._repo:
            tracked = [change.old for change in changes if change.old in self._journal.entries]
            index.update(self._repo, "--force-remove", tracked)

    def move(self) -> None:
        top, journal = self._top, self._journal
        chain = MoveChain(journal.moves)
        tracked = journal.entries.keys() - {one.path for one in journal.deleted}
        in_git = {move for path in tracked for move, _ in chain.steps(path)}
        for is_tracked, moves in groupby(journal.moves, in_git.__contains__):
            for batch in index.batches(moves):
                self._stop_if_asked()
                for old, new in batch:
                    refuse_symlink(top, old)
                    _check_free(top, new)
                    (top / new).parent.mkdir(parents=True, exist_ok=True)
                    if not is_tracked:
                        disk.rename(top / old, top / new)
                        self._moved.append(Move(old, new))
                if is_tracked and self._repo:
                    self._moved += batch  # git can fail halfway
                    index.git_mv(self._repo, batch)

    def create(self, changes: list[Change]) -> None:
        for change in changes:
            self._stop_if_asked()
            _check_free(self._top, change.new)
            file = self._top / change.new
            file.parent.mkdir(parents=True, exist_ok=True)
            with _errors_naming(file):
                disk.create_file(file, change.after or b"", self._top / self._journal.scratch(change.new))
            self._written.add(change.new)


@contextmanager
def _errors_naming(file: Path) -> Iterator[None]:
    """Make errors name `file`, since a scratch file's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
