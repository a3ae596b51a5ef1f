"""The gate: only the findings that a change brings, in whatever file."""

from collections import Counter
from typing import NamedTuple

from vault_lint.engine.baseline import read_baseline
from vault_lint.engine.causes import Causes
from vault_lint.engine.comparison import Comparison
from vault_lint.engine.identity import Identity, beyond, count_serious, tally
from vault_lint.engine.narrowing import affected_files, edited_alone
from vault_lint.engine.results import Result, count_checked
from vault_lint.engine.run import Hit, run_rules
from vault_lint.model.text import Span


class _Sides(NamedTuple):
    old: Counter[Identity]  # under the later side's paths
    new: list[Hit]
    files: int


def gate(comparisons: list[Comparison], *, is_index: bool) -> Result:
    """One comparison for each parent: a merge answers only for what no parent had."""
    first = comparisons[0]
    known, hits, files = _check_both(first)
    known_before = known.copy()
    for other in comparisons[1:]:
        old, new, _ = _check_both(other)
        # What this comparison did not look at is the same in that parent.
        known |= old | (tally(hits) - tally(new))
        known_before |= known
    for entry, count in read_baseline(first.after).items():
        moved = entry._replace(
            path=first.renames.get(entry.path, entry.path), about=first.renames.get(entry.about, entry.about)
        )
        known[moved] = max(known[moved], count)
    fresh = beyond(_oldest_first(hits, known, first), known)
    not_older = count_serious(beyond(hits, known_before))
    older, baselined = count_serious(hits) - not_older, not_older - count_serious(fresh)
    if fresh:
        fresh = list(map(Causes(first, is_index).explained, fresh))
    return Result(first.after, fresh, files, older, max(baselined, 0))


def _check_both(comparison: Comparison) -> _Sides:
    before, after = comparison.before, comparison.after
    affected = affected_files(comparison)
    if affected is None:
        edited = edited_alone(comparison)
        hits = run_rules(after, edited=edited)
        old = run_rules(before, edited=edited) if hits else []
        return _Sides(tally(old, comparison.renames), hits, count_checked(after))
    paths = set(filter(after.vault.is_checked_document, affected))
    names = bool(comparison.added_or_deleted) or _has_suppressions(comparison, paths)
    hits = run_rules(after, paths, names=names)
    # The earlier side matters only where the later one has a finding.
    suspects = {comparison.old_path(hit.fault.path) for hit in hits}
    old_paths = set(filter(before.vault.is_checked_document, suspects))
    old = run_rules(before, old_paths, names=names and bool(hits)) if hits else []
    return _Sides(tally(old, comparison.renames), hits, sum(map(after.in_scope, paths)))


def _has_suppressions(comparison: Comparison, paths: set[str]) -> bool:
    """Adding or removing a comment can hide or bare a fault of the file's name."""
    sides = comparison.before.vault, comparison.after.vault
    changed = sorted(paths & comparison.changed)
    return any("suppressions" in one.traits for vault in sides for one in vault.summaries(changed).values())


def _oldest_first(hits: list[Hit], known: Counter[Identity], comparison: Comparison) -> list[Hit]:
    """Of several alike faults, blame those on lines that the file did not have."""
    counts = tally(hits)
    mixed = {key.path for key, count in counts.items() if 0 < known[key] < count}
    lines = {path: comparison.after.vault.lines(path) for path in mixed}
    old_lines = {
        path: set(comparison.before.vault.text(comparison.old_path(path)).splitlines()) for path in mixed
    }

    def is_on_new_line(hit: Hit) -> bool:
        path, at = hit.fault.path, hit.fault.at
        if path not in mixed or not isinstance(at, Span):
            return False
        return lines[path].line(lines[path].position(at.start)[0]) not in old_lines[path]

    return sorted(hits, key=is_on_new_line) if mixed else hits
