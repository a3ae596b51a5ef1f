"""Revert the last write, or roll back one that was interrupted."""

import os
from pathlib import Path
from typing import NamedTuple

from vault_lint.engine.discovery import absolute, existing_folder, repository_at, top_outside_git
from vault_lint.engine.opening import starting_points
from vault_lint.engine.options import Options
from vault_lint.engine.workspace import shown_path
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import state_path
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join
from vault_lint.write.journal import Journal, locked
from vault_lint.write.messages import listed_paths
from vault_lint.write.progress import Progress, added_since, find_progress
from vault_lint.write.rollback import check_rollback, roll_back
from vault_lint.write.transaction import explain, signals_held
from vault_lint.write.writer import refuse_symlink

_NOTHING = (
    "there is nothing to undo. Only the last command that changed notes can be undone, and only once. "
    "If it ran in another vault, add --vault"
)


class Undone(NamedTuple):
    title: str
    was_interrupted: bool
    # If either list has a file, the journal is kept.
    left: list[str]  # files that something else has changed, and that could not be restored
    undone_already: list[str]  # files that were as before the write, perhaps because it is stashed


def _empty_snapshot(options: Options) -> Snapshot:
    """Return a snapshot without files or config, so that a half-made write cannot block the undo."""
    start = starting_points(options)[0]
    repo = repository_at(existing_folder(start))
    top = repo.top if repo else top_outside_git(start, options.vault is not None)
    return Snapshot(top, top, repo, {}, granted=tuple(map(absolute, options.roots)))


def undo_last_write(options: Options) -> Undone:
    snapshot = _empty_snapshot(options)
    if not state_path(snapshot).is_dir():
        raise VaultLintError(_NOTHING)
    with locked(snapshot) as journals, signals_held():
        interrupted = journals.read(journals.unfinished)
        journal = interrupted or journals.read(journals.finished)
        if journal is None:
            raise VaultLintError(_NOTHING)
        _check_paths(snapshot, journal)
        progress = find_progress(snapshot.top, journal)
        if not interrupted:
            _check_in_place(snapshot.top, journal.title, progress)
            _check_nothing_added(snapshot.top, journal)
        try:
            unstaging = check_rollback(snapshot, journal, progress)
        except VaultLintError as error:
            raise VaultLintError(
                f'cannot undo "{journal.title}": {error}, then undo again. Nothing was changed'
            ) from None
        if not interrupted:
            journals.reopen()
        try:
            left = roll_back(snapshot, journal, unstaging)
        except (OSError, VaultLintError) as error:
            raise VaultLintError(f"{explain(error)}; fix that, then run `vault-lint undo` again") from None
        undone_already = [] if interrupted else progress.undone
        if left or undone_already:
            journals.finish()
        else:
            journals.discard()
    top = snapshot.top
    return Undone(journal.title, bool(interrupted), _shown(top, left), _shown(top, undone_already))


def _shown(top: Path, paths: list[str]) -> list[str]:
    return sorted({shown_path(top / path) for path in paths})


def _check_paths(snapshot: Snapshot, journal: Journal) -> None:
    """Refuse unsafe paths. Outside git the journal is in the vault, and may come from a stranger."""
    top = snapshot.top
    for path in sorted(journal.paths()):
        place = Path(os.path.abspath(top / path))
        if path != join("", path) or "\0" in path or ".git" in map(str.lower, Path(path).parts):
            raise VaultLintError(f"the journal names {path!r}, which vault-lint never writes")
        refuse_symlink(top, path)
        if snapshot.repo or any(place.is_relative_to(root) for root in (top, *snapshot.granted)):
            continue
        if journal.folders.get(path) is None or not place.is_dir():
            raise VaultLintError(
                f"the journal names {place}, outside the vault; allow its folder with --root"
            )


def _check_in_place(top: Path, title: str, progress: Progress) -> None:
    if not progress.done and progress.undone and not progress.blocked:
        raise VaultLintError(
            f'cannot undo "{title}": its changes are no longer in the files. If they are stashed or on '
            "another branch, bring them back first. Nothing was changed"
        )
    if names := listed_paths(top, [*progress.changed, *progress.changed_after_move]):
        raise VaultLintError(
            f'cannot undo "{title}" without losing later changes to {names}; nothing was changed'
        )


def _check_nothing_added(top: Path, journal: Journal) -> None:
    if names := listed_paths(top, added_since(top, journal)):
        raise VaultLintError(
            f'cannot undo "{journal.title}": that would also move {names}, added since. '
            "Move the folder back with `vault-lint mv`, which rewrites the links. Nothing was changed"
        )
