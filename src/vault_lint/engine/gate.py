"""The gate: report only the findings that a change causes, in any file."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from vault_lint.engine.baseline import read_baseline
from vault_lint.engine.causes import Causes
from vault_lint.engine.change import Change
from vault_lint.engine.checker import Checker
from vault_lint.engine.comparison import Comparison, compare
from vault_lint.engine.identity import Identity, count_serious, subtract, tally
from vault_lint.engine.results import Result, path_shower
from vault_lint.engine.workspace import Workspace
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import VaultLintError


def compare_change(changes: Sequence[Change], after: Checker | None = None) -> Comparison:
    """Compare the vault, or a fork of it, with each parent of its change."""
    after = after or changes[0].after.checker
    try:
        comparison = compare([change.earlier for change in changes], after)
    except VaultLintError:  # such as an earlier schema that fails only when it is applied
        for change in changes:
            change.adopt_later_settings()
        comparison = compare([change.earlier for change in changes], after)
    for change in changes:
        change.require_earlier(comparison.unsealed)
    return comparison


def unaccepted(change: Change, comparison: Comparison) -> list[Diagnostic]:
    """The new findings that the run reports on and the baseline does not list."""
    accepted: Counter[Identity] = Counter()
    for entry, count in read_baseline(change.after).items():
        moved = entry.renamed(change.renames)
        accepted[moved] = max(accepted[moved], count)
    return subtract(change.after.reported(comparison.new), accepted - tally(comparison.old))


def gate(changes: Sequence[Change], after: Workspace, *, is_index: bool) -> Result:
    """The new findings, given one change for each parent. A merge answers for what no parent had."""
    change = changes[0]
    comparison = compare_change(changes, after.checker)
    for path in sorted(comparison.unsealed):
        after.options.notify(
            f"the earlier {path_shower(after)(path)} is encrypted or in Git LFS, "
            "so its problems count as older ones"
        )
    if new := unaccepted(change, comparison):
        new = list(map(Causes(change, comparison, is_index).explained, new))
    is_rejected = is_index and any(diagnostic.severity == "error" for diagnostic in new)
    if is_rejected and change.is_earlier_cached and after.options.saves:
        after.options.saves.clear()  # the next attempt needs the last commit's results, not these
    files = sum(after.vault.is_checked_document(task) and after.in_scope(task) for task in comparison.tasks)
    baselined = count_serious(after.reported(comparison.new)) - count_serious(new)
    older = count_serious(after.reported(comparison.old))
    return Result(after, new, files, older, baselined, partial(gate, changes, is_index=is_index))
