"""The changes of one write, collected and verified before anything touches the disk."""

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vault_lint.gate.comparison import Before, compare
from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.paths import is_within
from vault_lint.model.plan import Delete, Edit, Fix, Move, Plan
from vault_lint.workspace.results import Result
from vault_lint.workspace.workspace import Workspace, path_from, shown_path
from vault_lint.write import verify
from vault_lint.write.bounds import MayBreak, related_vaults, why_outside, with_creates, with_deletes
from vault_lint.write.exposure import exposure_objections
from vault_lint.write.relink import relocate
from vault_lint.write.stage import Change, Stage, by_path
from vault_lint.write.verify import Intent, Objection, Objections

# Find the fixes that overlap each other, and those that caused an objection.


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


# The changes of one write, collected and verified before anything touches the disk.


class Entry(NamedTuple):
    """A fix that was accepted or dropped."""

    fix: Fix
    file: Path  # the first file that it changes
    line: int
    reason: str = ""  # why it was dropped


def fix_key(fix: Fix) -> Hashable:
    """Return a key for the fix that stays the same when other fixes shift its offsets."""
    return fix.rule, fix.title, fix.moves, *((edit.path, edit.text) for edit in fix.edits)


class Draft:
    """Collects plans for `transaction.write`. Each plan must be for the vault that `current` returns."""

    def __init__(self, *workspaces: Workspace) -> None:
        self.snapshot = workspaces[0].vault.snapshot
        if any(workspace.vault.snapshot.top != self.snapshot.top for workspace in workspaces):
            raise VaultLintError("one write cannot span repositories; run the command in each")
        # A hook needs no related vaults: it checks the index, and never edits a heading.
        related = [other for one in workspaces if not one.options.in_hook for other in related_vaults(one)]
        self.original = {workspace.root: workspace for workspace in (*related, *workspaces)}
        self.named = workspaces  # without the related ones
        self.stage = Stage(self.original)
        self.applied: list[Entry] = []
        self.dropped: list[Entry] = []
        self.links_rewritten = 0
        self.exposed: list[str] = []  # lines for the summary, from `check_exposures`

    @property
    def changes(self) -> list[Change]:
        return sorted(one for one in self.stage.changes.values() if one.is_edited or one.old != one.new)

    def changes_file(self, file: Path) -> bool:
        path = path_from(self.snapshot.top, file.resolve())
        return any(path in (change.old, change.new) for change in self.changes)

    def current(self, workspace: Workspace) -> Workspace:
        """Return the vault as it would be after everything that has been added."""
        return self.stage.workspaces[workspace.root]

    def add(self, workspace: Workspace, plan: Plan) -> list[Fix]:
        """Add the plan, and return the fixes that overlapped others. Compute those again, and add them."""
        if plan.creates:
            self.stage = with_creates(self.stage, workspace, plan.creates)
        workspace = self.current(workspace)
        for one in self.stage.workspaces.values():
            one.checker.run()  # then each trial checks only what it affects
        if self.dropped:
            tried_again = set(map(fix_key, plan.fixes))
            self.dropped = [entry for entry in self.dropped if fix_key(entry.fix) not in tried_again]
        fixes, waiting = without_overlaps(self._in_bounds(workspace, dict.fromkeys(plan.fixes)))
        while fixes:
            stage, rewritten, objections = self._trial(workspace, fixes)
            if not objections:
                self.applied += _entries(workspace, dict.fromkeys(fixes, ""))
                self.stage, self.links_rewritten = stage, self.links_rewritten + rewritten
                break
            rejected, postponed = blame(workspace, fixes, objections)
            self.dropped += _entries(workspace, rejected)
            waiting += [fix for fix in fixes if fix in postponed and fix not in rejected]
            fixes = [fix for fix in fixes if fix not in rejected and fix not in postponed]
        if plan.moves:
            self._apply_or_raise(self.current(workspace), plan.moves, (), "cannot move the files")
        if plan.deletes:
            self.delete({workspace.root: plan.deletes}, {})
        return waiting

    def delete(self, deletes: Mapping[Path, Sequence[Delete]], may_break: MayBreak) -> None:
        """Delete files of several vaults, keyed by root, in one step, since they may link to each other."""
        self.stage = with_deletes(self.stage, deletes, may_break)

    def require(self, workspace: Workspace, fixes: Sequence[Fix], refusal: str) -> None:
        """Make all the fixes, which must not overlap, or raise VaultLintError, which starts with `refusal`.

        Links to a heading that changes are rewritten. As for a move, a link that would break refuses the
        change, and other new findings do not.
        """
        workspace, edits = self.current(workspace), [edit for fix in fixes for edit in fix.edits]
        for path in sorted({edit.path for edit in edits}):
            if why := why_outside(workspace.vault, path, to_edit=True):
                raise VaultLintError(f"{refusal}: {shown_path(workspace.root / path)} {why}")
        if edits:
            workspace.checker.run()
            self._apply_or_raise(workspace, (), fixes, refusal)
            self.applied += _entries(workspace, dict.fromkeys(fixes, ""))

    def new_findings(self) -> list[Result]:
        """Return the errors and warnings that the draft adds without being refused for them."""
        results = []
        for root, after in self.stage.workspaces.items():
            moves = {old: new for new, old in after.vault.snapshot.origins.items()}
            new = compare([Before(self.original[root].checker, moves)], after.checker).new
            if diagnostics := [found for found in new if found.severity != "info"]:
                results.append(Result(after, diagnostics, len(after.vault.checked)))
        return results

    def _in_bounds(self, workspace: Workspace, fixes: Iterable[Fix]) -> list[Fix]:
        paths = {edit.path for fix in fixes for edit in fix.edits}
        outside = {path: why for path in paths if (why := why_outside(workspace.vault, path, to_edit=True))}
        refused = {
            fix: f"{edit.path} {outside[edit.path]}"
            for fix in fixes
            for edit in fix.edits
            if edit.path in outside
        }
        self.dropped += _entries(workspace, refused)
        return [fix for fix in fixes if fix not in refused and (fix.edits or fix.moves)]

    def _trial(self, workspace: Workspace, fixes: Sequence[Fix]) -> tuple[Stage, int, Objections]:
        stage = self.stage.edited({workspace.root: [edit for fix in fixes for edit in fix.edits]})
        intent = _intent_of(fixes)
        objections: Objections = []
        for root, before in self.stage.workspaces.items() if stage is not self.stage else ():
            after = stage.workspaces[root]
            changes = verify.unintended_changes(
                before.checker, after.checker, intent if before is workspace else Intent()
            )
            objections += [
                (before, one) for one in (*verify.new_errors(before.checker, after.checker), *changes)
            ]
        moves = list(dict.fromkeys(move for fix in fixes for move in fix.moves))
        if objections or not moves:
            return stage, 0, objections
        moved, rewritten, objections = relocate(stage, stage.workspaces[workspace.root], moves, (), Intent())
        return moved, rewritten, objections or exposure_objections(stage, moved, workspace)

    def _apply_or_raise(
        self, workspace: Workspace, moves: Sequence[Move], fixes: Sequence[Fix], refusal: str
    ) -> None:
        edits = [edit for fix in fixes for edit in fix.edits]
        stage, rewritten, objections = relocate(self.stage, workspace, moves, edits, _intent_of(fixes))
        refuse_if((one.describe(where) for where, one in objections), refusal)
        self.stage, self.links_rewritten = stage, self.links_rewritten + rewritten


def _intent_of(fixes: Sequence[Fix]) -> Intent:
    return Intent(
        routes=[route for fix in fixes for route in fix.routes],
        retargets={link for fix in fixes for link in fix.retargets},
    )


def _entries(workspace: Workspace, reasons: Mapping[Fix, str]) -> list[Entry]:
    entries, path, lines = [], None, None
    for fix in sorted(reasons, key=lambda fix: fix.edits[:1]):
        if fix.edits and fix.edits[0].path != path:
            path = fix.edits[0].path
            lines = workspace.vault.lines(path)
        line = lines.position(fix.edits[0].start)[0] if fix.edits and lines else 1
        file = fix.edits[0].path if fix.edits else fix.moves[0].old
        entries.append(Entry(fix, workspace.root / file, line, reasons[fix]))
    return entries
