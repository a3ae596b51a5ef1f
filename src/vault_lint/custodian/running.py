"""What the custodian does: report findings, fix them, or relocate memories."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from vault_lint.common import shell
from vault_lint.custodian.presets import PRESETS, Preset
from vault_lint.custodian.relocation import add_relocation, as_move
from vault_lint.engine.hints import as_run
from vault_lint.engine.identity import subtract, tally
from vault_lint.engine.results import locate, path_shower
from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic, Severity
from vault_lint.model.plan import moved_path
from vault_lint.profiles.mif.compression import Candidate, compression_candidates
from vault_lint.refactor.fix import Consent, repair
from vault_lint.write.draft import Draft


class CustodianFinding(NamedTuple):
    """One finding. Its fields are the keys of a finding in JSON."""

    severity: Severity
    category: str
    message: str
    file_path: str  # from the current folder
    line: int
    rule: str | None = None
    fixed: bool = False


class CustodianResult(NamedTuple):
    """What a run found, and which of it was fixed."""

    items: list[CustodianFinding]
    candidates: list[Candidate] | None = None  # only for `summarize`
    withheld: dict[str, int] | None = None  # the counts of fixes that need another flag

    @property
    def fixed(self) -> int:
        return sum(item.fixed for item in self.items)

    @property
    def has_errors_left(self) -> bool:
        return any(item.severity == "error" and not item.fixed for item in self.items)


def _in_order(items: Iterable[CustodianFinding]) -> list[CustodianFinding]:
    return sorted(
        items, key=lambda item: (SEVERITIES.index(item.severity), item.file_path, item.line, item.message)
    )


def _items(
    preset: Preset, workspace: Workspace, diagnostics: Iterable[Diagnostic], *, fixed: bool = False
) -> Iterator[CustodianFinding]:
    for finding, _, _, diagnostic, _ in locate(workspace, diagnostics):
        severity, category = preset.grade(workspace.vault, diagnostic)
        yield CustodianFinding(
            severity, category, finding.message, finding.path, finding.line, finding.rule, fixed
        )


def _found(preset: Preset, workspace: Workspace) -> list[Diagnostic]:
    return [diagnostic for diagnostic in workspace.diagnostics() if preset.covers(workspace, diagnostic)]


def inspect(preset: Preset, workspaces: Sequence[Workspace]) -> CustodianResult:
    """Report the preset's findings, and change nothing."""
    items = _in_order(item for one in workspaces for item in _items(preset, one, _found(preset, one)))
    if "summarize" not in preset.categories:
        return CustodianResult(items)
    listed = {item.file_path for item in items}
    candidates = (
        candidate._replace(path=path_shower(workspace)(candidate.path))
        for workspace in workspaces
        for candidate in compression_candidates(workspace.vault)
    )
    return CustodianResult(items, [candidate for candidate in candidates if candidate.path in listed])


def apply_fixes(
    preset: Preset, workspaces: Sequence[Workspace], draft: Draft, *, unsafe: bool, dry_run: bool
) -> CustodianResult:
    """Add the fixes to the draft. Except in a dry run, remaining findings have their new line numbers."""
    found = [_found(preset, workspace) for workspace in workspaces]
    withheld = repair(draft, workspaces, Consent(unsafe, preset.unlinks, preset.covers)).withheld
    items: list[CustodianFinding] = []
    for workspace, before in zip(workspaces, found, strict=True):
        current = draft.current(workspace)
        after = before if current is workspace else _found(preset, current)
        gone = subtract(before, tally(after))
        items += _items(preset, workspace, gone, fixed=True)
        if dry_run:
            items += _items(preset, workspace, subtract(before, tally(gone)))
        else:
            items += _items(preset, current, after)
    return CustodianResult(_in_order(items), withheld=withheld)


def relocate(workspaces: list[Workspace], draft: Draft, old: str, new: str) -> CustodianResult:
    """Add the moves and the rewritten references to the draft."""
    workspace, move = as_move(workspaces, old, new)
    show = path_shower(workspace)
    if move.old == move.new:
        return CustodianResult(
            [
                CustodianFinding(
                    "warning", "relocate", "OLD and NEW are the same, so nothing was moved", show(move.old), 1
                )
            ]
        )
    staying = add_relocation(draft, workspace, move)
    items = []
    for path in staying:
        places = (shell.quote(show(one)) for one in (path, moved_path(path, {move.old: move.new})))
        command = " ".join((as_run("vault-lint mv", workspace), *places))
        advice = f"this is not a memory, so it stays; `{command}` moves it"
        items.append(CustodianFinding("warning", "relocate", advice, show(path), 1))
    for change in draft.changes:
        before, after = (shown_path(draft.snapshot.top / path) for path in (change.old, change.new))
        message = f"moved to {after}" if before != after else "its references were updated"
        items.append(CustodianFinding("info", "relocate", message, before, 1, fixed=True))
    for checked in draft.new_findings():
        serious = (diagnostic for diagnostic in checked.diagnostics if diagnostic.severity != "info")
        items += _items(PRESETS["audit"], checked.workspace, serious)
    return CustodianResult(_in_order(items))
