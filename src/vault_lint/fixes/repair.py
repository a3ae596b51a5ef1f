"""Add a vault's fixes to a draft, round after round, until none is left."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from vault_lint.edits.draft import Draft, likeness
from vault_lint.edits.verify import affected_documents
from vault_lint.engine.baseline import read_baseline, subtract_baseline
from vault_lint.engine.identity import beyond
from vault_lint.engine.results import Result, count_checked
from vault_lint.engine.run import Hit, run_rules
from vault_lint.engine.workspace import Workspace
from vault_lint.fixes.catalogue import Catalogue
from vault_lint.fixes.moves import Request, add_requests
from vault_lint.fixes.unlink import UNLINKED_RULES, unlink
from vault_lint.model.plan import Fix, Plan

_MOST_ROUNDS = 1000  # fixes at one place take a round each
Proposer = Callable[[Workspace, list[Hit]], Iterable[Fix]]


class Consent(NamedTuple):
    """What the user allows beyond safe fixes."""

    unsafe: bool = False
    unlink: bool = False
    covers: Callable[[Workspace, Hit], bool] = lambda workspace, hit: True  # which findings may be fixed

    def limiting(self, propose: Proposer) -> Proposer:
        return lambda workspace, hits: propose(
            workspace, [hit for hit in hits if self.covers(workspace, hit)]
        )


class Repaired(NamedTuple):
    results: list[Result]  # what remains in each vault, without the baseline's findings
    withheld: dict[str, int]  # by the flag that releases them


def repair(
    draft: Draft, workspaces: Sequence[Workspace], consent: Consent, moves: Sequence[Request] = ()
) -> Repaired:
    """Fix the findings of the rules that each workspace selects, and make the moves too."""
    if moves:
        # Links are mended first, so that they follow the moves.
        for workspace in workspaces:
            settle(
                draft,
                workspace,
                run_rules(draft.current(workspace)),
                proposer(consent.unsafe, may_move=False),
            )
        add_requests(draft, moves)
    left, propose = {}, consent.limiting(proposer(consent.unsafe))
    for workspace in workspaces:
        hits = settle(draft, workspace, run_rules(draft.current(workspace)), propose)
        if consent.unlink:
            hits = settle(draft, workspace, hits, consent.limiting(_unlinks))
            hits = settle(draft, workspace, hits, propose)
        left[workspace.root] = draft.current(workspace), hits
    results, withheld = [], 0
    for earlier, hits in left.values():
        current = draft.current(earlier)
        hits = _rechecked(earlier, current, hits)
        results.append(subtract_baseline(Result(current, hits, count_checked(current))))
        if not consent.unsafe:
            withheld += len(
                {fix for fix in consent.limiting(proposer(True))(current, hits) if fix.safety == "unsafe"}
            )
    return Repaired(results, {"--unsafe-fixes": withheld})


def proposer(unsafe: bool, *, may_move: bool = True) -> Proposer:
    def propose(workspace: Workspace, hits: list[Hit]) -> list[Fix]:
        fixes = filter(None, map(Catalogue(workspace).fix_for, hits))
        return [fix for fix in fixes if (unsafe or fix.safety == "safe") and (may_move or not fix.moves)]

    return propose


def _unlinks(workspace: Workspace, hits: list[Hit]) -> Iterable[Fix]:
    """A link that the baseline accepts, or that is written ahead by the config's leave, counts as allowed."""
    vault = workspace.vault
    for hit in beyond(hits, read_baseline(workspace)) if not workspace.other_app else ():
        is_allowed = hit.severity == "info" and vault.config.unwritten_links == "info"
        if hit.rule.name in UNLINKED_RULES and not is_allowed and (fix := unlink(vault, hit.fault)):
            yield fix._replace(rule=hit.rule.name)


def settle(draft: Draft, workspace: Workspace, hits: list[Hit], propose: Proposer) -> list[Hit]:
    """`hits` are those of the vault as the draft has it. Returns those that remain."""
    dropped: set[Hashable] = set()
    tried_on = draft.stage
    for _ in range(_MOST_ROUNDS):
        before = draft.current(workspace)
        fixes = tuple(fix for fix in propose(before, hits) if likeness(fix) not in dropped)
        waiting = draft.add(before, Plan(fixes)) if fixes else []
        dropped = {likeness(entry.fix) for entry in draft.dropped}
        earlier, hits = hits, _rechecked(before, draft.current(workspace), hits)
        if not waiting and hits is earlier:
            if not dropped or draft.stage is tried_on:
                return hits
            dropped, tried_on = set(), draft.stage  # the other fixes may have cleared their way
    raise RuntimeError("the fixes do not settle")


def _rechecked(before: Workspace, after: Workspace, hits: list[Hit]) -> list[Hit]:
    if before is after:
        return hits
    affected = set(affected_documents(before.vault, after.vault))
    if len(affected) == len(after.vault.documents):
        return run_rules(after)
    fresh = run_rules(after, list(filter(after.vault.is_checked_document, affected)))
    # The rules about the whole vault have run again, and have found any folder that cannot be listed.
    files = after.vault.snapshot.files
    return fresh + [
        hit
        for hit in hits
        if hit.rule.check_files and hit.fault.path not in affected and hit.fault.path in files
    ]
