"""One vault before and after a change, and the findings that the change adds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.repo import MissingObjectError
from vault_lint.gate.baseline import read_baseline
from vault_lint.gate.comparison import Before, Comparison, compare
from vault_lint.git.changes import Diff, partial_clone_error
from vault_lint.model.diagnostic import Diagnostic, Identity, subtract, tally
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.paths import MARKERS, is_within, join, relative
from vault_lint.rules.schemas import configured_schemas
from vault_lint.rules.suppressions import weakened_check
from vault_lint.workspace.checker import Checker
from vault_lint.workspace.tree import Tree
from vault_lint.workspace.workspace import Workspace

_MANY_FILES = 200  # fewer are checked sooner than the cache is opened again


class Change:
    """A vault on both sides of a change. Paths are relative to the vault on each side."""

    def __init__(self, after: Workspace, tree: Tree, changes: Diff) -> None:
        self.after = after
        self.is_earlier_cached = False  # known only for a change that affects many files
        self._tree, self._changes = tree, changes
        self._under_earlier: dict[frozenset[str], Change] = {}
        root = after.vault.prefix
        self._old_root = old_root = _old_root(root, changes)
        after.checker.run()  # what its checks read tells which of them the change affects
        try:
            self._open_before()
        except VaultLintError:
            self.adopt_later_settings()
        self.is_rerooted = old_root != root
        self.changed = {relative(path, root) for path in changes.changed} if root else changes.changed
        moves = changes.renames
        if self.is_rerooted:  # the vault sees the files that stay in place under other paths
            stayed = changes.before.files.keys() & tree.snapshot.files.keys()
            moves = {path: path for path in stayed if is_within(path, root)} | moves
        pairs = ((relative(old, old_root), relative(new, root)) for old, new in moves.items())
        self.renames = {old: new for old, new in pairs if old != new}
        self.old_paths = {new: old for old, new in self.renames.items()}

    def _open_before(self) -> None:
        self._old_tree = self._tree.at(self._changes.before)
        self.before = self._old_tree.open(self._old_root, like=self.after.checker)
        configured_schemas(self.before.vault)

    def adopt_later_settings(self) -> None:
        """Open the earlier side again with the later settings, because its own are broken."""
        settings, earlier = _settings_of(self.after, self._tree), self._changes.before
        later = self._tree.snapshot.files
        files = earlier.files.changed({path: later.get(path) for path in settings})
        self._changes = self._changes._replace(
            before=replace(earlier, files=files, absent=earlier.absent - settings)
        )
        self._under_earlier.clear()
        self._open_before()

    def under_earlier(self, settings: Iterable[str]) -> "Change":
        """The same change without its edits to these settings files."""
        root, changes = self.after.vault.prefix, self._changes
        paths, earlier = frozenset(join(root, path) for path in settings), changes.before
        if known := self._under_earlier.get(paths):
            return known
        texts = {path: earlier.read(path) if path in earlier.files else None for path in paths}
        tree = self._tree.at(self._tree.snapshot.changed(texts))
        # An agent's hook asks again after each tool. Other options give this a cache file of its own.
        options = self._tree.options
        tree.options = tree.options._replace(
            select=(*options.select, weakened_check.name), saves=options.saves
        )
        # The edit may have narrowed `vault`.
        folder = join(root, self.after.vault.config.folder)
        had_config = texts.get(join(folder, CONFIG_NAME)) is not None
        if had_config and self.after.vault.config.vault and not self.is_rerooted:
            root = tree.root_of(folder)
        self._under_earlier[paths] = Change(
            tree.open(root), tree, changes._replace(changed=changes.changed - paths)
        )
        return self._under_earlier[paths]

    def changed_settings(self) -> list[str]:
        """The changed files among those that either side has read as settings."""
        read = _settings_of(self.after, self._tree) | _settings_of(self.before, self._old_tree)
        return sorted(relative(path, self.after.vault.prefix) for path in read & self._changes.changed)

    def old_path(self, path: str) -> str:
        return self.old_paths.get(path, path)

    def earlier(self) -> Before:
        # The cache is usually as the last commit left it, so it has the earlier results.
        checker = self.before.checker
        if checker.vault.run_options.cache and not checker.twin and len(checker.stale) > _MANY_FILES:
            checker.twin = cached = self._old_tree.open(self._old_root).checker
            self.is_earlier_cached = not (checker.stale & cached.stale).difference(checker.vault_tasks)
        return Before(checker, self.renames)

    def require_earlier(self, paths: Iterable[str]) -> None:
        """Raise VaultLintError if a partial clone lacks the earlier version of one of these files."""
        for path in filter(self.before.vault.exists, map(self.old_path, paths)) if self._changes.base else ():
            try:
                self.before.vault.snapshot.read(path)
            except MissingObjectError:
                raise partial_clone_error(self._changes.base) from None

    @cached_property
    def added_or_deleted(self) -> set[str]:
        """The paths that only one side has, or that git tracks on one side only."""
        old, new = self.before.vault.snapshot, self.after.vault.snapshot
        return {
            path
            for path in self.changed
            if path not in old.files
            or path not in new.files
            or old.target_only.get(path) != new.target_only.get(path)
        }


def compare_change(
    changes: Sequence[Change], after: Checker | None = None, tasks: set[str] | None = None
) -> Comparison:
    """Compare the vault, or a fork of it, with each parent of its change."""
    after = after or changes[0].after.checker
    try:
        comparison = compare([change.earlier() for change in changes], after, tasks)
    except VaultLintError:  # such as an earlier schema that fails only when it is applied
        for change in changes:
            change.adopt_later_settings()
        comparison = compare([change.earlier() for change in changes], after)
    for change in changes:
        change.require_earlier(comparison.unsealed)
    return comparison


def unaccepted(
    change: Change, comparison: Comparison, baseline: Counter[Identity] | None = None
) -> list[Diagnostic]:
    """The new findings that the baseline, by default the later one, does not list."""
    accepted: Counter[Identity] = Counter()
    for entry, count in (read_baseline(change.after) if baseline is None else baseline).items():
        moved = entry.renamed(change.renames)
        accepted[moved] = max(accepted[moved], count)
    if accepted:
        accepted -= tally(comparison.old)
    return subtract(comparison.new, accepted)


def _settings_of(workspace: Workspace, tree: Tree) -> set[str]:
    snapshot = workspace.vault.snapshot
    return tree.snapshot.settings_read | {join(snapshot.prefix, path) for path in snapshot.settings_read}


def _old_root(root: str, changes: Diff) -> str:
    """Where the vault was, if the change moves the whole of it."""
    documents: Counter[str] = Counter()
    marked = set()
    for old, new in sorted(changes.renames.items()):
        inner = relative(new, root)
        if is_within(new, root) and ("/" + old).endswith("/" + inner):
            folder = old[: -len(inner)].rstrip("/")
            documents[folder] += kind_of(new) is not None
            if inner.partition("/")[0] in MARKERS:
                marked.add(folder)
    if not documents:
        return root
    [(source, moved)] = documents.most_common(1)
    if not root and source not in marked:
        return root
    before = changes.before
    # Ignored files prove nothing: they are where the disk has them now, on both sides.
    tracked = before.files.keys() - before.target_only.keys()
    residents = [path for path in tracked if kind_of(path) and is_within(path, root)]
    if source in marked:
        return source if moved and moved >= sum(path not in changes.changed for path in residents) else root
    return root if residents else source
