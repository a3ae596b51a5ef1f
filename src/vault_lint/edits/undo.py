"""Take back the last write, or roll back one that was interrupted."""

import os
from pathlib import Path
from typing import NamedTuple

from vault_lint.edits import disk, index
from vault_lint.edits.journal import Journal, locked
from vault_lint.edits.lists import first_few
from vault_lint.edits.rollback import bytes_at, is_as_written, roll_back
from vault_lint.edits.trails import Trails
from vault_lint.edits.transaction import explain, signals_held
from vault_lint.engine.discovery import absolute, existing_folder, repository_at, top_outside_git
from vault_lint.engine.opening import starting_points
from vault_lint.engine.options import Options
from vault_lint.engine.workspace import shown_path
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.state import state_path

_NOTHING = "there is no write to undo here; only the last one is kept, and one made elsewhere needs --vault"


class Undone(NamedTuple):
    title: str
    was_interrupted: bool
    left: list[str]  # files that someone has changed since the interruption


def _surroundings(options: Options) -> Snapshot:
    """No file is listed and no config is read, so that nothing a write left behind can be in the way."""
    start = starting_points(options)[0]
    repo = repository_at(existing_folder(start))
    top = repo.top if repo else top_outside_git(start, options.vault is not None)
    return Snapshot(top, top, repo, {}, granted=tuple(map(absolute, options.roots)))


def take_back(options: Options) -> Undone:
    snapshot = _surroundings(options)
    if not state_path(snapshot).is_dir():
        raise VaultLintError(_NOTHING)
    with locked(snapshot) as journals, signals_held():
        interrupted = journals.read(journals.unfinished)
        journal = interrupted or journals.read(journals.finished)
        if journal is None:
            raise VaultLintError(_NOTHING)
        _check_paths(snapshot, journal)
        if snapshot.repo and index.corrections(snapshot.repo, journal.entries, journal.moves):
            index.refuse_if_locked(snapshot.repo)
        if not interrupted:
            _refuse_if_changed(snapshot.top, journal)
            journals.reopen()
        try:
            left = roll_back(snapshot, journal)
        except (OSError, VaultLintError) as error:
            raise VaultLintError(f"{explain(error)}; mend that, then run `vault-lint undo` again") from None
        journals.discard()
    return Undone(journal.title, bool(interrupted), [shown_path(snapshot.top / path) for path in left])


def _check_paths(snapshot: Snapshot, journal: Journal) -> None:
    """Outside git the journal lies in the vault, and may have come with it from a stranger."""
    top = snapshot.top
    for path in sorted(journal.paths()):
        place = Path(os.path.abspath(top / path))
        if path != join("", path) or "\0" in path or ".git" in map(str.lower, Path(path).parts):
            raise VaultLintError(f"the journal names {path!r}, which vault-lint never writes")
        if link := disk.first_symlink(top, path):
            raise VaultLintError(f"{shown_path(link)} is a symlink now, and nothing is written through one")
        if snapshot.repo or any(place.is_relative_to(root) for root in (top, *snapshot.granted)):
            continue
        if journal.folders.get(path) is None or not place.is_dir():
            raise VaultLintError(
                f"the journal names {place}, outside the vault; allow its folder with --root"
            )


def _refuse_if_changed(top: Path, journal: Journal) -> None:
    changed, trails = [], Trails(journal.moves)
    for file in journal.files:
        places = trails.places(file.path)
        place = next((place for place in places if os.path.lexists(top / place)), places[-1])
        data = bytes_at(top, place)
        if not is_as_written(file, data) and (data is None or data != file.before):
            changed.append(place)
    for old, _ in journal.moves:
        new = trails.places(old)[-1]
        here, there = top / old, top / new
        if not os.path.lexists(there) and not os.path.lexists(here):
            changed.append(new)
        elif there.exists() and here.exists() and not here.samefile(there):
            changed.append(old)
    if names := sorted({shown_path(top / path) for path in changed}):
        raise VaultLintError(
            f'cannot undo "{journal.title}" without losing later changes to '
            f"{', '.join(first_few(names))}; nothing was changed"
        )
