"""The changes of one write, and the vaults as they would leave them. Nothing here verifies or writes.

Paths are relative to the top folder, which all the vaults of a repository share.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.snapshot import Moved
from vault_lint.gate.comparison import Before, compare
from vault_lint.git.trees import working_tree
from vault_lint.model.counting import grouped
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import is_marked, join, relative
from vault_lint.model.plan import Create, Delete, Edit, Fix, Move, apply_edits, moved_path
from vault_lint.model.text import decode, encode
from vault_lint.workspace.results import Result
from vault_lint.workspace.tree import Tree
from vault_lint.workspace.workspace import Options, Workspace, path_from, shown_path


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


class Entry(NamedTuple):
    """A fix that was accepted or dropped."""

    fix: Fix
    file: Path  # the first file that it changes
    line: int
    reason: str = ""  # why it was dropped


def from_top(workspace: Workspace, path: str) -> str:
    prefix = workspace.vault.prefix
    return join(prefix, path) if prefix else path


def moves_within(workspace: Workspace, moves: Iterable[Move]) -> list[Move]:
    prefix = workspace.vault.prefix
    return [Move(relative(move.old, prefix), relative(move.new, prefix)) for move in moves]


def by_path(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    return grouped((edit.path, edit) for edit in sorted(set(edits)))


class Draft:
    """A write that is being planned. `planning.py` adds to it, and `transaction.py` writes it.

    Its attributes are replaced and never changed in place, so `copy(draft)` is a snapshot.
    `edited`, `created`, `deleted` and `moved` return such a copy, to be verified and then adopted.
    """

    def __init__(self, *named: Workspace) -> None:
        self.snapshot = named[0].vault.snapshot
        if any(workspace.vault.snapshot.top != self.snapshot.top for workspace in named):
            raise VaultLintError("one write cannot span repositories; run the command in each")
        related = [other for workspace in named for other in _related_vaults(workspace)]
        self.named = named
        self.original: Mapping[Path, Workspace] = {vault.root: vault for vault in (*related, *named)}
        self.workspaces = self.original  # by root, as the changes leave them
        self.files: Mapping[str, Change] = {}  # by new path; some may have ended up unchanged
        self.moves: tuple[Move, ...] = ()  # of files and whole folders, in order
        self.applied: tuple[Entry, ...] = ()
        self.dropped: tuple[Entry, ...] = ()
        self.links_rewritten = 0
        self.exposed: tuple[str, ...] = ()  # lines for the summary, from `check_exposures`

    @property
    def changes(self) -> list[Change]:
        return sorted(file for file in self.files.values() if file.is_edited or file.old != file.new)

    def changes_file(self, file: Path) -> bool:
        path = path_from(self.snapshot.top, file.resolve())
        return any(path in (change.old, change.new) for change in self.changes)

    def current(self, workspace: Workspace) -> Workspace:
        """Return the vault as the changes leave it."""
        return self.workspaces[workspace.root]

    def new_findings(self) -> list[Result]:
        """Return the errors and warnings that the draft adds without being refused for them."""
        results = []
        for root, after in self.workspaces.items():
            moves = {old: new for new, old in after.vault.snapshot.origins.items()}
            new = compare([Before(self.original[root].checker, moves)], after.checker).new
            if diagnostics := [found for found in new if found.severity != "info"]:
                results.append(Result(after, diagnostics, len(after.vault.checked)))
        return results

    def adopt(self, other: "Draft") -> None:
        """Take on the state of a copy."""
        vars(self).update(vars(other))

    def edited(self, edits: Mapping[Path, Iterable[Edit]]) -> "Draft":
        """Return a copy with the edits, which are keyed by their vault's root and use its paths."""
        changes: dict[str, Change] = {}
        for root, group in edits.items():
            workspace, files = self.workspaces[root], by_path(group)
            places = {path: from_top(workspace, path) for path in files}
            unread = [
                path for path in files if places[path] not in self.files and places[path] not in changes
            ]
            changes |= _first_changes(workspace, unread)
            for path, place in places.items():
                change = changes.get(place) or self.files[place]
                text = apply_edits(decode(change.after or b""), files[path])
                changes[place] = change._replace(after=encode(text))
        return self._with_contents(changes)

    def created(self, workspace: Workspace, creates: Iterable[Create]) -> "Draft":
        contents = {from_top(workspace, path): encode(text) for path, text in creates}
        return self._with_contents({path: Change(path, path, None, data) for path, data in contents.items()})

    def deleted(self, workspace: Workspace, deletes: Iterable[Delete]) -> "Draft":
        """Return a copy without the files, which must not have been moved."""
        changes = {}
        for (path,) in deletes:
            change = self.files.get(from_top(workspace, path)) or _unedited_change(workspace, path)
            is_unread = change.before is None and not change.is_created
            changes[change.new] = change._replace(after=None, is_deleted_unread=is_unread)
        return self._with_contents(changes)

    def moved(self, moves: Sequence[Move]) -> "Draft":
        """Return a copy with the moves, which must not move any path twice."""
        draft = copy(self)
        if not moves:
            return draft
        files, workspaces = dict(self.files), {}
        arrived: dict[str, Change] = {}
        for root, workspace in self.workspaces.items():
            snapshot, steps = workspace.vault.snapshot, dict(moves_within(workspace, moves))
            renames = {path: new for path in snapshot.files if (new := moved_path(path, steps)) != path}
            workspace.vault.load(workspace.vault.documents)
            for old, new in renames.items():
                place, new_place = from_top(workspace, old), from_top(workspace, new)
                if new_place not in arrived:
                    change = files.pop(place, None) or _unedited_change(workspace, old)
                    arrived[new_place] = change._replace(new=new_place)
            scope = tuple(moved_path(path, steps) for path in workspace.scope)
            moved = workspace.fork({new: Moved(old) for old, new in renames.items()})
            workspaces[root] = moved._replace(scope=scope)
        draft.workspaces, draft.files, draft.moves = workspaces, files | arrived, (*self.moves, *moves)
        return draft

    def _with_contents(self, changes: Mapping[str, Change]) -> "Draft":
        def forked(workspace: Workspace) -> Workspace:
            prefix = workspace.vault.prefix
            return workspace.fork({relative(path, prefix): file.after for path, file in changes.items()})

        draft = copy(self)
        if changes:
            draft.files = {**self.files, **changes}
            draft.workspaces = {root: forked(workspace) for root, workspace in self.workspaces.items()}
        return draft


