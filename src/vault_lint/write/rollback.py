"""Restore the files that a journal records, however far its write got. This is safe to repeat."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vault_lint.engine.workspace import shown_path
from vault_lint.files.snapshot import Snapshot
from vault_lint.git.path_spelling import DiskNames
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, folders_holding
from vault_lint.write import attributes, disk, index
from vault_lint.write.journal import Deleted, Journal, digest
from vault_lint.write.progress import Progress, bytes_at, find_progress
from vault_lint.write.unstage import Unstaging, add_as_intended, plan_unstaging


def check_rollback(snapshot: Snapshot, journal: Journal, progress: Progress) -> Unstaging | None:
    """Return what must change in the index. Raises VaultLintError if the rollback cannot start."""
    for old, new in progress.blocked[:1]:
        here, there = (shown_path(snapshot.top / path) for path in (old, new))
        raise VaultLintError(f"{there} cannot go back to {here}, which exists again; move one of them away")
    if not snapshot.repo:
        return None
    unstaging = plan_unstaging(snapshot.repo, journal, progress.contents)
    if unstaging.entries or unstaging.intended:
        index.refuse_if_locked(snapshot.repo)
    return unstaging


def roll_back(snapshot: Snapshot, journal: Journal, unstaging: Unstaging | None) -> list[str]:
    """Restore the files. Return those that another program changed or removed, which are left alone."""
    top, repo = snapshot.top, snapshot.repo
    # The index comes first: working out its changes again would need the files as they were written.
    if repo and unstaging:
        index.set_entries(repo, unstaging.entries, unstaging.flags)
    for created in journal.created:
        disk.remove(top / journal.scratch(created.path))
        if (data := bytes_at(top, created.path)) is not None and digest(data) == created.after:
            disk.remove(top / created.path, data)
    _remove_new_folders(top, journal, folders_holding(created.path for created in journal.created))
    for old, new in reversed(journal.moves):
        if os.path.lexists(top / new):
            _remake_folder(top, journal, folder_of(old))
            disk.rename(top / new, top / old)
    _remove_new_folders(top, journal, journal.folders)
    for path in (*(file.path for file in journal.files), *(file.path for file in journal.deleted)):
        disk.remove(top / journal.scratch(path))
    for deleted in journal.deleted:
        if not os.path.lexists(top / deleted.path):
            _restore_deleted(top, journal, deleted)
    on_disk = DiskNames()
    for file in journal.files:
        data = None if file.before is None else bytes_at(top, file.path)
        if file.before is not None and data is not None and digest(data) == file.after:
            disk.write_file(on_disk.of(top / file.path), file.before, data, top / journal.scratch(file.path))
    disk.sync_folders((top / path).parent for path in journal.paths())
    if repo and unstaging:
        add_as_intended(repo, unstaging.intended)
        if unstaging.entries:
            repo.ask("update-index", "-q", "--refresh")
    return find_progress(top, journal).changed


def _restore_deleted(top: Path, journal: Journal, deleted: Deleted) -> None:
    _remake_folder(top, journal, folder_of(deleted.path))
    scratch = top / journal.scratch(deleted.path)
    disk.write_new(scratch, deleted.before, mode=disk.PRIVATE)
    with suppress(OSError, OverflowError):  # some file systems have no modes or times
        if deleted.created:
            attributes.set_creation_time(scratch, deleted.created)
        os.utime(scratch, ns=(deleted.modified, deleted.modified))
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
