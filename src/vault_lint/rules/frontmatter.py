"""Rules about frontmatter, or parts of it, that Obsidian does not read, and their fixes."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any

from vault_lint.links.resolving import chosen_readers
from vault_lint.model.diagnostic import Diagnostic, Route, Safety
from vault_lint.model.plan import Edit, Fix, edit_between
from vault_lint.model.text import BOM, Span, counted, line_end, line_start, text_start
from vault_lint.rules.contents import parse_problems
from vault_lint.rules.property_values import key_fix, node_at, rewriting, space_dashes, value_fix
from vault_lint.rules.rule import Context, rule
from vault_lint.rules.schemas import schemas_for
from vault_lint.schema.values import shown
from vault_lint.syntax.targets import TAG_NAME, is_placeholder
from vault_lint.vault.vault import Vault

_SUCCESSORS = {"tag": "tags", "alias": "aliases", "cssclass": "cssclasses"}


# Rules about frontmatter that is not read at all, and their fixes.


def _repair_block(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.syntax.frontmatter import find_block
    from vault_lint.syntax.yaml.repair import repair_yaml

    path, text = diagnostic.path, vault.text_for_frontmatter(diagnostic.path)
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
    from vault_lint.syntax.yaml.repair import made_valid

    path, text, at = diagnostic.path, vault.text(diagnostic.path), diagnostic.at
    if not isinstance(at, Span) or text[: at.start].replace(BOM, "").replace("\u200b", "").strip():
        return None
    block = find_misplaced(text, at.start)
    if block is None or not (repair := made_valid(text[slice(*block.yaml)])):
        return None
    line_end = text[text.index("---") : block.yaml.start]
    line_end = line_end[len(line_end.rstrip("\r\n")) :]
    repaired = text[: text_start(text)] + "---" + line_end + repair.source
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

    if not (key := first_repeated_key(ctx.vault.text_for_frontmatter(ctx.path))):
        return diagnostic
    message = f"the key {key.value!r} appears twice, and {readers[0].title} reads only the last; keep one"
    return diagnostic._replace(at=Span(key.start, key.end), message=message, kind="repeated-key")


@rule("error", milder={"templated-frontmatter": "warning", "repeated-key": "warning"}, fix=_repair_block)
def invalid_frontmatter(ctx: Context) -> list[Diagnostic]:
    """Frontmatter that is invalid YAML, repeats a key, is never closed, or is not a mapping.

    Obsidian then ignores all of the note's properties, including its aliases, tags and links. The
    finding is only a warning if the block has template code (`<%`, or `{{` in TOML), or for a repeated key
    in a note that only MkDocs or Jekyll reads.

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


# The rule about text that YAML cuts short, and its fix.


