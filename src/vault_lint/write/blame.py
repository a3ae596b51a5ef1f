"""Find the fixes that overlap each other, and those that caused an objection."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from vault_lint.engine.workspace import Workspace
from vault_lint.model.paths import is_within
from vault_lint.model.plan import Edit, Fix
from vault_lint.write.stage import by_path
from vault_lint.write.verify import Objection, Objections


def without_overlaps(fixes: Iterable[Fix]) -> tuple[list[Fix], list[Fix]]:
    """Return the fixes that can be made together, and the rest. Edits that touch count as overlapping."""
    taken: dict[str, list[Edit]] = {}

    def is_free(edit: Edit) -> bool:
        others = taken.get(edit.path, [])
        place = bisect_left(others, edit)
        nearby = others[max(place - 1, 0) : place + 1]
        return not any(edit.start <= other.end and other.start <= edit.end for other in nearby)

    together, waiting = [], []
    for fix in fixes:
        if all(map(is_free, fix.edits)):
            together.append(fix)
            for edit in fix.edits:
                insort(taken.setdefault(edit.path, []), edit)
        else:
            waiting.append(fix)
    return together, waiting


def blame(
    workspace: Workspace, fixes: Sequence[Fix], objections: Objections
) -> tuple[dict[Fix, str], set[Fix]]:
    """Return the fixes to drop, with reasons, and those to postpone: half of any group of suspects."""
    owners = {edit: fix for fix in fixes for edit in fix.edits}
    in_file = by_path(owners)
    movers = [fix for fix in fixes if fix.moves]
    rejected: dict[Fix, str] = {}
    undecided = []
    for where, objection in objections:
        paths = [path for path in (objection.path, objection.about) if path and where.root == workspace.root]
        near = _edits_at(in_file.get(objection.path, []), objection) if paths else []
        edits = near or [edit for path in paths for edit in in_file.get(path, [])]
        suspects = [owners[edit] for edit in edits] + [
            fix
            for fix in movers
            if not near and any(is_within(path, old) for path in paths for old, _ in fix.moves)
        ]
        suspects = list(dict.fromkeys(suspects or fixes))
        if len(suspects) == 1:
            edited = {edit.path for edit in suspects[0].edits}
            is_here = where.root == workspace.root and objection.path in edited
            rejected.setdefault(suspects[0], objection.reason if is_here else objection.describe(where))
        else:
            undecided.append(suspects)
    postponed: set[Fix] = set()
    for suspects in undecided:
        if not any(fix in rejected or fix in postponed for fix in suspects):
            postponed.update(suspects[len(suspects) // 2 :])
    return rejected, postponed


def _edits_at(edits: Sequence[Edit], objection: Objection) -> list[Edit]:
    """Return those of one file's sorted edits whose new text touches the objection's span."""
    found, shift = [], 0
    for edit in edits if objection.span else ():
        start = edit.start + shift
        if objection.span and start <= objection.span.end and objection.span.start <= start + len(edit.text):
            found.append(edit)
        shift += len(edit.text) - (edit.end - edit.start)
    return found
