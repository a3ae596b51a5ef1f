"""The gate: only the findings that a change brings, in whatever file."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from vault_lint.engine.baseline import read_baseline
from vault_lint.engine.causes import Causes
from vault_lint.engine.comparison import Comparison
from vault_lint.engine.identity import Identity, beyond, carried_over, count_serious, tally
from vault_lint.engine.narrowing import affected_files, edited_alone
from vault_lint.engine.results import Result, count_checked, path_shower
from vault_lint.engine.run import Hit, run_rules
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import fold, name_of
from vault_lint.model.text import BOM, Span


class _Sides(NamedTuple):
    old: Counter[Identity]  # under the later side's paths
    new: list[Hit]
    files: int


def gate(comparisons: list[Comparison], *, is_index: bool) -> Result:
    """One comparison for each parent: a merge answers only for what no parent had."""
    first = comparisons[0]
    known, hits, files = _check_both(first)
    is_on_new_line = _new_line_test(comparisons)
    if comparisons[1:]:
        parents = [known]
        for old, new, _ in map(_check_both, comparisons[1:]):
            # What this comparison did not look at is the same in that parent.
            parents.append(old | (tally(hits) - tally(new)))
        # Each branch may have brought its own copy of a fault.
        known = sum(parents, Counter()) & tally(hit for hit in hits if not is_on_new_line(hit))
        for parent in parents:
            known |= parent
    known_before = known.copy()
    for entry, count in read_baseline(first.after).items():
        moved = entry.renamed(first.renames)
        known[moved] = max(known[moved], count)
    # Of several alike faults, blame those on lines that the file did not have.
    mixed = {key.path for key, count in tally(hits).items() if 0 < known[key] < count}
    fresh = beyond(sorted(hits, key=lambda hit: hit.fault.path in mixed and is_on_new_line(hit)), known)
    not_older = count_serious(beyond(hits, known_before))
    older, baselined = count_serious(hits) - not_older, not_older - count_serious(fresh)
    if fresh:
        fresh = list(map(Causes(first, is_index).explained, fresh))
    return Result(first.after, fresh, files, older, max(baselined, 0))


def _check_both(comparison: Comparison) -> _Sides:
    after, affected = comparison.after, affected_files(comparison)
    paths = None if affected is None else set(filter(after.vault.is_checked_document, affected))
    edited = edited_alone(comparison) if paths is None else None
    names = paths is None or _changes_names(comparison) or _has_suppressions(comparison, paths)
    hits = run_rules(after, paths, names=names, edited=edited)
    files = count_checked(after) if paths is None else sum(map(after.in_scope, paths))
    if not hits:
        return _Sides(Counter(), hits, files)

    def check_before() -> list[Hit]:
        """The earlier side matters only where the later one has a finding."""
        before, suspects = comparison.before, {comparison.old_path(hit.fault.path) for hit in hits}
        only = None if paths is None else set(filter(before.vault.is_checked_document, suspects))
        return run_rules(before, only, names=names, edited=edited)

    try:
        old = check_before()
    except VaultLintError:  # such as a schema that fails only when it is applied
        comparison.adopt_later_settings()
        old = check_before()
    known = carried_over(old, hits, comparison.renames)
    return _Sides(known + tally(_of_unknown_age(beyond(hits, known), comparison)), hits, files)


def _of_unknown_age(hits: list[Hit], comparison: Comparison) -> list[Hit]:
    """Those in, or about, a file that git held encrypted or as an LFS pointer."""
    concerned = {path for hit in hits for path in (hit.fault.path, hit.fault.about) if path}
    sealed = set(filter(comparison.was_sealed, concerned))
    for path in sorted(sealed):
        comparison.after.options.notify(
            f"the earlier {path_shower(comparison.after)(path)} is encrypted or in Git LFS, "
            "so its faults count as older ones"
        )
    return [hit for hit in hits if hit.fault.path in sealed or hit.fault.about in sealed]


def _changes_names(comparison: Comparison) -> bool:
    """Whether a path comes, or one goes whose namesakes may now collide otherwise."""
    vault = comparison.after.vault
    return any(
        path in vault.snapshot.files or fold(name_of(path)) in vault.names.by_name
        for path in comparison.added_or_deleted
    )


def _has_suppressions(comparison: Comparison, paths: set[str]) -> bool:
    """Adding or removing a comment can hide or bare a fault of the file's name."""
    sides = comparison.before.vault, comparison.after.vault
    changed = sorted(paths & comparison.changed)
    return any("suppressions" in one.traits for vault in sides for one in vault.summaries(changed).values())


def _new_line_test(comparisons: list[Comparison]) -> Callable[[Hit], bool]:
    """Whether a hit is on a line that its file had in no parent."""
    lines_of = cache(comparisons[0].after.vault.lines)

    @cache
    def old_lines(path: str) -> set[str]:
        texts = (one.before.vault.text(one.old_path(path)) for one in comparisons)
        return {line for text in texts for line in text.removeprefix(BOM).splitlines()}

    def is_on_new_line(hit: Hit) -> bool:
        path, at = hit.fault.path, hit.fault.at
        if not isinstance(at, Span):
            return False
        lines = lines_of(path)
        return lines.line(lines.position(at.start)[0]) not in old_lines(path)

    return is_on_new_line
