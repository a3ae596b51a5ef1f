"""The vaults of one repository as some edits and moves would leave them. Nothing here writes.

Paths are relative to the top folder, which all its vaults share.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.snapshot import Moved
from vault_lint.model.counting import grouped
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join, relative
from vault_lint.model.plan import Create, Delete, Edit, Move, apply_edits, moved_path
from vault_lint.model.text import decode, encode
from vault_lint.workspace.workspace import Workspace, shown_path


class Change(NamedTuple):
    """One file that is edited, moved or both, or else created or deleted.

    A created file has no bytes `before`, and a deleted one none `after`. A moved attachment has neither.
    """

    old: str
    new: str
    before: bytes | None
    after: bytes | None
    is_deleted_unread: bool = False  # an attachment that is deleted has no bytes either

    @property
    def is_edited(self) -> bool:
        """Return whether the bytes differ, as they do for a file that is created or deleted."""
        return self.before != self.after or self.is_deleted_unread

    @property
    def is_created(self) -> bool:
        return self.before is None and self.after is not None

    @property
    def is_deleted(self) -> bool:
        return (self.before is not None and self.after is None) or self.is_deleted_unread


def from_top(workspace: Workspace, path: str) -> str:
    prefix = workspace.vault.prefix
    return join(prefix, path) if prefix else path


def moves_within(workspace: Workspace, moves: Iterable[Move]) -> list[Move]:
    prefix = workspace.vault.prefix
    return [Move(relative(move.old, prefix), relative(move.new, prefix)) for move in moves]


def by_path(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    return grouped((edit.path, edit) for edit in sorted(set(edits)))


class Stage(NamedTuple):
    workspaces: Mapping[Path, Workspace]  # by root
    changes: Mapping[str, Change] = {}  # by new path
    moves: tuple[Move, ...] = ()  # of files and whole folders, in order

    def edited(self, edits: Mapping[Path, Iterable[Edit]]) -> "Stage":
        """Return the stage with the edits, which are keyed by their vault's root and use its paths."""
        changes, contents = dict(self.changes), {}
        for root, group in edits.items():
            workspace, files = self.workspaces[root], by_path(group)
            unread = [path for path in files if from_top(workspace, path) not in changes]
            changes |= _first_changes(workspace, unread)
            for path, in_file in files.items():
                place = from_top(workspace, path)
                change = changes[place]
                after = contents[place] = encode(apply_edits(decode(change.after or b""), in_file))
                changes[place] = change._replace(after=after)
        if not contents:
            return self
        return self._forked(contents)._replace(changes=changes)

    def _forked(self, changes: Mapping[str, bytes | None]) -> "Stage":
        workspaces = {
            root: one.fork({relative(place, one.vault.prefix): data for place, data in changes.items()})
            for root, one in self.workspaces.items()
        }
        return self._replace(workspaces=workspaces)

    def created(self, workspace: Workspace, creates: Iterable[Create]) -> "Stage":
        contents = {from_top(workspace, path): encode(text) for path, text in creates}
        changes = {place: Change(place, place, None, data) for place, data in contents.items()}
        return self._forked(contents)._replace(changes={**self.changes, **changes})

    def deleted(self, workspace: Workspace, deletes: Iterable[Delete]) -> "Stage":
        """Return the stage without the files, which must not have been moved."""
        changes, paths = dict(self.changes), {from_top(workspace, path): path for (path,) in deletes}
        for place, path in paths.items():
            change = changes.get(place) or _unedited_change(workspace, path)
            changes[place] = Change(
                place, place, change.before, None, change.before is None and not change.is_created
            )
        return self._forked(dict.fromkeys(paths))._replace(changes=changes)

    def moved(self, moves: Sequence[Move]) -> "Stage":
        """Return the stage with the moves, which must not move any path twice."""
        if not moves:
            return self
        changes, workspaces = dict(self.changes), {}
        arrived: dict[str, Change] = {}
        for root, workspace in self.workspaces.items():
            snapshot, steps = workspace.vault.snapshot, dict(moves_within(workspace, moves))
            renames = {path: new for path in snapshot.files if (new := moved_path(path, steps)) != path}
            workspace.vault.load(workspace.vault.documents)
            for old, new in renames.items():
                place, new_place = from_top(workspace, old), from_top(workspace, new)
                if new_place not in arrived:
                    change = changes.pop(place, None) or _unedited_change(workspace, old)
                    arrived[new_place] = change._replace(new=new_place)
            scope = tuple(moved_path(path, steps) for path in workspace.scope)
            moved = workspace.fork({new: Moved(old) for old, new in renames.items()})
            workspaces[root] = moved._replace(scope=scope)
        return Stage(workspaces, {**changes, **arrived}, (*self.moves, *moves))


def _read(workspace: Workspace, path: str) -> bytes:
    try:
        return workspace.vault.snapshot.read(path)
    except OSError as error:
        name = shown_path(workspace.root / path)
        raise VaultLintError(f"{name}: cannot be read: {error.strerror or error}") from None


def _first_changes(workspace: Workspace, paths: Iterable[str]) -> dict[str, Change]:
    """Read files for their first edit, and check that the edits' offsets come from these bytes."""
    vault, found = workspace.vault, {}
    contents = {path: _read(workspace, path) for path in paths}
    vault.load(contents)
    for path in filter(vault.listing.is_parsed, contents):
        if (note := vault.note(path)).opaque:
            raise VaultLintError(f"{shown_path(workspace.root / path)}: {note.problems[0].message}")
        if not vault.parsed.was_parsed_from(path, contents[path]):
            name = shown_path(workspace.root / path)
            raise VaultLintError(f"{name} changed while vault-lint was reading it; run the command again")
    for path, data in contents.items():
        place = from_top(workspace, path)
        found[place] = Change(place, place, data, data)
    return found


def _unedited_change(workspace: Workspace, path: str) -> Change:
    place = from_top(workspace, path)
    is_read = workspace.vault.listing.is_parsed(path) and not workspace.vault.note(path).opaque
    data = _read(workspace, path) if is_read else None
    return Change(place, place, data, data)
