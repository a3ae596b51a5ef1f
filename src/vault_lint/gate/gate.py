"""The gate: report only the findings that a change causes, in any file."""

from collections.abc import Sequence
from functools import cached_property, partial

from vault_lint.files.snapshot import read_file
from vault_lint.gate.change import Change, compare_change, unaccepted
from vault_lint.gate.comparison import Comparison
from vault_lint.git.trees import Untracked
from vault_lint.model import shell
from vault_lint.model.diagnostic import Diagnostic, count_serious
from vault_lint.model.note import Link
from vault_lint.model.paths import folder_of, is_hidden, is_within, relative
from vault_lint.vault.anchors import Fragments, outline
from vault_lint.vault.names import NameIndex, names_of
from vault_lint.workspace.details import advice_for
from vault_lint.workspace.results import Result, path_shower
from vault_lint.workspace.workspace import Workspace


def weakenings(changes: Sequence[Change], comparison: Comparison) -> list[Diagnostic]:
    """The `weakened-check` findings. Settings that a merge takes from a parent are not its own edits."""
    if not (edited := set.intersection(*(set(change.changed_settings()) for change in changes))):
        return []
    from vault_lint.gate.weakening import weakened

    return weakened(changes, comparison, edited)


def gate(changes: Sequence[Change], after: Workspace, *, untracked: Untracked | None) -> Result:
    """The new findings, given one change for each parent. A merge answers for what no parent had.

    `untracked` is given if the later side is the index.
    """
    change = changes[0]
    comparison = compare_change(changes, after.checker)
    for path in sorted(comparison.unsealed):
        after.options.notify(
            f"the earlier {path_shower(after)(path)} is encrypted or in Git LFS, "
            "so its problems count as older ones"
        )
    if new := change.after.reported(unaccepted(change, comparison)):
        new = list(map(_Causes(change, comparison, untracked).explained, new))
    baselined = count_serious(after.reported(comparison.new)) - count_serious(new)
    if after is change.after:  # and not a fork with fixes
        new += weakenings(changes, comparison)
    is_rejected = untracked and any(diagnostic.severity == "error" for diagnostic in new)
    if is_rejected and change.is_earlier_cached:
        change.after.checker.is_worth_saving = False  # the next attempt needs the last commit's results
    checked = (task for task in comparison.tasks if after.vault.is_checked_document(task))
    faulty = {diagnostic.path for diagnostic in new}  # perhaps a template, a hidden note or a settings file
    files = len({*filter(after.in_scope, checked), *filter(after.vault.is_document, faulty)} or faulty)
    older = count_serious(after.reported(comparison.old))
    return Result(after, new, files, older, baselined, partial(gate, changes, untracked=untracked))


class _Causes:
    """Says what in a change caused a new finding, above all in a file that the change does not touch."""

    def __init__(self, change: Change, comparison: Comparison, untracked: Untracked | None) -> None:
        self._change = change
        self._lost = comparison.lost_targets()
        self._untracked = untracked
        self._here = "in this commit" if untracked else "in this change"
        self._show = path_shower(change.after)
        self._changed_settings = change.changed_settings()

    def explained(self, diagnostic: Diagnostic) -> Diagnostic:
        reached = self._used_to_reach(diagnostic, diagnostic.link) if diagnostic.link else None
        return diagnostic._replace(advice=self._advice(diagnostic, reached))

    def _used_to_reach(self, diagnostic: Diagnostic, link: Link) -> str | None:
        if lost := self._lost.get((diagnostic.path, link)):
            return lost
        before, source = self._change.before.vault, self._change.old_path(diagnostic.path)
        if source not in before.snapshot.files and not link.path:
            return None
        outcome = before.follow(source, link)
        return outcome.path if outcome.works or outcome.trouble in ("heading", "block") else outcome.meant

    def _advice(self, diagnostic: Diagnostic, reached: str | None) -> str:
        after, cause = self._change.after, self._cause(diagnostic, reached)
        if unstaged := self._unstaged_target(diagnostic):
            shown = self._show(unstaged)
            argument = ("-- " if shown.startswith("-") else "") + shell.quote(shown)
            remedy = f"; {shown} is not staged as it is on disk: git add {argument}"
        else:
            is_gone = reached is not None and not after.vault.exists(reached)
            remedy = "" if is_gone else advice_for(after.checker, diagnostic)
        return (f"; {cause} {self._here}" if cause else "") + remedy

    def _cause(self, diagnostic: Diagnostic, reached: str | None) -> str:
        change, show = self._change, self._show
        if reached in change.renames:
            return f"{show(reached)} is renamed to {show(change.renames[reached])}"
        if reached in change.added_or_deleted:
            return f"{show(reached)} is deleted"
        if reached and change.before.vault.is_folder(reached) and not change.after.vault.is_folder(reached):
            is_moved = any(is_within(path, reached) for path in change.renames)
            return f"the folder {show(reached)} is {'moved' if is_moved else 'deleted'}"
        if diagnostic.path in change.changed and (reached is None or reached == diagnostic.path):
            return ""
        if diagnostic.link and not diagnostic.link.form.is_path:
            candidates = names_of(change.after.vault).candidates(diagnostic.link.path)
            if arrived := next((path for path in candidates if path in change.added_or_deleted), None):
                return f"{show(arrived)} is added"
        if diagnostic.about and diagnostic.about in change.changed:
            return f"{show(diagnostic.about)} is edited"
        if diagnostic.path in change.changed:
            return ""
        culprits = self._changed_settings or sorted(change.changed)
        if len(culprits) > 3:
            return "other files are changed"
        return f"{' and '.join(map(show, culprits))} {'is' if len(culprits) == 1 else 'are'} changed"

    def _unstaged_target(self, diagnostic: Diagnostic) -> str | None:
        """The file on disk that would make the link work, if it were staged."""
        vault, link, about = self._change.after.vault, diagnostic.link, diagnostic.about
        if link is None or not self._untracked:
            return None
        trouble = diagnostic.trouble or vault.follow(diagnostic.path, link).trouble
        if trouble == "missing" and not link.form.is_path:
            match = self._unstaged.resolve(link.path, folder_of(diagnostic.path))
            return match.path if match else None
        if trouble not in ("heading", "block") or about is None or about == diagnostic.path:
            return None
        from vault_lint.syntax.parse import parse

        try:
            on_disk = parse(read_file(str(vault.root / about)))
        except OSError:
            return None
        return about if not on_disk.opaque and Fragments(outline.of(on_disk)).has(link.fragment) else None

    @cached_property
    def _unstaged(self) -> NameIndex:
        assert self._untracked
        paths = (relative(path, self._change.after.vault.prefix) for path in self._untracked.unstaged())
        return NameIndex(path for path in paths if not is_hidden(path))
