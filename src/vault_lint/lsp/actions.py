"""Quick fixes, fix-all and suppression. Each is verified before it is offered."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from lsprotocol import types

from vault_lint.lsp.session import Document, Session, as_unicode
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import Note, kind_of
from vault_lint.model.plan import Edit, Fix, Plan, apply_edits
from vault_lint.model.text import Lines, Span, decode, encode, line_end
from vault_lint.refactor.choices import candidates, needs_target
from vault_lint.refactor.fix import add_fixes, proposer
from vault_lint.refactor.retarget import Use, retargeting
from vault_lint.reports.plans import byte_edits
from vault_lint.vault.vault import Vault
from vault_lint.workspace.details import details, fix_for
from vault_lint.workspace.workspace import Workspace, shown_path
from vault_lint.write.draft import Change, Draft
from vault_lint.write.planning import add_plan

# What must stay last on its line: a block's id, a row's closing bar, and a hard line break.
_LINE_TAIL = re.compile(r"(?:(?<!\s)\s++\^[\w-]++|(?<![\s\\])\s*+\||\\)?(?<!\s)\s*+\Z")
_INDENT = re.compile(r"[ \t>]*+")
QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.vault-lint"
_MAX_CHOICES = 4
_MAX_FINDINGS = 10  # that get actions in one request, since a selection may cover the whole note


def _text_edits(session: Session, change: Change) -> list[types.TextEdit]:
    before = change.before or b""
    lines, edits = Lines(decode(before)), []
    byte = offset = 0
    for start, end, text in byte_edits(change):
        first = offset + len(decode(before[byte:start]))
        byte, offset = end, first + len(decode(before[start:end]))
        edits.append(types.TextEdit(session.positions.range(lines, (first, offset)), text))
    return edits


def workspace_edit(
    session: Session, draft: Draft, client: types.ClientCapabilities, *, with_moves: bool = True
) -> types.WorkspaceEdit:
    """Return the draft as text edits, then moves. Raises VaultLintError if that would be unsafe."""
    top, able = draft.snapshot.top, client.workspace and client.workspace.workspace_edit
    edits = []
    for change in (change for change in draft.changes if change.is_edited):
        file = top / change.old
        buffer, before = session.buffer_at(file), change.before or b""
        if change.is_created or change.is_deleted:
            raise VaultLintError(f"{shown_path(file)} would be created or deleted; use the command line")
        if buffer and buffer.data != before:
            raise VaultLintError(f"save {shown_path(file)} first")
        if as_unicode(decode(before)) != decode(before):
            raise VaultLintError(
                f"{shown_path(file)} is not valid UTF-8, and an editor could damage it; use the command line"
            )
        name = types.OptionalVersionedTextDocumentIdentifier(session.uri_of(file), buffer and buffer.version)
        edits.append((name, _text_edits(session, change)))
    moves = [
        types.RenameFile(session.uri_of(top / old), session.uri_of(top / new))
        for old, new in (draft.moves if with_moves else ())
    ]
    if moves and not (able and types.ResourceOperationKind.Rename in (able.resource_operations or ())):
        raise VaultLintError("this editor cannot rename files for a server; use `vault-lint mv`")
    if moves or (able and able.document_changes):
        return types.WorkspaceEdit(
            document_changes=[*(types.TextDocumentEdit(*edit) for edit in edits), *moves]
        )
    return types.WorkspaceEdit({name.uri: some for name, some in edits})


# The comment that hides one finding, placed where it changes nothing else.


def _placements(vault: Vault, diagnostic: Diagnostic, whole_file: bool) -> Iterator[Edit]:
    path, text = diagnostic.path, vault.text(diagnostic.path)
    # Unlike %%, this kind of comment is hidden in every reader.
    comment = f"<!-- vault-lint: ignore{'-file' if whole_file else ''}[{diagnostic.rule}] -->"
    newline = line_end(text)
    if whole_file:
        gap = newline if text.endswith(("\n", "\r")) else 2 * newline
        yield Edit(path, len(text), len(text), (gap if text else "") + comment + newline)
        return
    span, lines = vault.span_of(path, diagnostic.at), vault.lines(path)
    if span and span.end and span.start >= vault.note(path).body_start:
        start, end = lines.span(lines.position(span.start)[0])
        if tail := _LINE_TAIL.search(text, start, end):
            yield Edit(path, tail.start(), tail.start(), " " + comment)
        if indent := _INDENT.match(text, start, end):
            yield Edit(path, start, start, indent[0] + comment + newline)


def _shape(note: Note) -> object:
    return (
        [heading.text for heading in note.headings],
        [(block.name, block.dead) for block in note.blocks],
        [(link.target, link.form) for link in note.links],
        [(callout.type, callout.mistake) for callout in note.callouts],
        note.properties,
    )


def _suppression_for(workspace: Workspace, diagnostic: Diagnostic, *, whole_file: bool) -> Fix | None:
    """Return the fix that adds the comment, or None if none would work, as in the frontmatter."""
    vault, path, rule = workspace.vault, diagnostic.path, diagnostic.rule
    if kind_of(path) != "note" or vault.note(path).opaque:
        return None
    before = sum(found.rule == rule for found in workspace.checker.diagnostics([path]))
    for edit in _placements(vault, diagnostic, whole_file):
        after = workspace.checker.fork({path: encode(apply_edits(vault.text(path), [edit]))})
        is_hidden = sum(found.rule == rule for found in after.diagnostics([path])) < before
        if is_hidden and _shape(after.vault.note(path)) == _shape(vault.note(path)):
            return Fix(rule, f"ignore {rule} {'in this note' if whole_file else 'on this line'}", (edit,))
    return None


def _is_wanted(kind: str, context: types.CodeActionContext) -> bool:
    wanted = [getattr(only, "value", only) for only in context.only or ()]
    return not wanted or any(f"{kind}.".startswith(f"{only}.") for only in wanted)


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
    return [diagnostic for distance, diagnostic in near if not distance or near[0][0]][:_MAX_FINDINGS]


def _choices(vault: Vault, diagnostic: Diagnostic, guess: Fix | None) -> Iterator[Fix]:
    """Yield the targets that `fix --interactive` would offer for the link, as fixes."""
    if needs_target(diagnostic) and (link := diagnostic.link):
        for target in candidates(vault, diagnostic, link)[:_MAX_CHOICES]:
            fix = retargeting(vault, Use(diagnostic.path, link), target.path, target.fragment)
            if fix and not (guess and guess.edits[:1] == fix.edits[:1]):
                yield fix._replace(title=f"link to {target}")


def _add(fix: Fix, draft: Draft, workspace: Workspace) -> None:
    add_plan(draft, workspace, Plan((fix,)))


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
    to_fix = found if _is_wanted(QUICK_FIX, context) else []
    for diagnostic, detail in details(workspace.checker, to_fix, with_fixes=False):
        repair = fix_for(workspace.checker, diagnostic)
        comments = (_suppression_for(workspace, diagnostic, whole_file=whole) for whole in (False, True))
        choices = () if repair and repair.safety == "safe" else _choices(workspace.vault, diagnostic, repair)
        for fix in (repair, *choices, *comments):
            if fix and fix not in offered and (edit := verified(partial(_add, fix))):
                offered.add(fix)
                safety = repair.safety if repair and fix == repair else None
                title = as_unicode(fix.title[:1].upper() + fix.title[1:])
                yield types.CodeAction(
                    f"{title} (a guess)" if safety == "unsafe" else title,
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
