"""Add plans to a draft. Each is tried on a copy and verified first."""

from bisect import bisect_left, insort
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path

from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.paths import is_within
from vault_lint.model.plan import Delete, Edit, Fix, Move, Plan
from vault_lint.workspace.workspace import Workspace, shown_path
from vault_lint.write.bounds import refused_creates, refused_deletes, why_outside
from vault_lint.write.draft import Draft, Entry, by_path
from vault_lint.write.exposure import exposure_objections
from vault_lint.write.relink import relocate
from vault_lint.write.verify import Intent, Objection, Objections, new_errors, unintended_changes

# By each vault's root, the file and offset of the references that may lose their target.
MayBreak = Mapping[Path, Collection[tuple[str, int]]]


def fix_key(fix: Fix) -> Hashable:
    """Return a key for the fix that stays the same when other fixes shift its offsets."""
    return fix.rule, fix.title, fix.moves, *((edit.path, edit.text) for edit in fix.edits)


def add_plan(draft: Draft, workspace: Workspace, plan: Plan) -> list[Fix]:
    """Add the plan, and return the fixes that overlapped others. Compute those again, and add them.

    The plan must be for the vault that `draft.current` returns.
    """
    if creates := list(dict.fromkeys(plan.creates)):
        workspace = draft.current(workspace)
        _refuse("create", workspace, refused_creates(draft, workspace, creates))
        _adopt_if_links_hold(draft, draft.created(workspace, creates), "create", {})
    waiting = _add_fixes(draft, draft.current(workspace), plan.fixes)
    if plan.moves:
        _relocate_or_raise(draft, draft.current(workspace), plan.moves, (), "cannot move the files")
    if plan.deletes:
        add_deletes(draft, {workspace.root: plan.deletes}, {})
    return waiting


def require_fixes(draft: Draft, workspace: Workspace, fixes: Sequence[Fix], refusal: str) -> None:
    """Make all the fixes, which must not overlap, or raise VaultLintError, which starts with `refusal`.

    Links to a heading that changes are rewritten. As for a move, a link that would break refuses the
    change, and other new findings do not.
    """
    workspace, paths = draft.current(workspace), {edit.path for edit in _edits_of(fixes)}
    for path in sorted(paths):
        if why := why_outside(workspace.vault, path, to_edit=True):
            raise VaultLintError(f"{refusal}: {shown_path(workspace.root / path)} {why}")
    if paths:
        workspace.checker.run()
        _relocate_or_raise(draft, workspace, (), fixes, refusal)
        draft.applied += _entries(workspace, dict.fromkeys(fixes, ""))


def refuse_deletes(draft: Draft, workspace: Workspace, deletes: Sequence[Delete]) -> None:
    """Raise VaultLintError if a file is absent or outside the vault."""
    _refuse("delete", workspace, refused_deletes(draft, workspace, list(dict.fromkeys(deletes))))


def add_deletes(draft: Draft, deletes: Mapping[Path, Sequence[Delete]], may_break: MayBreak) -> None:
    """Delete files of several vaults, keyed by root, in one step, since they may link to each other.

    Raises VaultLintError if a file cannot be deleted, or is still linked to.
    """
    trial = draft
    for root, group in deletes.items():
        refuse_deletes(trial, trial.workspaces[root], group)
        trial = trial.deleted(trial.workspaces[root], group)
    _adopt_if_links_hold(draft, trial, "delete", may_break)


def _adopt_if_links_hold(draft: Draft, trial: Draft, verb: str, may_break: MayBreak) -> None:
    for root, before in draft.workspaces.items():
        intent = Intent(retargets=may_break.get(root, ()))
        _refuse(verb, before, unintended_changes(before.checker, trial.current(before).checker, intent))
    draft.adopt(trial)


def _refuse(verb: str, workspace: Workspace, objections: Iterable[Objection]) -> None:
    refuse_if((objection.describe(workspace) for objection in objections), f"cannot {verb} the files")


def _relocate_or_raise(
    draft: Draft, workspace: Workspace, moves: Sequence[Move], fixes: Sequence[Fix], refusal: str
) -> None:
    trial, objections = relocate(draft, workspace, moves, _edits_of(fixes), _intent_of(fixes))
    refuse_if((objection.describe(where) for where, objection in objections), refusal)
    draft.adopt(trial)


