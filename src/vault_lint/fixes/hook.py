"""The fixing hook: safe text fixes for the gate's new findings, with targets from the index."""

from collections.abc import Sequence
from dataclasses import replace

from vault_lint.edits.draft import Draft
from vault_lint.engine.identity import Identity, beyond, identity, tally
from vault_lint.engine.results import Result
from vault_lint.engine.run import Hit, run_rules
from vault_lint.engine.workspace import Workspace
from vault_lint.fixes.repair import proposer, settle
from vault_lint.model.plan import Fix
from vault_lint.sources.snapshot import ON_DISK

_safe_text_fixes = proposer(unsafe=False, may_move=False)


def with_faulty_files_from_disk(result: Result) -> Workspace:
    """An edit needs the bytes on disk, which unstaged changes or autocrlf set apart from the index's."""
    workspace = result.workspace
    snapshot = workspace.vault.snapshot
    edited = {edit.path for fix in _safe_text_fixes(workspace, result.hits) for edit in fix.edits}
    if not edited:
        return workspace
    paths = [
        path
        for path in edited.union(hit.fault.path for hit in result.hits)
        if (snapshot.root / path).is_file()
    ]
    return workspace.with_snapshot(
        replace(snapshot, files={**snapshot.files, **dict.fromkeys(paths, ON_DISK)})
    )


def _marks(workspace: Workspace, hits: Sequence[Hit]) -> list[tuple[Identity, str]]:
    """With its line's text, a new finding is told from an old one like it."""
    vault, marks = workspace.vault, []
    lines = {path: vault.lines(path) for path in {hit.fault.path for hit in hits}}
    for hit in hits:
        span, text = vault.span_of(hit.fault.path, hit.fault.at), lines[hit.fault.path]
        marks.append((identity(hit), text.line(text.position(span.start)[0]) if span else ""))
    return marks


def repair_new_findings(draft: Draft, gated: Result, on_disk: Workspace) -> Result:
    """Returns the gate's result without what has been repaired."""
    if on_disk is gated.workspace:
        return gated
    new = set(_marks(gated.workspace, gated.hits))

    def propose(workspace: Workspace, hits: list[Hit]) -> list[Fix]:
        wanted = [hit for hit, mark in zip(hits, _marks(workspace, hits), strict=True) if mark in new]
        fixes = _safe_text_fixes(workspace, wanted)
        files = workspace.vault.snapshot.files
        return [fix for fix in fixes if all(files[edit.path] == ON_DISK for edit in fix.edits)]

    paths = filter(on_disk.vault.is_checked_document, {hit.fault.path for hit in gated.hits})
    hits = run_rules(draft.current(on_disk), list(paths))
    repaired = tally(hits) - tally(settle(draft, on_disk, hits, propose))
    return gated._replace(hits=beyond(gated.hits, repaired))
