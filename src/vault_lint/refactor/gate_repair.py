"""Repair only what the gate reports: `fix --staged`, `fix --since` and the fixing hook."""

from collections.abc import Iterable
from dataclasses import replace

from vault_lint.engine.identity import subtract, tally
from vault_lint.engine.results import Result
from vault_lint.engine.whole import check_whole
from vault_lint.engine.workspace import Workspace
from vault_lint.files.snapshot import ON_DISK
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.plan import Fix
from vault_lint.refactor.fix import Consent, Proposer, Repaired, add_fixes, proposer, unlinks
from vault_lint.write.draft import Draft


def with_files_from_disk(gated: Result, consent: Consent) -> Workspace:
    """Read the files to fix from disk: unstaged changes or autocrlf can make them differ from the index.

    Links are still looked up among the files that the gate saw.
    """
    workspace, snapshot = gated.workspace, gated.workspace.vault.snapshot
    if not snapshot.is_from_git:
        return workspace
    edited = {
        edit.path for fix in _text_fixes(consent.unsafe)(workspace, gated.diagnostics) for edit in fix.edits
    }
    if not edited and not consent.unlink:
        return workspace
    paths = edited.union(diagnostic.path for diagnostic in gated.diagnostics)
    on_disk = {path: ON_DISK for path in paths if (snapshot.root / path).is_file()}
    return workspace._replace(checker=workspace.checker.at(replace(snapshot, files=snapshot.files | on_disk)))


def _text_fixes(unsafe: bool) -> Proposer:
    """A fix that moves a file would stage it, so there are none of those."""
    return proposer(unsafe, may_move=False)


def repair_gated(draft: Draft, pairs: Iterable[tuple[Result, Workspace]], consent: Consent) -> Repaired:
    """Fix each gate's findings on disk. What remains is what it would report once that is staged."""
    results = [_repair(draft, gated, on_disk, consent) for gated, on_disk in pairs]
    others = (
        () if consent.unsafe else (_text_fixes(True)(left.workspace, left.diagnostics) for left in results)
    )
    return Repaired(
        results, {"--unsafe-fixes": len({fix for fixes in others for fix in fixes if fix.safety == "unsafe"})}
    )


def _repair(draft: Draft, gated: Result, on_disk: Workspace, consent: Consent) -> Result:
    check = gated.repeat or check_whole
    unstaged = (
        tally(check(on_disk).diagnostics) - tally(gated.diagnostics) if on_disk is not gated.workspace else {}
    )
    staged_lines = {_line_of(gated.workspace, found) for found in gated.diagnostics} if unstaged else set()

    def reported(workspace: Workspace) -> Result:
        if workspace is gated.workspace:
            return gated
        result = check(workspace)
        if unstaged:
            result.diagnostics.sort(key=lambda found: _line_of(workspace, found) in staged_lines)
        return result._replace(diagnostics=subtract(result.diagnostics, unstaged))

    def limited(propose: Proposer) -> Proposer:
        def propose_on_disk(workspace: Workspace, _: list[Diagnostic]) -> list[Fix]:
            files, fixes = workspace.vault.snapshot.files, propose(workspace, reported(workspace).diagnostics)
            return [fix for fix in fixes if all(files[edit.path] == ON_DISK for edit in fix.edits)]

        return propose_on_disk

    if gated.diagnostics:
        add_fixes(draft, on_disk, limited(_text_fixes(consent.unsafe)))
        if consent.unlink:
            add_fixes(draft, on_disk, limited(unlinks))
    return reported(draft.current(on_disk))


def _line_of(workspace: Workspace, diagnostic: Diagnostic) -> tuple[str, str]:
    """The finding's file and the text of its line, which tell a staged one from a similar unstaged one."""
    span, lines = (
        workspace.vault.span_of(diagnostic.path, diagnostic.at),
        workspace.vault.lines(diagnostic.path),
    )
    return diagnostic.path, lines.line(lines.position(span.start)[0]) if span else ""
