"""What renaming a tag and renaming a property share: their names in queries, and what is left over."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.links.mentions import Mention
from vault_lint.model.errors import refuse_if
from vault_lint.model.note import Note, Symbol, kind_of
from vault_lint.model.paths import is_within, join
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span
from vault_lint.syntax.symbols import renamed_symbol
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft

_FENCE = re.compile(r"(`{3,}+|~{3,}+)[ \t]*+(dataviewjs|dataview|tasks|query|base)\b")
# An inline field or query of Dataview's, and Templater's code.
_INLINE_QUERY = re.compile(r"\w::|`\$?=|<%")


def symbol_edits(vault: Vault, path: str, names: Iterable[tuple[Symbol, str]]) -> Iterator[Edit]:
    """Return the edits that rename the symbols. One that cannot take its new name is left as it is."""
    edits = (renamed_symbol(path, vault.text(path), symbol, name) for symbol, name in names)
    return filter(None, edits)


def require_renamed(
    draft: Draft, workspace: Workspace, fixes: Sequence[Fix], is_as_intended: Callable[[Note, Note], bool]
) -> None:
    """Make one fix per file, or raise VaultLintError. `is_as_intended` gets the old and new note."""
    if not fixes:
        return
    before, refusal = draft.current(workspace).vault, f"cannot {fixes[0].title}"
    draft.require(workspace, fixes, refusal)
    after, reasons = draft.current(workspace).vault, []
    for path in (fix.edits[0].path for fix in fixes):
        old, new = before.note(path), after.note(path)
        is_whole = len(new.problems) <= len(old.problems) and len(new.symbols) == len(old.symbols)
        if not (is_whole and is_as_intended(old, new)):
            why = new.problems[-1].message if new.problems[len(old.problems) :] else "edit it by hand first"
            reasons.append(f"{shown_path(workspace.root / path)}: the edit would change its meaning: {why}")
    refuse_if(reasons, refusal)


@memoized
def query_fences(vault: Vault, path: str) -> list[tuple[str, Span]]:
    """Return the language and span of each fenced query."""
    text, position, found = vault.text(path), 0, []
    while opening := _FENCE.search(text, position):
        closing = text.find(opening[1], opening.end())
        position = closing + len(opening[1]) if closing >= 0 else len(text)
        found.append((opening[2], Span(opening.end(), position)))
    return found


def is_outside_prose(vault: Vault, mention: Mention) -> bool:
    """Return whether the word is in a schema, a plugin's code or a property's value, and so may be a name."""
    path, config = mention.path, vault.config
    own = {join(config.folder, name) for name in (CONFIG_NAME, *(entry.schema for entry in config.schemas))}
    if path in own or is_within(path, f"{vault.obsidian.folder}/plugins"):
        return True
    if not vault.is_document(path):
        return False
    if kind_of(path) == "base":
        return mention.text == mention.about  # in another case, it is mostly a column's title
    note, line, kind = vault.note(path), vault.lines(path).span(mention.line), mention.region.kind
    return (
        kind in ("plugin", "inline")
        or (kind == "property" and mention.is_value)
        or (note.has_broken_frontmatter and line.start < note.body_start)
        or bool(_INLINE_QUERY.search(vault.text(path), *line))
    )
