"""One vault, kept checked while its buffers and its files change. It knows nothing of the protocol."""

import datetime
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.stamps import UNSURE, take_stamps
from vault_lint.files.table import FileTable, changed_keys
from vault_lint.gate.baseline import subtract_baseline
from vault_lint.git.trees import working_tree
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import kind_of
from vault_lint.model.paths import is_within
from vault_lint.workspace.results import Result
from vault_lint.workspace.tree import Tree
from vault_lint.workspace.workspace import Options, Workspace, saving

_SPARE_MEMOS = 2000


class Disk(NamedTuple):
    """The state of the files on disk, which is compared to detect changes."""

    stamps: dict[str, str]  # of the listed files
    others: object  # of all else that a check may read


def _stamp(file: str) -> str:
    try:
        status = os.stat(file)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _scan(snapshot: Snapshot, settings: Iterable[str]) -> Disk:
    """Take a stamp of every file, since any may be a schema or something else that a rule reads."""
    stamps, root = take_stamps(snapshot), f"{snapshot.root}/"
    stamps.update({path: stamps[path] + _stamp(root + path) for path in snapshot.files if not kind_of(path)})
    unlisted = [root + path for path in sorted(settings) if path not in stamps]
    if snapshot.repo:
        unlisted += [str(snapshot.repo.git_dir / name) for name in ("HEAD", "index")]
    today = datetime.datetime.now(datetime.UTC).date()
    return Disk(stamps, ({file: _stamp(file) for file in unlisted}, snapshot.deferred, today))


def open_vault(top: Path, repo: Repo | None, file: Path, options: Options) -> "LiveVault | None":
    """Return the innermost vault that holds the file, as `check FILE` finds it."""
    with saving(options) as cached:
        tree = Tree(working_tree(top, repo), cached)
        holders = [workspace for workspace in tree.workspaces([file]) if workspace.scope != ("",)]
        if not holders:
            return None
        workspace = max(holders, key=lambda workspace: len(workspace.root.parts))
        return LiveVault(workspace._replace(scope=("",), options=options))


class LiveVault:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.root
        snapshot = workspace.vault.snapshot
        self._settings = set(snapshot.settings_read)
        self._disk = _scan(snapshot, self._settings)
        self._buffers: dict[str, bytes] = {}
        self._deleted: set[str] = set()  # buffers whose file has gone since their last edit
        self._found = self._by_path(None)
        self._most_memos = _SPARE_MEMOS
        self.affected: set[str] = set()  # the files whose diagnostics have changed since the vault was opened

    def path_of(self, file: Path) -> str | None:
        """Return the file's path in this vault, or None if it is not in it."""
        if not file.is_relative_to(self.root):
            return None
        path = self.workspace.vault_path(file)
        return None if any(is_within(path, folder) for folder in self.workspace.vault.nested) else path

    def set_buffers(self, buffers: Mapping[str, bytes]) -> None:
        """Use these contents instead of the files on disk."""
        is_any_closed = bool(self._buffers.keys() - buffers.keys())
        if edited := {path: data for path, data in buffers.items() if self._buffers.get(path) != data}:
            rechecked = self.workspace.checker.update(edited)
            self._buffers, self._deleted = dict(buffers), self._deleted - edited.keys()
            self._compare(rechecked)
            self._forget_memos()
        if is_any_closed:
            self._buffers = dict(buffers)
            self.rescan(force=True)

    def rescan(self, *, force: bool = False) -> bool:
        """Load the changes on disk. Returns whether anything may have changed."""
        old, options = self.workspace.vault.snapshot, self.workspace.options
        tree, prefix = Tree(working_tree(old.top, old.repo), options), old.prefix
        self._settings |= old.settings_read
        snapshot = tree.snapshot.at(prefix)
        for folder in self.workspace.vault.extra_roots:
            beyond = {path: blob for path, blob in old.files.items() if is_within(path, folder)}
            snapshot = replace(snapshot, files=FileTable(beyond | snapshot.files))
        disk = _scan(snapshot, self._settings)
        changed = changed_keys(self._disk.stamps, disk.stamps)
        changed.update(path for path, stamp in disk.stamps.items() if stamp == UNSURE)
        if not (force or changed or disk.others != self._disk.others):
            return False
        # Two snapshots of the disk count as alike, so the checker is first shown what has changed.
        contents = {}
        edited = changed & snapshot.files.keys() & old.files.keys()
        for path in filter(self.workspace.vault.is_parsed, edited):
            with suppress(OSError):
                contents[path] = snapshot.read(path)
        reopened = tree.open(prefix, like=self.workspace.checker.fork(contents))
        deleted = self._deleted | (self._disk.stamps.keys() - disk.stamps.keys())
        deleted = (deleted & self._buffers.keys()) - disk.stamps.keys()
        reopened = reopened.fork({path: data for path, data in self._buffers.items() if path not in deleted})
        reopened.checker.update({})
        self.workspace, self._disk, self._deleted = reopened, disk, deleted
        self._compare(None)
        return True

    def _by_path(self, paths: Iterable[str] | None) -> dict[str, list[Diagnostic]]:
        checker, wanted = self.workspace.checker, None if paths is None else set(paths)
        found = checker.diagnostics(None if wanted is None else [*wanted, *checker.vault_tasks])
        return grouped((diagnostic.path, diagnostic) for diagnostic in self.workspace.reported(found))

    def _compare(self, rechecked: set[str] | None) -> None:
        """Add the files whose diagnostics have changed to `affected`, including those of vault-wide rules."""
        if rechecked is not None:
            checker = self.workspace.checker
            rechecked = rechecked | {
                diagnostic.path for diagnostic in checker.diagnostics(checker.vault_tasks)
            }
        now = self._by_path(rechecked)
        for path in {*now, *self._found} if rechecked is None else rechecked:
            if now.get(path) != self._found.pop(path, None):
                self.affected.add(path)
        self._found |= now

    def _forget_memos(self) -> None:
        """Clear the memos when there are many: each slows every update, and few are needed again."""
        memos = self.workspace.vault.memos
        self._most_memos = self._most_memos or len(memos) + _SPARE_MEMOS
        if len(memos) > self._most_memos:
            memos.clear()
            self._most_memos = 0

    def diagnostics(self, paths: set[str]) -> list[Diagnostic]:
        """Return the diagnostics that `check` would report in these files."""
        found = [
            diagnostic for path, some in self._by_path(paths).items() if path in paths for diagnostic in some
        ]
        return subtract_baseline(Result(self.workspace, found, 0)).diagnostics if found else []
