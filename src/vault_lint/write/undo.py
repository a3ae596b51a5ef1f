"""Revert the last write, or roll back one that was interrupted."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import refuse_if_interrupted
from vault_lint.files.walk import STATE_FOLDER
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join
from vault_lint.workspace.discovery import absolute, existing_folder, repository_at, top_outside_git
from vault_lint.workspace.opening import starting_points
from vault_lint.workspace.workspace import Options, listed_paths, shown_path
from vault_lint.write import disk
from vault_lint.write.journal import Journal, Journals, locked, undoable
from vault_lint.write.keeping import decrypt, secure_old_journal
from vault_lint.write.rollback import Progress, Rollback
from vault_lint.write.transaction import NOT_STAGED, explain, in_trash, refuse_symlink, signals_held

NOTHING_TO_UNDO = "there is nothing to undo. If the last write was in another vault, add --vault"
_FORGET = "`vault-lint undo --forget` gives up this write, so that earlier ones can be undone"


class Undone(NamedTuple):
    journal: Journal
    top: Path
    was_interrupted: bool
    # If either list has a file, the journal is kept.
    left: list[str]  # files that something else has changed, and that could not be restored
    undone_already: list[str]  # files that were as before the write, perhaps because it is stashed


def _empty_snapshot(options: Options) -> Snapshot:
    """Return a snapshot without files or config, so that a half-made write cannot block the undo."""
    start = starting_points(options)[0]
    repo = repository_at(existing_folder(start))
    top = repo.top if repo else top_outside_git(start, options.vault is not None)
    return Snapshot(top, top, repo, granted=tuple(map(absolute, options.roots)))


def history(options: Options) -> Iterator[Journal | None]:
    """Yield the writes that can be undone, the next one first. A damaged journal gives a notice and None."""
    for journals, file in undoable(_empty_snapshot(options)):
        try:
            yield journals.read(file)
        except VaultLintError as error:
            options.notify(str(error))
            yield None


def _next_journal(snapshot: Snapshot) -> tuple[Journals, Path]:
    if not (found := undoable(snapshot)):
        raise VaultLintError(NOTHING_TO_UNDO)
    journals, file = found[0]
    if journals.folder.is_symlink():
        raise VaultLintError(f"{shown_path(journals.folder)} is a symlink; delete it")
    if not os.access(journals.folder, os.W_OK):
        raise VaultLintError(
            f"the last write's journal is in {shown_path(journals.folder)}, which is read-only here; "
            "undo it from outside the sandbox. Nothing was changed"
        )
    return journals, file


def forget_last_write(options: Options, *, dry_run: bool) -> Journal:
    snapshot = _empty_snapshot(options)
    _next_journal(snapshot)  # before the lock makes a folder
    refuse_if_interrupted(snapshot)
    with locked(snapshot):
        journals, file = _next_journal(snapshot)
        journal = journals.read(file)
        if not dry_run:
            secure_old_journal(snapshot.repo, journals)
            journals.discard(file)
    return journal


def undo_last_write(options: Options, preview: Callable[[Path, Journal], None], *, dry_run: bool) -> Undone:
    """Revert it. Unless it was interrupted, `preview` first gets the top folder and the journal."""
    snapshot = _empty_snapshot(options)
    top = snapshot.top
    _next_journal(snapshot)  # before the lock makes a folder
    with locked(snapshot), signals_held() as stop_if_asked:
        journals, file = _next_journal(snapshot)
        journal = journals.read(file)
        interrupted = file == journals.unfinished
        _check_paths(snapshot, journal, is_trusted=journals.folder.name != STATE_FOLDER)
        journal = decrypt(snapshot, journal)
        rollback = Rollback(snapshot, journals, journal)
        if not interrupted:
            preview(top, journal)
            stop_if_asked()
        elif not dry_run and (trashed := rollback.clear_scratch_files()):
            options.notify(in_trash(trashed).strip())
        progress = rollback.progress()
        if not interrupted and (reason := _why_not(top, rollback, progress)):
            raise VaultLintError(f'cannot undo "{journal.title}"{reason}\n{_FORGET}')
        try:
            unstaging = rollback.prepare(progress)
        except VaultLintError as error:
            raise VaultLintError(
                f'cannot undo "{journal.title}": {error}, then undo again. Nothing was changed'
            ) from None
        undone_already = [] if interrupted else _shown(top, progress.undone)
        if dry_run:
            return Undone(journal, top, interrupted, _shown(top, progress.changed), undone_already)
        if not interrupted:
            journals.reopen(file)
        try:
            left = rollback.restore(unstaging)
        except (OSError, VaultLintError) as error:
            if interrupted or not isinstance(error, disk.ChangedError):
                raise VaultLintError(
                    f"{explain(error)}; fix that, then run `vault-lint undo` again"
                ) from None
            trashed = rollback.clear_scratch_files()
            journals.finish()
            raise VaultLintError(f"{explain(error)}; nothing was undone{in_trash(trashed)}") from None
        if left or undone_already:
            journals.finish()
        else:
            journals.discard(journals.unfinished)
    if snapshot.repo and snapshot.repo.is_read_only:
        options.notify(NOT_STAGED)
    return Undone(journal, top, interrupted, _shown(top, left), undone_already)


def _shown(top: Path, paths: list[str]) -> list[str]:
    return sorted({shown_path(top / path) for path in paths})


def _check_paths(snapshot: Snapshot, journal: Journal, *, is_trusted: bool) -> None:
    """Refuse unsafe paths. A journal that is not in the git directory may come from a stranger."""
    top = snapshot.top
    for path in sorted(journal.paths()):
        place = Path(os.path.abspath(top / path))
        if path != join("", path) or "\0" in path or ".git" in map(str.lower, Path(path).parts):
            raise VaultLintError(f"the journal names {path!r}, which vault-lint never writes")
        refuse_symlink(top, path)
        if is_trusted or any(place.is_relative_to(root) for root in (top, *snapshot.granted)):
            continue
        if journal.folders.get(path) is None or not place.is_dir():
            raise VaultLintError(
                f"the journal names {place}, outside the vault; allow its folder with --root"
            )


def _why_not(top: Path, rollback: Rollback, progress: Progress) -> str:
    """Return the rest of the sentence that refuses the undo, or ""."""
    if not progress.done and progress.undone and not progress.blocked:
        return (
            ": its changes are no longer in the files. If they are stashed or on another branch, "
            "bring them back first. Nothing was changed"
        )
    if names := listed_paths(top, [*progress.changed, *progress.changed_after_move]):
        return f" without losing later changes to {names}; nothing was changed"
    if names := listed_paths(top, rollback.added_since()):
        return (
            f": that would also move {names}, added since. "
            "Move the folder back with `vault-lint mv`, which rewrites the links. Nothing was changed"
        )
    if names := listed_paths(top, rollback.lost_files()):
        return f": the trash no longer has {names}. Nothing was changed"
    return ""
