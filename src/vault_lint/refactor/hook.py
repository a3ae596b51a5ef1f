"""The fixing hook: safe text fixes for the gate's new findings, with targets from the index."""

from collections.abc import Sequence
from dataclasses import replace

from vault_lint.engine.identity import Identity, identity, subtract, tally
from vault_lint.engine.results import Result
from vault_lint.engine.workspace import Workspace
from vault_lint.files.snapshot import ON_DISK
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.plan import Fix
from vault_lint.refactor.fix import add_fixes, proposer
from vault_lint.write.draft import Draft

_safe_text_fixes = proposer(unsafe=False, may_move=False)


def with_fixable_files_from_disk(result: Result) -> Workspace:
    """Read the files to fix from disk: unstaged changes or autocrlf can make them differ from the index."""
    workspace = result.workspace
    snapshot = workspace.vault.snapshot
    edited = {edit.path for fix in _safe_text_fixes(workspace, result.diagnostics) for edit in fix.edits}
    if not edited:
        return workspace
    paths = [
        path
        for path in edited.union(diagnostic.path for diagnostic in result.diagnostics)
        if (snapshot.root / path).is_file()
    ]
    on_disk = replace(snapshot, files={**snapshot.files, **dict.fromkeys(paths, ON_DISK)})
    return workspace._replace(checker=workspace.checker.at(on_disk))


def _finding_keys(workspace: Workspace, diagnostics: Sequence[Diagnostic]) -> list[tuple[Identity, str]]:
    """Return each finding's identity and line text, which tell a new one from a similar old one."""
    vault, marks = workspace.vault, []
    lines = {path: vault.lines(path) for path in {diagnostic.path for diagnostic in diagnostics}}
    for diagnostic in diagnostics:
        span, text = vault.span_of(diagnostic.path, diagnostic.at), lines[diagnostic.path]
        marks.append((identity(diagnostic), text.line(text.position(span.start)[0]) if span else ""))
    return marks


def repair_new_findings(draft: Draft, gated: Result, on_disk: Workspace) -> Result:
    """Add the safe fixes to the draft, and return the gate's result without what they repair."""
    if on_disk is gated.workspace:
        return gated
    new = set(_finding_keys(gated.workspace, gated.diagnostics))
    paths = {*(diagnostic.path for diagnostic in gated.diagnostics), *on_disk.checker.vault_tasks}

    def propose(workspace: Workspace, diagnostics: list[Diagnostic]) -> list[Fix]:
        diagnostics = [diagnostic for diagnostic in diagnostics if diagnostic.path in paths]
        wanted = [
            diagnostic
            for diagnostic, mark in zip(diagnostics, _finding_keys(workspace, diagnostics), strict=True)
            if mark in new
        ]
        fixes = _safe_text_fixes(workspace, wanted)
        files = workspace.vault.snapshot.files
        return [fix for fix in fixes if all(files[edit.path] == ON_DISK for edit in fix.edits)]

    before = tally(draft.current(on_disk).checker.diagnostics(paths))
    add_fixes(draft, on_disk, propose)
    repaired = before - tally(draft.current(on_disk).checker.diagnostics(paths))
    return gated._replace(diagnostics=subtract(gated.diagnostics, repaired))
