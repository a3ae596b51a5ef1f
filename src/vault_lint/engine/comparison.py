"""One vault before and after a change."""

from dataclasses import replace
from functools import cached_property

from vault_lint.engine.tree import Tree
from vault_lint.engine.workspace import Workspace
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import is_within, join, relative
from vault_lint.rules.schema import configured_schemas
from vault_lint.sources.changes import Changes


class Comparison:
    """Paths are relative to the vault, on each side."""

    def __init__(self, after: Workspace, tree: Tree, changes: Changes, untracked: list[str]) -> None:
        self.after = after
        root = after.vault.snapshot.prefix
        old_root = _old_root(root, changes)
        after.vault.derived(configured_schemas)
        try:
            self.before, self._old_tree = _open(tree, changes, old_root, untracked)
        except VaultLintError:
            # Settings that are broken on the earlier side give way to the later ones.
            changes = _with_settings(changes, tree, self._settings_of(after, tree))
            self.before, self._old_tree = _open(tree, changes, old_root, untracked)
        self._tree = tree
        self._repo_changes = changes
        self.is_rerooted = old_root != root
        self.changed = {relative(path, root) for path in changes.changed} if root else changes.changed
        self.renames = {relative(old, old_root): relative(new, root) for old, new in changes.renames.items()}
        self.old_paths = {new: old for old, new in self.renames.items()}

    @staticmethod
    def _settings_of(workspace: Workspace, tree: Tree) -> set[str]:
        snapshot = workspace.vault.snapshot
        return tree.snapshot.settings_read | {join(snapshot.prefix, path) for path in snapshot.settings_read}

    def changed_settings(self) -> list[str]:
        """The changed files among those that either side has read as settings."""
        read = self._settings_of(self.after, self._tree) | self._settings_of(self.before, self._old_tree)
        return sorted(
            relative(path, self.after.vault.snapshot.prefix) for path in read & self._repo_changes.changed
        )

    def old_path(self, path: str) -> str:
        return self.old_paths.get(path, path)

    @cached_property
    def added_or_deleted(self) -> set[str]:
        """The paths that only one side has, or that git tracks on one side only."""
        old, new = self.before.vault.snapshot, self.after.vault.snapshot
        return {
            path
            for path in self.changed
            if path not in old.files
            or path not in new.files
            or old.standing.get(path) != new.standing.get(path)
        }


def _open(tree: Tree, changes: Changes, root: str, untracked: list[str]) -> tuple[Workspace, Tree]:
    options = tree.options._replace(notify=lambda notice: None)  # what was wrong then is no news
    old_tree = Tree(changes.before, options, tree.store, untracked)
    workspace = old_tree.open(root)
    workspace.vault.derived(configured_schemas)
    return workspace, old_tree


def _with_settings(changes: Changes, tree: Tree, settings: set[str]) -> Changes:
    later = tree.snapshot.files
    files = {path: blob for path, blob in changes.before.files.items() if path not in settings}
    files |= {path: later[path] for path in settings if path in later}
    return changes._replace(
        before=replace(changes.before, files=files, absent=changes.before.absent - settings)
    )


def _old_root(root: str, changes: Changes) -> str:
    """Where the vault was, if the change moves the whole of it."""
    if not changes.renames or (root and any(is_within(path, root) for path in changes.before.files)):
        return root
    for old, new in changes.renames.items():
        inner = relative(new, root)
        is_telling = bool(root) or inner.startswith((".obsidian/", ".mif/"))
        if is_telling and is_within(new, root) and ("/" + old).endswith("/" + inner):
            return old[: -len(inner)].rstrip("/")
    return root