def _quote_whole(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.syntax.yaml.splice import inline

    path, at = diagnostic.path, diagnostic.at
    assert isinstance(at, Span)
    text = vault.text(path)
    quoted = inline(re.sub(r"\s*[\r\n]\s*", " ", text[at.start : at.end]), "double")
    routes = ((path, (diagnostic.subject,)),)
    return Fix("", f"quote the value in {diagnostic.subject}", (Edit(path, *at, quoted),), "unsafe", routes)


@rule("warning", fix=_quote_whole)
def truncated_value(ctx: Context) -> Iterator[Diagnostic]:
    """Unquoted text that loses its end, because YAML reads ` #12` as the start of a comment.

    That is a `#` with one space before it, and then a number, or a word in the middle of a sentence.
    `# a remark` is left alone. The fix is a guess, since you may have meant a comment.

    Bad:
        ==> Leek.md <==
        ---
        description: Row #12 bolted, so sow it later
        ---

    Good:
        ==> Leek.md <==
        ---
        description: "Row #12 bolted, so sow it later"
        stage: done  # since May
        ---
    """
    if not (found := parse_problems(ctx, "truncated-value")) or not (root := ctx.vault.frontmatter(ctx.path)):
        return
    keys = [(node.key.start, str(key)) for key, node in root.children.items() if node.key]
    for diagnostic in found:
        assert isinstance(diagnostic.at, Span)
        yield diagnostic._replace(subject=keys[bisect(keys, (diagnostic.at.start,)) - 1][1])


# The rule about tags in frontmatter that Obsidian does not see, and its fix.


def _split_tags(joined: str) -> list[str]:
    """The tags in a string, or [] if any part is not a valid tag, as in `raised beds, clay`."""
    parts = re.split(r",|\s(?=#)", joined) if "," in joined else joined.split()
    names = [part.strip().removeprefix("#") for part in parts if part.strip()]
    return names if all(re.fullmatch(TAG_NAME, name) and name[0] != "-" for name in names) else []


def _safety_of_splitting(joined: str) -> Safety:
    """Splitting is safe at a comma or a #. `salt glaze` and `2,4-D` may each be one tag."""
    return "unsafe" if re.search(r"[^\s,]\s++[^\s,#]|\d,\d", joined) else "safe"


def _make_list(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    path, at = diagnostic.path, diagnostic.at
    if isinstance(at, Span):
        return _uncomment(vault, path, at)
    joined, steps = vault.note(path).get(diagnostic.subject), (diagnostic.subject,)
    if names := _split_tags(joined):
        return value_fix(vault, path, steps, names, _safety_of_splitting(joined))
    return space_dashes(vault, path, steps)


def _uncomment(vault: Vault, path: str, at: Span) -> Fix | None:
    from vault_lint.syntax.yaml.splice import inline

    text = vault.text(path)
    written, lead = text[at.start : at.end], text[line_start(text, at.start) : at.start]
    names = _split_tags(written)
    if not names or ("," not in written and len(names) != written.count("#")):
        return None
    is_item = lead.lstrip().startswith("-")
    repaired = (line_end(text) + lead).join(map(inline, names)) if is_item else inline(names)
    keys = [key for key in vault.note(path).properties or () if key.lower() in ("tags", "tag")]
    routes = tuple((path, (key,)) for key in keys)
    return Fix("", f"write {written} without #", (Edit(path, *at, repaired),), routes=routes)


@rule("warning", fix=_make_list)
def joined_tags(ctx: Context) -> Iterator[Diagnostic]:
    """Tags written as one string or after a #, which Obsidian does not read as tags.

    In `tags: #allium` and `- #allium`, YAML reads the tag as a comment.

    Bad:
        ==> Leek.md <==
        ---
        tags: allium, winter
        ---
        ==> Onion.md <==
        ---
        tags: #allium #summer
        ---

    Good:
        ==> Leek.md <==
        ---
        tags: [allium, winter]
        ---
    """
    for diagnostic in parse_problems(ctx, "commented-tags"):
        yield diagnostic._replace(subject="#")
    if (key := ctx.note.joined_tags) and not is_placeholder(ctx.note.get(key)):
        if (readers := chosen_readers(ctx.vault, ctx.path)) and all(reader.splits_tags for reader in readers):
            return
        message = (
            f"{key} is {shown(ctx.note.get(key))}, which is not read as tags; write a list, as in [a, b]"
        )
        yield Diagnostic(ctx.path, Route((key,)), message, key)


# The rule about the properties that Obsidian 1.9 stopped reading, and its fix.


def _items(key: str, value: Any) -> list[Any]:
    """The items that Obsidian used to read from the property. One string could hold several."""
    if not isinstance(value, str):
        return [item for item in value if item is not None] if isinstance(value, list) else []
    if is_placeholder(value) or value.startswith("[["):
        return [value]
    if key.lower() == "tag":
        return _split_tags(value)
    return [
        part.strip() for part in re.split("," if key.lower() == "alias" else r"[,\s]", value) if part.strip()
    ]


def _rename(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    path, key = diagnostic.path, diagnostic.subject
    properties, name = vault.note(path).properties or {}, _SUCCESSORS[key.lower()]
    items = _items(key, properties[key])
    if node_at(vault, path, (key,)) is None or any(is_placeholder(str(item)) for item in items):
        return None
    is_joined = isinstance(properties[key], str) and items != [properties[key]]
    safety: Safety = "safe"
    if is_joined and name != "cssclasses":  # "Smith, Ada" may be one alias
        safety = _safety_of_splitting(properties[key]) if name == "tags" else "unsafe"
    if present := next((other for other in properties if other.lower() == name), None):
        merged = _merge(vault, path, key, present, items)
        return merged and merged._replace(safety=safety)
    fix = key_fix(vault, path, (key,), name, safety)
    if fix and is_joined and (listed := value_fix(vault, path, (key,), items)):
        return fix._replace(edits=(*fix.edits, *listed.edits))
    return fix


def _merge(vault: Vault, path: str, key: str, present: str, items: list[Any]) -> Fix | None:
    from vault_lint.syntax.yaml.splice import append_item, remove_key, set_value

    text, kept = vault.text(path), vault.note(path).get(present)
    if not all(isinstance(item, str) for item in items):
        return None  # 007 would be copied as 7
    if isinstance(kept, str):
        if _items(key, kept) != [kept]:
            return None
        kept = [kept]
        if any(item not in kept for item in items):
            text = set_value(text, (present,), kept)
    missing = [item for item in items if not isinstance(kept, list) or item not in kept]
    for item in missing:
        text = append_item(text, (present,), item)
    return rewriting(vault, f"move {key} into {present}", {path: remove_key(text, key)}, (key,), (present,))


@rule("warning", fix=_rename)
def retired_property(ctx: Context) -> Iterator[Diagnostic]:
    """A `tag`, `alias` or `cssclass` property, which Obsidian has not read since 1.9.

    Obsidian now reads `tags`, `aliases` and `cssclasses`. The old name is not reported if another
    program reads the note, or if a schema lists the property.

    Bad:
        ==> Aubergine.md <==
        ---
        alias: Eggplant
        ---

    Good:
        ==> Aubergine.md <==
        ---
        aliases: Eggplant
        ---
    """
    readers = ctx.vault.readers
    for key, value in (ctx.note.properties or {}).items():
        if key.lower() not in _SUCCESSORS or not _items(key, value):
            continue
        if readers.unchosen_app or readers.covering(ctx.path) or (readers.general and not readers.obsidian):
            return
        if not any(schema.describes(key) for schema in schemas_for(ctx.vault, ctx.path, ctx.note)):
            message = f"Obsidian no longer reads {key}; rename it to {_SUCCESSORS[key.lower()]}"
            yield Diagnostic(ctx.path, Route((key,), at_key=True), message, key)
