"""A verified draft as a workspace edit. The editor makes the change, and its own undo takes it back."""

from lsprotocol import types

from vault_lint.engine.workspace import shown_path
from vault_lint.lsp.session import Session, as_unicode
from vault_lint.model.errors import VaultLintError
from vault_lint.model.text import Lines, decode
from vault_lint.reports.diff import byte_edits
from vault_lint.write.draft import Draft
from vault_lint.write.stage import Change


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
        for old, new in (draft.stage.moves if with_moves else ())
    ]
    if moves and not (able and types.ResourceOperationKind.Rename in (able.resource_operations or ())):
        raise VaultLintError("this editor cannot rename files for a server; use `vault-lint mv`")
    if moves or (able and able.document_changes):
        return types.WorkspaceEdit(
            document_changes=[*(types.TextDocumentEdit(*one) for one in edits), *moves]
        )
    return types.WorkspaceEdit({name.uri: some for name, some in edits})
