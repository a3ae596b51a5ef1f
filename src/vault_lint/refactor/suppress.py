"""The comment that hides one finding, placed where it changes nothing else."""

import re
from collections.abc import Iterator

from vault_lint.engine.workspace import Workspace
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Note, kind_of
from vault_lint.model.plan import Edit, Fix, apply_edits
from vault_lint.model.text import encode, line_end
from vault_lint.vault.vault import Vault

# What must stay last on its line: a block's id, a row's closing bar, and a hard line break.
_LINE_TAIL = re.compile(r"(?:(?<!\s)\s++\^[\w-]++|(?<![\s\\])\s*+\||\\)?(?<!\s)\s*+\Z")
_INDENT = re.compile(r"[ \t>]*+")


def _placements(vault: Vault, diagnostic: Diagnostic, whole_file: bool) -> Iterator[Edit]:
    path, text = diagnostic.path, vault.text(diagnostic.path)
    # Unlike %%, this kind of comment is hidden in every reader.
    comment, newline = f"<!-- vault-lint: ignore{'-file' * whole_file}[{diagnostic.rule}] -->", line_end(text)
    if whole_file:
        gap = newline * (2 - text.endswith(("\n", "\r"))) if text else ""
        yield Edit(path, len(text), len(text), gap + comment + newline)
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


def suppression_for(workspace: Workspace, diagnostic: Diagnostic, *, whole_file: bool) -> Fix | None:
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
