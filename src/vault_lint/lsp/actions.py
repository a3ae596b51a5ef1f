"""Quick fixes, fix-all and suppression. Each is verified before it is offered."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from lsprotocol import types

from vault_lint.engine.details import details, fix_for
from vault_lint.engine.workspace import Workspace
from vault_lint.lsp.edits import workspace_edit
from vault_lint.lsp.session import Document, Session, as_unicode
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import VaultLintError
from vault_lint.model.plan import Fix, Plan
from vault_lint.model.text import Span
from vault_lint.refactor.choices import LINK_RULES, candidates
from vault_lint.refactor.fix import add_fixes, proposer
from vault_lint.refactor.retarget import Use, retargeting
from vault_lint.refactor.suppress import suppression_for
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.vault-lint"
_MAX_CHOICES = 4
_MAX_FINDINGS = 10  # that get actions in one request, since a selection may cover the whole note


def _is_wanted(kind: str, context: types.CodeActionContext) -> bool:
    wanted = [getattr(one, "value", one) for one in context.only or ()]
    return not wanted or any(f"{kind}.".startswith(f"{one}.") for one in wanted)


def _on_lines(document: Document, selected: Span) -> list[Diagnostic]:
    """Return the findings on the selected lines, the nearest first."""
    vault, path = document.workspace.vault, document.path
    lines, near = vault.lines(path), []
    first, last = (lines.position(offset)[0] for offset in selected)
    for diagnostic in document.live.diagnostics({path}):
        start, end = vault.span_of(path, diagnostic.at) or (0, 0)
        if lines.position(start)[0] <= last and first <= lines.position(end)[0]:
            near.append((max(start - selected.end, selected.start - end, 0), diagnostic))
    near.sort(key=lambda pair: pair[0])
    # The cursor on one finding chooses it. Elsewhere on the line, it chooses all.
    return [one for distance, one in near if not distance or near[0][0]][:_MAX_FINDINGS]


def _choices(vault: Vault, diagnostic: Diagnostic, guess: Fix | None) -> Iterator[Fix]:
    """Yield the targets that `fix --interactive` would offer for the link, as fixes."""
    if diagnostic.rule in LINK_RULES and (link := diagnostic.link):
        for target in candidates(vault, diagnostic, link)[:_MAX_CHOICES]:
            fix = retargeting(vault, Use(diagnostic.path, link), target.path, target.fragment)
            if fix and not (guess and guess.edits[:1] == fix.edits[:1]):
                yield fix._replace(title=f"link to {target}")


def _add(fix: Fix, draft: Draft, workspace: Workspace) -> None:
    draft.add(workspace, Plan((fix,)))


def code_actions(
    session: Session, document: Document, params: types.CodeActionParams, client: types.ClientCapabilities
) -> Iterator[types.CodeAction]:
    workspace, context = document.workspace._replace(scope=(document.path,)), params.context

    def verified(plan: Callable[[Draft, Workspace], None]) -> types.WorkspaceEdit | None:
        with suppress(VaultLintError):
            plan(draft := Draft(workspace), workspace)
            return workspace_edit(session, draft, client) if draft.changes else None
        return None

    found = _on_lines(document, session.positions.span(workspace.vault.lines(document.path), params.range))
    offered = set()
    for diagnostic, detail in details(workspace.checker, found, with_fixes=False):
        if not _is_wanted(QUICK_FIX, context):
            break
        repair = fix_for(workspace.checker, diagnostic)
        comments = (suppression_for(workspace, diagnostic, whole_file=whole) for whole in (False, True))
        choices = () if repair and repair.safety == "safe" else _choices(workspace.vault, diagnostic, repair)
        for fix in (repair, *choices, *comments):
            if fix and fix not in offered and (edit := verified(partial(_add, fix))):
                offered.add(fix)
                safety = repair.safety if repair and fix == repair else None
                yield types.CodeAction(
                    as_unicode(fix.title[:1].upper() + fix.title[1:]) + " (a guess)" * (safety == "unsafe"),
                    QUICK_FIX,
                    [session.to_protocol(workspace, diagnostic, detail)],
                    is_preferred=safety == "safe",
                    edit=edit,
                )
    # Editors ask whenever the cursor moves, and that must stay cheap.
    is_asked = found or context.only or context.trigger_kind != types.CodeActionTriggerKind.Automatic
    safe_fixes = partial(add_fixes, propose=proposer(False, may_move=False))
    if is_asked and _is_wanted(FIX_ALL, context) and (edit := verified(safe_fixes)):
        yield types.CodeAction("Make all safe fixes in this note", FIX_ALL, edit=edit)