def _add_fixes(draft: Draft, workspace: Workspace, proposed: Sequence[Fix]) -> list[Fix]:
    """Add the fixes that pass verification, drop those that fail it, and return the rest."""
    for before in draft.workspaces.values():
        before.checker.run()  # then each trial checks only what it affects
    if draft.dropped:
        tried_again = set(map(fix_key, proposed))
        draft.dropped = tuple(entry for entry in draft.dropped if fix_key(entry.fix) not in tried_again)
    refused = _out_of_bounds(workspace, proposed)
    draft.dropped += _entries(workspace, refused)
    allowed = (fix for fix in dict.fromkeys(proposed) if fix not in refused and (fix.edits or fix.moves))
    fixes, waiting = _without_overlaps(allowed)
    while fixes:
        trial, objections = _try_fixes(draft, workspace, fixes)
        if not objections:
            trial.applied += _entries(workspace, dict.fromkeys(fixes, ""))
            draft.adopt(trial)
            break
        rejected, postponed = _blame(workspace, fixes, objections)
        draft.dropped += _entries(workspace, rejected)
        waiting += [fix for fix in fixes if fix in postponed and fix not in rejected]
        fixes = [fix for fix in fixes if fix not in rejected and fix not in postponed]
    return waiting


def _out_of_bounds(workspace: Workspace, fixes: Sequence[Fix]) -> dict[Fix, str]:
    """Return the fixes that edit a file which cannot be written, each with the reason."""
    paths = {edit.path for edit in _edits_of(fixes)}
    outside = {path: why for path in paths if (why := why_outside(workspace.vault, path, to_edit=True))}
    return {fix: f"{path} {outside[path]}" for fix in fixes for path, *_ in fix.edits if path in outside}


def _without_overlaps(fixes: Iterable[Fix]) -> tuple[list[Fix], list[Fix]]:
    """Return the fixes that can be made together, and the rest. Edits that touch count as overlapping."""
    taken: dict[str, list[Edit]] = {}

    def is_free(edit: Edit) -> bool:
        others = taken.get(edit.path, [])
        place = bisect_left(others, edit)
        nearby = others[max(place - 1, 0) : place + 1]
        return not any(edit.start <= other.end and other.start <= edit.end for other in nearby)

    together, waiting = [], []
    lists: set[tuple[str, int]] = set()  # the places at which lines are added
    for fix in fixes:
        if fix.adds_line and fix.edits[0][:2] in lists:
            together.append(fix)
        elif all(map(is_free, fix.edits)):
            together.append(fix)
            if fix.adds_line:
                lists.add(fix.edits[0][:2])
            for edit in fix.edits:
                insort(taken.setdefault(edit.path, []), edit)
        else:
            waiting.append(fix)
    return together, waiting


def _try_fixes(draft: Draft, workspace: Workspace, fixes: Sequence[Fix]) -> tuple[Draft, Objections]:
    """Return a copy of the draft with the fixes, and the objections to them."""
    edits = _edits_of(fixes)
    edited = draft.edited({workspace.root: edits})
    objections: Objections = []
    for before in draft.workspaces.values() if edits else ():
        old, new = before.checker, edited.current(before).checker
        intent = _intent_of(fixes) if before is workspace else Intent()
        objections += [
            (before, found) for found in (*new_errors(old, new), *unintended_changes(old, new, intent))
        ]
    moves = list(dict.fromkeys(move for fix in fixes for move in fix.moves))
    if objections or not moves:
        return edited, objections
    moved, objections = relocate(edited, edited.current(workspace), moves, (), Intent())
    return moved, objections or exposure_objections(edited, moved, workspace)


def _blame(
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
    if not objection.span:
        return []
    found, shift = [], 0
    for edit in edits:
        start = edit.start + shift
        if start <= objection.span.end and objection.span.start <= start + len(edit.text):
            found.append(edit)
        shift += len(edit.text) - (edit.end - edit.start)
    return found


def _edits_of(fixes: Iterable[Fix]) -> list[Edit]:
    return [edit for fix in fixes for edit in fix.edits]


def _intent_of(fixes: Sequence[Fix]) -> Intent:
    return Intent(
        routes=[route for fix in fixes for route in fix.routes],
        retargets={link for fix in fixes for link in fix.retargets},
    )


def _entries(workspace: Workspace, reasons: Mapping[Fix, str]) -> tuple[Entry, ...]:
    def entry(fix: Fix) -> Entry:
        if not fix.edits:
            return Entry(fix, workspace.root / fix.moves[0].old, 1, reasons[fix])
        path, start, *_ = fix.edits[0]
        return Entry(fix, workspace.root / path, workspace.vault.lines(path).position(start)[0], reasons[fix])

    return tuple(map(entry, sorted(reasons, key=lambda fix: fix.edits[:1])))
