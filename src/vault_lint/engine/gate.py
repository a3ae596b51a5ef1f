"""The gate: report only the findings that a change causes, in any file."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from vault_lint.engine.baseline import read_baseline
from vault_lint.engine.causes import Causes
from vault_lint.engine.comparison import Comparison
from vault_lint.engine.identity import Identity, count_serious, subtract, tally
from vault_lint.engine.results import Result, path_shower
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import VaultLintError
from vault_lint.model.text import BOM, Span


class _Sides(NamedTuple):
    old: Counter[Identity]  # under the later side's paths
    new: list[Diagnostic]
    files: int


def gate(comparisons: list[Comparison], *, is_index: bool) -> Result:
    """The new findings, given one comparison for each parent. A merge answers for what no parent had."""
    first = comparisons[0]
    known, diagnostics, files = _check_both(first)
    is_on_new_line = _new_line_test(comparisons)
    if comparisons[1:]:
        parents = [known]
        for old, new, _ in map(_check_both, comparisons[1:]):
            # What this comparison did not look at is the same in that parent.
            parents.append(old | (tally(diagnostics) - tally(new)))
        # Each branch may have brought its own copy of a problem.
        known = sum(parents, Counter()) & tally(
            diagnostic for diagnostic in diagnostics if not is_on_new_line(diagnostic)
        )
        for parent in parents:
            known |= parent
    known_before = known.copy()
    for entry, count in read_baseline(first.after).items():
        moved = entry.renamed(first.renames)
        known[moved] = max(known[moved], count)
    # Of several equal problems, blame those on lines that the file did not have, then links that worked.
    mixed = {key.path for key, count in tally(diagnostics).items() if 0 < known[key] < count}
    fresh = subtract(
        sorted(
            diagnostics,
            key=lambda one: (
                (is_on_new_line(one), _worked(one, first)) if one.path in mixed else (False, False)
            ),
        ),
        known,
    )
    not_older = count_serious(subtract(diagnostics, known_before))
    older, baselined = count_serious(diagnostics) - not_older, not_older - count_serious(fresh)
    if fresh:
        fresh = list(map(Causes(first, is_index).explained, fresh))
    is_rejected = is_index and any(one.severity == "error" for one in fresh)
    if is_rejected and first.is_earlier_cached and first.after.options.saves:
        first.after.options.saves.clear()  # the next attempt needs the last commit's results, not these
    return Result(first.after, fresh, files, older, max(baselined, 0))


def _worked(diagnostic: Diagnostic, comparison: Comparison) -> bool:
    """Whether the finding is on a link that led somewhere before the change."""
    before, path, link = comparison.before.vault, comparison.old_path(diagnostic.path), diagnostic.link
    return link is not None and before.is_document(path) and not before.follow(path, link).is_dead


def _check_both(comparison: Comparison) -> _Sides:
    after = comparison.after
    try:
        tasks, found, known = after.checker.compare(comparison.before.checker, comparison.renames)
    except VaultLintError:  # such as a schema that fails only when it is applied
        comparison.adopt_later_settings()
        tasks, found, known = after.checker.compare(comparison.before.checker, comparison.renames)
    diagnostics = after.reported(found)
    files = sum(after.vault.is_checked_document(task) and after.in_scope(task) for task in tasks)
    return _Sides(
        known + tally(_of_unknown_age(subtract(diagnostics, known), comparison)), diagnostics, files
    )


def _of_unknown_age(diagnostics: list[Diagnostic], comparison: Comparison) -> list[Diagnostic]:
    """The diagnostics in or about a file that git held encrypted or as an LFS pointer."""
    concerned = {path for diagnostic in diagnostics for path in (diagnostic.path, diagnostic.about) if path}
    sealed = set(filter(comparison.was_sealed, concerned))
    for path in sorted(sealed):
        comparison.after.options.notify(
            f"the earlier {path_shower(comparison.after)(path)} is encrypted or in Git LFS, "
            "so its problems count as older ones"
        )
    return [
        diagnostic for diagnostic in diagnostics if diagnostic.path in sealed or diagnostic.about in sealed
    ]


def _new_line_test(comparisons: list[Comparison]) -> Callable[[Diagnostic], bool]:
    """Whether a finding is on a line that its file had in no parent."""
    lines_of = cache(comparisons[0].after.vault.lines)

    @cache
    def old_lines(path: str) -> set[str]:
        texts = (one.before.vault.text(one.old_path(path)) for one in comparisons)
        return {line for text in texts for line in text.removeprefix(BOM).splitlines()}

    def is_on_new_line(diagnostic: Diagnostic) -> bool:
        path, at = diagnostic.path, diagnostic.at
        if not isinstance(at, Span):
            return False
        lines = lines_of(path)
        return lines.line(lines.position(at.start)[0]) not in old_lines(path)

    return is_on_new_line
