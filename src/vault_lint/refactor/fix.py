"""Add a vault's fixes to a draft, round after round, until none is left."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from vault_lint.engine.baseline import read_baseline, subtract_baseline
from vault_lint.engine.details import fix_for
from vault_lint.engine.identity import subtract
from vault_lint.engine.results import Result, count_checked
from vault_lint.engine.workspace import Workspace
from vault_lint.links.suggestions import suggest
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import UNSURE
from vault_lint.model.plan import Fix, Plan
from vault_lint.refactor.arguments import Request
from vault_lint.refactor.move import add_requests
from vault_lint.refactor.unlink import UNLINKED_RULES, unlink
from vault_lint.write.draft import Draft, fix_key

_MAX_ROUNDS = 1000  # fixes at one place take a round each
Proposer = Callable[[Workspace, list[Diagnostic]], Iterable[Fix]]


class Consent(NamedTuple):
    """What the user allows beyond safe fixes."""

    unsafe: bool = False
    unlink: bool = False
    # Which findings may be fixed.
    covers: Callable[[Workspace, Diagnostic], bool] = lambda workspace, diagnostic: True

    def limiting(self, propose: Proposer) -> Proposer:
        return lambda workspace, diagnostics: propose(
            workspace, [diagnostic for diagnostic in diagnostics if self.covers(workspace, diagnostic)]
        )


class Repaired(NamedTuple):
    results: list[Result]  # what remains in each vault, without the baseline's findings
    withheld: dict[str, int]  # how many more fixes each flag would allow


def repair(
    draft: Draft, workspaces: Sequence[Workspace], consent: Consent, moves: Sequence[Request] = ()
) -> Repaired:
    """Fix the findings of the rules that each workspace selects, and make the moves too."""
    if moves:
        # Links are fixed first, so that they follow the moves.
        for workspace in workspaces:
            add_fixes(draft, workspace, proposer(consent.unsafe, may_move=False))
        add_requests(draft, moves)
    propose = consent.limiting(proposer(consent.unsafe))
    for workspace in workspaces:
        add_fixes(draft, workspace, propose)
        if consent.unlink:
            add_fixes(draft, workspace, consent.limiting(unlinks))
            add_fixes(draft, workspace, propose)
    results, withheld = [], 0
    for current in map(draft.current, workspaces):
        diagnostics = current.diagnostics()
        results.append(subtract_baseline(Result(current, diagnostics, count_checked(current))))
        if not consent.unsafe:
            fixes = consent.limiting(proposer(unsafe=True))(current, diagnostics)
            withheld += len({fix for fix in fixes if fix.safety == "unsafe"})
    return Repaired(results, {"--unsafe-fixes": withheld})


def proposer(unsafe: bool, *, may_move: bool = True) -> Proposer:
    def propose(workspace: Workspace, diagnostics: list[Diagnostic]) -> list[Fix]:
        fixes = filter(None, (fix_for(workspace.checker, diagnostic) for diagnostic in diagnostics))
        return [fix for fix in fixes if (unsafe or fix.safety == "safe") and (may_move or not fix.moves)]

    return propose


def unlinks(workspace: Workspace, diagnostics: list[Diagnostic]) -> Iterable[Fix]:
    """Yield fixes that unlink dead links, except those allowed by the baseline or `unwritten-links`."""
    vault = workspace.vault
    for diagnostic in subtract(diagnostics, read_baseline(workspace)):
        if diagnostic.kind == UNSURE or not vault.readers.allow_fixes(diagnostic.path):
            continue
        is_allowed = diagnostic.severity == "info" and vault.config.unwritten_links == "info"
        if diagnostic.rule not in UNLINKED_RULES or is_allowed:
            continue
        better = fix_for(workspace.checker, diagnostic)
        if better and better.suggested_for and better.safety == "safe":
            continue  # its evidence is new, so the next run repairs it
        if fix := unlink(vault, diagnostic):
            yield fix._replace(rule=diagnostic.rule)


def _has_new_evidence(draft: Draft, current: Workspace, fix: Fix) -> bool:
    """Whether the fix rests on an alias, title or name that this run has made, and nobody has seen yet."""
    if not fix.suggested_for:
        return False
    old, new = (suggest(state.vault, fix.suggested_for) for state in (draft.original[current.root], current))
    return not (old and new and old.paths == new.paths and new.kind in (old.kind, "separators"))


def add_fixes(draft: Draft, workspace: Workspace, propose: Proposer) -> None:
    """Propose and add fixes for the vault as the draft has it, until that changes nothing more."""
    dropped: set[Hashable] = set()
    tried_on = draft.stage
    for _ in range(_MAX_ROUNDS):
        before = draft.current(workspace)
        fixes = tuple(
            fix
            for fix in propose(before, before.diagnostics())
            if fix_key(fix) not in dropped and not _has_new_evidence(draft, before, fix)
        )
        waiting = draft.add(before, Plan(fixes)) if fixes else []
        dropped = {fix_key(entry.fix) for entry in draft.dropped}
        if not waiting and draft.current(workspace) is before:
            if not dropped or draft.stage is tried_on:
                return
            dropped, tried_on = set(), draft.stage  # the other fixes may have cleared their way
    raise RuntimeError("fixing does not come to an end")