def _related_vaults(workspace: Workspace) -> list[Workspace]:
    """Return the vaults around this one and inside it, whose links can reach its files."""
    if workspace.options.in_hook:  # a hook checks the index, and never edits a heading
        return []
    vault, root = workspace.vault, workspace.root
    top = vault.snapshot.top
    around = [folder for folder in root.parents if folder.is_relative_to(top) and is_marked(folder)]
    if not around and not vault.nested:
        return []
    options = Options(today=workspace.options.today, cache=workspace.options.cache)
    tree = Tree(working_tree(top, vault.snapshot.repo), options)
    outer = [other for other in tree.workspaces(around) if other.root in root.parents] if around else []
    return outer + [tree.open(join(vault.prefix, folder)) for folder in vault.nested]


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
    for path in filter(vault.is_parsed, contents):
        if (note := vault.note(path)).opaque:
            raise VaultLintError(f"{shown_path(workspace.root / path)}: {note.problems[0].message}")
        if not vault.was_parsed_from(path, contents[path]):
            name = shown_path(workspace.root / path)
            raise VaultLintError(f"{name} changed while vault-lint was reading it; run the command again")
    for path, data in contents.items():
        place = from_top(workspace, path)
        found[place] = Change(place, place, data, data)
    return found


def _unedited_change(workspace: Workspace, path: str) -> Change:
    place = from_top(workspace, path)
    is_read = workspace.vault.is_parsed(path) and not workspace.vault.note(path).opaque
    data = _read(workspace, path) if is_read else None
    return Change(place, place, data, data)
