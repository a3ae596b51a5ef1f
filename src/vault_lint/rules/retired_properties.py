"""The rule about the properties that Obsidian 1.9 stopped reading, and its fix."""

import re
from collections.abc import Iterator
from typing import Any

from vault_lint.links.resolving import is_placeholder
from vault_lint.model.diagnostic import Diagnostic, Route, Safety
from vault_lint.model.plan import Fix, edit_between
from vault_lint.rules.property_tags import safety_of_splitting, split_tags
from vault_lint.rules.property_values import key_fix, node_at, value_fix
from vault_lint.rules.rule import rule
from vault_lint.rules.schema import schemas_for
from vault_lint.vault.context import Context
from vault_lint.vault.vault import Vault

_SUCCESSORS = {"tag": "tags", "alias": "aliases", "cssclass": "cssclasses"}


def _items(key: str, value: Any) -> list[Any]:
    """The items that Obsidian used to read from the property. One string could hold several."""
    if not isinstance(value, str):
        return [item for item in value if item is not None] if isinstance(value, list) else []
    if is_placeholder(value) or value.startswith("[["):
        return [value]
    if key.lower() == "tag":
        return split_tags(value)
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
        safety = safety_of_splitting(properties[key]) if name == "tags" else "unsafe"
    if present := next((other for other in properties if other.lower() == name), None):
        merged = _merge(vault, path, key, present, items)
        return merged and merged._replace(safety=safety)
    fix = key_fix(vault, path, (key,), name, safety)
    if fix and is_joined and (listed := value_fix(vault, path, (key,), items)):
        return fix._replace(edits=(*fix.edits, *listed.edits))
    return fix


def _merge(vault: Vault, path: str, key: str, present: str, items: list[Any]) -> Fix | None:
    from vault_lint.syntax.yaml_splice import append_item, remove_key, set_value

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
    edit = edit_between(path, vault.text(path), remove_key(text, key))
    return Fix("", f"move {key} into {present}", (edit,), routes=((path, (key,)), (path, (present,))))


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
        if readers.unchosen_app or readers.covering(ctx.path) or (readers.github and not readers.obsidian):
            return
        if not any(schema.describes(key) for schema in schemas_for(ctx.vault, ctx.path, ctx.note)):
            message = f"Obsidian no longer reads {key}; rename it to {_SUCCESSORS[key.lower()]}"
            yield Diagnostic(ctx.path, Route((key,), at_key=True), message, key)
