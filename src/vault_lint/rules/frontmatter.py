"""Rules about frontmatter that is not read at all, and their fixes."""

from vault_lint.links.resolving import chosen_readers
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.plan import Fix, edit_between
from vault_lint.model.text import BOM, Span, counted
from vault_lint.rules.contents import parse_problems
from vault_lint.rules.rule import rule
from vault_lint.vault.context import Context
from vault_lint.vault.vault import Vault


def _repair_block(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.syntax.frontmatter import find_block
    from vault_lint.syntax.yaml_repair import repair_yaml

    path, text = diagnostic.path, vault.text(diagnostic.path)
    block = find_block(text)
    if block is None or not (repair := repair_yaml(text[slice(*block.yaml)])):
        return None
    repaired = text[: block.yaml.start] + repair.source
    edit = edit_between(path, text[: block.yaml.end], repaired)
    title = f"repair {counted(repair.changed_lines, 'line')} of the frontmatter"
    return Fix("", title, (edit,), repair.safety, ((path, ()),))


def _move_to_top(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Remove blank space above the block, and repair its YAML, which would otherwise become an error."""
    from vault_lint.syntax.frontmatter import find_misplaced
    from vault_lint.syntax.yaml_repair import made_valid

    path, text, at = diagnostic.path, vault.text(diagnostic.path), diagnostic.at
    if not isinstance(at, Span) or text[: at.start].replace(BOM, "").replace("\u200b", "").strip():
        return None
    block = find_misplaced(text, at.start)
    if block is None or not (repair := made_valid(text[slice(*block.yaml)])):
        return None
    line_end = text[text.index("---") : block.yaml.start]
    line_end = line_end[len(line_end.rstrip("\r\n")) :]
    repaired = BOM * text.startswith(BOM) + "---" + line_end + repair.source
    edit = edit_between(path, text[: block.yaml.end], repaired)
    # As a property, a link counts only if it is a whole value.
    links = tuple((path, link.start) for link in vault.links(path) if link.start < block.body_start)
    return Fix("", "start the note with its frontmatter", (edit,), repair.safety, ((path, ()),), links)


def _as_allowed_repeat(ctx: Context, diagnostic: Diagnostic) -> Diagnostic:
    """Make it a warning if a repeated key is the only mistake, and every reader of the note allows that."""
    readers = chosen_readers(ctx.vault, ctx.path)
    if not readers or not all(reader.allows_repeated_keys for reader in readers):
        return diagnostic
    from vault_lint.syntax.frontmatter import first_repeated_key

    if not (key := first_repeated_key(ctx.text)):
        return diagnostic
    message = f"the key {key.value!r} appears twice, and {readers[0].title} reads only the last; keep one"
    return diagnostic._replace(at=Span(key.start, key.end), message=message, kind="repeated-key")


@rule("error", milder={"templated-frontmatter": "warning", "repeated-key": "warning"}, fix=_repair_block)
def invalid_frontmatter(ctx: Context) -> list[Diagnostic]:
    """Frontmatter that is invalid YAML, repeats a key, is never closed, or is not a mapping.

    Obsidian then ignores all of the note's properties, including its aliases, tags and links. The
    finding is only a warning if the block has Templater code (`<%`), or for a repeated key in a note
    that only MkDocs or Jekyll reads.

    Bad:
        ==> Leek.md <==
        ---
        title: Leeks: a guide
        ---

    Good:
        ==> Leek.md <==
        ---
        title: "Leeks: a guide"
        ---
    """
    found = parse_problems(ctx, "frontmatter", "templated-frontmatter")
    return [_as_allowed_repeat(ctx, diagnostic) for diagnostic in found]


@rule("warning", fix=_move_to_top)
def misplaced_frontmatter(ctx: Context) -> list[Diagnostic]:
    """Frontmatter below a blank line or a title, which Obsidian shows as text.

    Bad:
        ==> Leek.md <==
        # Leek
        ---
        family: allium
        ---

    Good:
        ==> Leek.md <==
        ---
        family: allium
        ---
        # Leek
    """
    return parse_problems(ctx, "misplaced-frontmatter")
